"""One legend for several maps and the corrections over them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..base.errors import UnusableInput
from ..base.job import Job
from ..base.messages import tr
from ..legend.legend import NOT_SURVEYED, OWN_NAMES, REST, Legend, MapClass
from ..legend.merging import merge_classes
from ..legend.naming import SOUND_TERM, stated_roles, two_roles
from ..legend.roles import Role
from ..legend.vocabulary import VOCABULARY_IDS, vocabulary_terms
from ..legend.words import distinct_names, name_key
from ..maps.labelled import warn_of_doubtful_roles
from .corrections import Action, Correction


@dataclass(frozen=True)
class JointClasses:
    """The joint `legend`, not-wall classes included, and how each source's classes go into it.

    `map_codes` has, for each map, the new code of each of its own. `correction_codes` has the code
    of each correction's class, or 0 where there is none. Erased decay becomes `sound_code`, which
    is 0 if there is no such class and none is needed.
    """

    legend: Legend
    map_codes: list[dict[int, int]]
    correction_codes: np.ndarray
    sound_code: int

    @classmethod
    def of(
        cls,
        legends: Sequence[Legend],
        corrections: Sequence[Correction],
        job: Job,
        needs_sound: bool = False,
    ) -> JointClasses:
        """With `needs_sound`, a class for sound surface is added where there is none."""
        sources = _classes_of_maps(legends)
        naming = [each for each in corrections if each.gives_class and not each.says_erase]
        stated = stated_roles((each.name, each.role) for each in naming)
        drawn = Legend.named(distinct_names(each.name for each in naming), stated=stated)
        sources.append(list(drawn))
        needs_sound = needs_sound or len(naming) < len(corrections)
        if needs_sound and _sound_class(chain(*sources)) is None:
            sources.append(list(Legend.of([(1, OWN_NAMES["sound"], Role.SOUND, "sound")])))
        merged = merge_classes(sources, job)
        legend = merged.legend
        map_codes = merged.new_codes[: len(legends)]

        drawn_codes = merged.new_codes[len(legends)]
        code_of = {key: drawn_codes[code] for key, code in drawn.codes.items()}
        for key, role in stated.items():
            entry = legend.classes[code_of[key] - 1]
            if entry.role is not role:
                raise two_roles(entry.name, entry.role, role)
        mapped = {code for codes in map_codes for code in codes.values()}
        new_classes = tuple(entry for entry in drawn if drawn_codes[entry.code] not in mapped)
        warn_of_doubtful_roles(Legend(new_classes), (), stated, job)

        sound = _sound_class(legend)
        if sound is None and needs_sound:
            raise two_roles(OWN_NAMES["sound"], Role.DECAY, Role.SOUND)
        sound_code = sound.code if sound else NOT_SURVEYED

        def code_for(correction: Correction) -> int:
            if correction.says_erase:
                return sound_code
            if correction.gives_class:
                return code_of[name_key(correction.name)]
            erased = legend.find(correction.name) if correction.action is Action.ERASE else None
            return erased.code if erased else NOT_SURVEYED

        return cls(
            legend, map_codes, np.array(list(map(code_for, corrections)), np.uint8), sound_code
        )

    def have_role(self, role: Role) -> np.ndarray:
        """For each correction, whether its class has this role."""
        return np.isin(self.correction_codes, [entry.code for entry in self.legend.with_role(role)])


def _classes_of_maps(legends: Sequence[Legend]) -> list[list[MapClass]]:
    """Each map's classes. A detector's rest is kept only where no map says more."""
    keeps_rest = all(legend.rest for legend in legends)
    sources = [[entry for entry in legend if keeps_rest or entry.id != REST] for legend in legends]
    is_decay: dict[str, bool] = {}
    for entry in chain(*sources):
        if is_decay.setdefault(name_key(entry.stored_name), entry.decay) != entry.decay:
            raise UnusableInput(
                tr(
                    "“{name}” is decay in one map and not in another: "
                    "make both with the same choice.",
                    name=entry.label,
                )
            )
    return sources


def _sound_class(classes: Iterable[MapClass]) -> MapClass | None:
    """The class called sound, in any language, or else a detector's rest."""
    sound = [entry for entry in classes if entry.role is Role.SOUND]
    called_sound = [entry for entry in sound if entry.term_id == SOUND_TERM]
    rest = [entry for entry in sound if entry.id == REST]
    return next(iter(called_sound + rest), None)


def other_decay_names(legend: Legend) -> list[str]:
    """More decay that a user may draw: the rest of the vocabulary that the legend is closest to."""
    own = {name_key(entry.name) for entry in legend}
    vocabularies = map(vocabulary_terms, VOCABULARY_IDS)
    closest = max(vocabularies, key=lambda terms: len(own & {name_key(term) for term in terms}))
    return [entry.name for entry in Legend.named(closest).decay if not legend.find(entry.name)]
