"""What a survey's spot check says: an estimated area for each class, or why there is none."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from ..base.errors import format_list
from ..base.job import Job
from ..base.languages import format_number
from ..base.messages import tr, translatable
from ..base.tables import Table, times_if_known
from ..legend.legend import Legend, MapClass
from ..legend.words import name_key
from ..survey.spots import SpotSample
from ..survey.survey import Survey
from .intervals import Counts, Interval, estimate_area
from .spot_answers import Answer, Verdict, parse_answers, shown_text, stored_text
from .spot_sampling import Mapped

COLUMNS: dict[str, type] = {
    "check": str,
    "class": str,
    "spots": int,
    **dict.fromkeys(["mapped_m2", "area_m2", "low_m2", "high_m2"], float),
    **dict.fromkeys(["mapped_pct", "percent", "low_pct", "high_pct"], float),
}
FAITHFUL_DECIMALS = 9  # beyond these lies only the noise of floating point
ALL_DECAY = translatable("all decay")


class CheckState(Enum):
    """Only a check that is done has estimates."""

    NONE = translatable("none made")
    UNFINISHED = translatable("unfinished")
    STALE = translatable("stale")
    DONE = translatable("done")

    @property
    def label(self) -> str:
        """A word or two in the user's language."""
        return tr(self.value)


@dataclass(frozen=True)
class AreaEstimate:
    """A class's area on the whole wall, with its 95% interval. `spots` of the sample showed it.

    `subject` is None for all decay together. The percentages are of the surveyed surface. Square
    metres are None if the scale is unknown.
    """

    subject: Answer | None
    spots: int
    mapped_m2: float | None
    area_m2: float | None
    low_m2: float | None
    high_m2: float | None
    mapped_percent: float
    percent: float
    low_percent: float
    high_percent: float

    @property
    def name(self) -> str:
        """What it is the area of, the same in any language."""
        return ALL_DECAY if self.subject is None else stored_text(self.subject)

    @property
    def label(self) -> str:
        """The same in the language that is spoken."""
        return tr(ALL_DECAY) if self.subject is None else shown_text(self.subject)

    @property
    def text(self) -> str:
        """As "3.2 m² (2.4–4.1)", or in percent if the scale is unknown."""
        return format_interval(*self._in_shown_unit())

    @property
    def mapped_text(self) -> str:
        """The mapped area in the same unit, and with as many decimals."""
        mapped = self.mapped_percent if self.mapped_m2 is None else self.mapped_m2
        interval, unit = self._in_shown_unit()
        return format_number(mapped, _decimals_for(mapped, interval), unit)

    @property
    def doubts_map(self) -> bool:
        """Whether the mapped area lies outside the interval."""
        margins = (self.mapped_percent - self.low_percent, self.high_percent - self.mapped_percent)
        return round(min(margins), FAITHFUL_DECIMALS) < 0

    def _in_shown_unit(self) -> tuple[Interval, str]:
        if self.area_m2 is None or self.low_m2 is None or self.high_m2 is None:
            return Interval(self.percent, self.low_percent, self.high_percent), "%"
        return Interval(self.area_m2, self.low_m2, self.high_m2), " m²"


@dataclass(frozen=True)
class SpotCheck:
    """A check of `count` spots, of which `answered` are, and `unsure` as "cannot tell".

    `not_understood` has the numbers of spots whose answers mean nothing to the plugin. Once the
    check is done, `by_code` has each class of decay, `decayed` all decay with each spot counted
    once, and `others` the sound surface and whatever else was seen.
    """

    state: CheckState
    count: int = 0
    answered: int = 0
    unsure: int = 0
    not_understood: Sequence[int] = ()
    by_code: Mapping[int, AreaEstimate] = field(default_factory=dict)
    decayed: AreaEstimate | None = None
    others: Sequence[AreaEstimate] = ()

    @property
    def estimates(self) -> list[AreaEstimate]:
        """All of them, in the order of the table."""
        return [*self.by_code.values(), self.decayed, *self.others] if self.decayed else []

    @property
    def table(self) -> Table:
        """A row for each estimate, or else one that has only the state."""
        rows: list[Sequence[object]] = []
        for each in self.estimates:
            _, *figures = vars(each).values()
            rows.append((self.state.value, each.name, *figures))
        no_figures = [None] * (len(COLUMNS) - 1)
        return Table(COLUMNS, rows or [(self.state.value, *no_figures)])

    @property
    def sentence(self) -> str:
        """The state, in the language that is spoken."""
        if self.state is CheckState.NONE:
            return tr("No spot check was made, so it is not known how far off the areas are.")
        if self.state is CheckState.STALE:
            return tr(
                "The spot check is stale: the decay or the surveyed surface has changed since its "
                "spots were drawn. Draw new spots to have intervals again."
            )
        if self.not_understood:
            return tr(
                "The spot check is unfinished: the answers at these spots are not understood: "
                "{numbers}. Choose them from the list.",
                numbers=format_list(self.not_understood),
            )
        if self.state is CheckState.UNFINISHED:
            return tr(
                "The spot check is unfinished. Spots answered: {answered} of {count}.",
                answered=self.answered,
                count=self.count,
            )
        return tr(
            "Estimated areas and their 95% intervals come from a spot check of {count} random "
            "spots (“cannot tell”: {unsure}).",
            count=self.count,
            unsure=self.unsure,
        )

    @property
    def warning(self) -> str:
        """A sentence on the classes whose mapped area is outside its interval; or nothing."""
        doubted = [each.label for each in self.by_code.values() if each.doubts_map]
        if not doubted:
            return ""
        return tr(
            "The mapped area lies outside the spot check's interval for: {names}.",
            names=format_list(doubted),
        )


