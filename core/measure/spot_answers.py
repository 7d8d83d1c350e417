"""What can be answered at a spot, and what a stored or typed answer means."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import Union

from ..base.messages import tr, translatable
from ..legend.legend import Legend, MapClass
from ..legend.naming import read_name
from ..legend.roles import Role
from ..legend.words import name_key
from ..survey.spots import SEPARATOR


class Verdict(Enum):
    """An answer that is no class of the map's decay. The values are what the file stores."""

    SOUND = translatable("sound")
    OTHER_DECAY = translatable("other decay")
    NOT_WALL = translatable("not wall")
    CANNOT_TELL = translatable("cannot tell")


Answer = Union[MapClass, Verdict]


def possible_answers(legend: Legend) -> list[Answer]:
    """The classes of decay, and then the verdicts."""
    return [*legend.decay, *Verdict]


def stored_text(answer: Answer) -> str:
    """An answer as the file has it, in any language of the interface."""
    return answer.value if isinstance(answer, Verdict) else answer.name


def shown_text(answer: Answer) -> str:
    """An answer in the user's language."""
    return tr(answer.value) if isinstance(answer, Verdict) else answer.label


def parse_answers(texts: Iterable[str], legend: Legend) -> frozenset[Answer] | None:
    """All that a spot's fields say, or None if any of it is not understood.

    >>> legend = Legend.named(["crust", "moss", "stone"])
    >>> sorted(map(stored_text, parse_answers(["Crosta; moss"], legend)))
    ['crust', 'moss']
    >>> parse_answers(["window"], legend) == {Verdict.NOT_WALL}, parse_answers(["crsut"], legend)
    (True, None)
    """
    answers = set()
    for text in texts:
        names = [text] if name_key(text) in legend.codes else text.split(SEPARATOR)
        for name in filter(str.strip, names):
            answer = _parse_answer(name, legend)
            if answer is None:
                return None
            answers.add(answer)
    return frozenset(answers) or None


def _parse_answer(name: str, legend: Legend) -> Answer | None:
    """Unknown decay is not taken for other decay: it may be a class of the map, misspelt."""
    verdicts = {"?": Verdict.CANNOT_TELL}
    for verdict in Verdict:
        verdicts[verdict.value] = verdict
        verdicts[name_key(shown_text(verdict))] = verdict
    key = name_key(name)
    if key in verdicts and key not in legend.codes:
        return verdicts[key]
    entry = legend.find(name.strip(), broadly=False)
    if entry:
        return entry if entry.decay else Verdict.SOUND
    reading = read_name(name)
    if reading.role is Role.DECAY or reading.is_doubtful:
        return None
    return Verdict.SOUND if reading.role is Role.SOUND else Verdict.NOT_WALL
