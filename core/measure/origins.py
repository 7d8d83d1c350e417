"""Counting how much of each class the user has drawn."""

from __future__ import annotations

from collections.abc import Callable, Collection

from ..base.job import Job
from ..legend.legend import MapClass
from ..maps.totals import Totals
from ..regions.runs import Runs
from ..regions.vast_patches import WholePatches
from ..survey.survey import Survey
from .tally import all_classes, tally
from .zones import Zones


def drawn_by_code(survey: Survey) -> dict[int, Runs]:
    """For each of `all_classes`, where it counts as drawn.

    Erasing one kind of decay draws no other kind, but it does draw sound surface.
    """
    return {
        entry.code: survey.drawn_as(entry.code) if entry.decay else survey.drawn
        for entry in all_classes(survey)
    }


def tally_origins(
    survey: Survey,
    drawn: dict[int, Runs],
    job: Job,
    with_patches: Collection[MapClass],
    on_patches: Callable[[WholePatches], None],
) -> tuple[Totals, dict[int, int]]:
    """As `tally`: the wall's totals, and by class code the pixels within `drawn_by_code`."""
    first, *others = drawn.values()
    zone_for_each_class = Zones.single("", first)
    for runs in others:
        zone_for_each_class = zone_for_each_class.with_zone("", runs)
    counted = tally(survey, zone_for_each_class, all_classes(survey), job, with_patches, on_patches)
    return counted.totals, dict(zip(drawn, counted.pixels.diagonal().tolist()))
