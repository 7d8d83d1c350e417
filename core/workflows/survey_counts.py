"""One sweep of a survey, for all that its statistics and its report say of the whole wall."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from ..base.job import Job
from ..export.reports.details import LargestPatches
from ..legend.legend import MapClass
from ..maps.totals import Totals
from ..measure.origins import drawn_by_code, tally_origins
from ..regions.vast_patches import WholePatches
from ..survey.survey import Survey


@dataclass(frozen=True)
class SurveyCounts:
    """The wall's `totals`, by class code the pixels that the user has drawn, and its patches."""

    totals: Totals
    drawn_pixels: Mapping[int, int]
    largest: LargestPatches


def count_survey(
    survey: Survey,
    with_patches: Collection[MapClass],
    job: Job,
    on_patches: Callable[[WholePatches], None] | None = None,
) -> SurveyCounts:
    """Patches are counted of the classes `with_patches`, and `on_patches` gets those of decay."""
    largest = LargestPatches()

    def note(patches: WholePatches) -> None:
        largest.add(patches)
        if on_patches:
            on_patches(patches)

    totals, drawn_pixels = tally_origins(survey, drawn_by_code(survey), job, with_patches, note)
    return SurveyCounts(totals, drawn_pixels, largest)