def spot_check_of(survey: Survey, job: Job) -> SpotCheck:
    """The check of any survey as it is now. If it has spots, this goes through it once."""
    if survey.spots is None:
        return SpotCheck(CheckState.NONE)
    return evaluate(survey, survey.spots, Mapped.of(survey, job))


def evaluate(survey: Survey, sample: SpotSample, mapped: Mapped) -> SpotCheck:
    """The check that these spots and their answers make of a survey, which maps `mapped`."""
    count = len(sample.spots)
    if sample.fingerprint != mapped.fingerprint:
        answered = sum(not spot.is_open for spot in sample.spots)
        return SpotCheck(CheckState.STALE, count, answered)
    answers = answers_of(sample, survey.legend)
    given = [seen for seen in answers if seen]
    unsure = sum(Verdict.CANNOT_TELL in seen for seen in given)
    if len(given) < count:
        not_understood = [
            number
            for number, (spot, seen) in enumerate(zip(sample.spots, answers), 1)
            if spot.answers and not seen
        ]
        return SpotCheck(CheckState.UNFINISHED, count, len(given), unsure, not_understood)

    tally = _Tally(sample, given, mapped, survey.grid.pixel_m2)
    classes = survey.legend.decay
    by_code = {
        entry.code: tally.estimate(entry, {entry}, mapped.by_code[entry.code]) for entry in classes
    }
    decayed = tally.estimate(None, {*classes, Verdict.OTHER_DECAY}, mapped.decayed)
    others = [tally.estimate(Verdict.SOUND, {Verdict.SOUND}, mapped.surface - mapped.decayed)]
    for verdict in (Verdict.OTHER_DECAY, Verdict.NOT_WALL):
        if tally.spots_with({verdict}).any():
            others.append(tally.estimate(verdict, {verdict}, 0))
    return SpotCheck(CheckState.DONE, count, count, unsure, (), by_code, decayed, others)


def answers_of(sample: SpotSample, legend: Legend) -> list[frozenset[Answer] | None]:
    """For each spot, what was seen there; None if it has no answer that is understood.

    A spot whose point was moved or deleted cannot be told. Sound counts only by itself: stone with
    a crust on it is not sound.
    """
    answers = []
    for spot in sample.spots:
        seen = parse_answers(spot.answers, legend)
        if spot.is_lost:
            seen = frozenset([Verdict.CANNOT_TELL])
        elif seen and len(seen) > 1:
            seen -= {Verdict.SOUND}
        answers.append(seen)
    return answers


def format_interval(interval: Interval, unit: str) -> str:
    """With two digits of the interval's width, as more would claim too much. Limits round outward.

    >>> format_interval(Interval(3.217, 2.449, 4.03), " m²")
    '3.2 m² (2.4–4.1)'
    >>> format_interval(Interval(0.0402, 0.0289, 3.04), " m²")
    '0.040 m² (0.028–3.1)'
    """
    limits = []
    for limit, round_outward in ((interval.low, math.floor), (interval.high, math.ceil)):
        decimals = _decimals_for(limit, interval)
        steps = round(limit * 10**decimals, FAITHFUL_DECIMALS)
        limits.append(format_number(round_outward(steps) / 10**decimals, decimals))
    estimate = format_number(interval.estimate, _decimals_for(interval.estimate, interval), unit)
    return f"{estimate} ({'–'.join(limits)})"


def _decimals_for(value: float, interval: Interval) -> int:
    """Enough for two digits of the interval's width, and of the value unless that is 0."""
    sizes = [round(size, FAITHFUL_DECIMALS) for size in (value, interval.high - interval.low)]
    smallest = min((size for size in sizes if size > 0), default=1)
    return max(1 - math.floor(math.log10(smallest)), 0)


@dataclass(frozen=True)
class _Tally:
    """A sample in which every spot is answered."""

    sample: SpotSample
    answers: Sequence[frozenset[Answer]]
    mapped: Mapped
    pixel_m2: float | None

    def spots_with(self, sought: Collection[Answer]) -> np.ndarray:
        """For each spot, whether any of these was seen there."""
        return np.array([not seen.isdisjoint(sought) for seen in self.answers])

    def estimate(
        self, subject: Answer | None, sought: Collection[Answer], mapped_pixels: int
    ) -> AreaEstimate:
        """The area on which any of these lies."""
        strata = self.sample.strata
        stratum_of_spot = np.array([spot.stratum for spot in self.sample.spots])
        is_hit = self.spots_with(sought)
        is_unsure = self.spots_with({Verdict.CANNOT_TELL}) & ~is_hit
        mapped_as = {name_key(each.name) for each in sought if isinstance(each, MapClass)}
        if Verdict.SOUND in sought:
            mapped_as.add("")
        counts = Counts(
            np.array([stratum.pixels for stratum in strata], float),
            np.bincount(stratum_of_spot),
            np.bincount(stratum_of_spot, is_hit),
            np.bincount(stratum_of_spot, is_unsure),
            np.array([stratum.decay in mapped_as for stratum in strata]),
        )
        pixels = [mapped_pixels, *estimate_area(counts)]
        mapped_m2, area_m2, low_m2, high_m2 = [
            times_if_known(each, self.pixel_m2) for each in pixels
        ]
        percents = [100 * each / self.mapped.surface for each in pixels]
        return AreaEstimate(
            subject, int(is_hit.sum()), mapped_m2, area_m2, low_m2, high_m2, *percents
        )
