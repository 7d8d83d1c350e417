"""Counting a survey's pixels and patches in one sweep. Every figure comes from here."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.job import Job
from ..base.windows import Window
from ..legend.legend import NO_CLASS, MapClass
from ..maps.totals import Totals
from ..regions.line_spool import total_length
from ..regions.runs import Runs
from ..regions.vast_patches import WholePatches
from ..survey.survey import Cover, Survey
from ..survey.sweep import sweep
from .zones import Zones


@dataclass(frozen=True)
class Tally:
    """Pixels as zones x classes, and the `totals` of the whole wall.

    In `pixels` each class has its full area. In `pixels_once` a spot counts only for the first of
    the classes that lie on it.
    """

    pixels: np.ndarray
    pixels_once: np.ndarray
    totals: Totals


def tally(
    survey: Survey,
    zones: Zones,
    classes: Sequence[MapClass],
    job: Job,
    with_patches: Collection[MapClass] = (),
    on_patches: Callable[[WholePatches], None] | None = None,
) -> Tally:
    """Count the `classes`, which must be all that the survey has.

    Those `with_patches` are joined into patches too. `on_patches` gets those of decay, in batches.
    """
    whole_wall = len(zones.names)  # the row after the zones'

    def count(runs: Runs, zone_runs: Runs) -> np.ndarray:
        in_zones, _ = zone_runs.intersect(runs)
        return np.append(in_zones.pixels_by_value(whole_wall), runs.length.sum())

    def count_strip(window: Window, cover: Cover) -> np.ndarray:
        zone_runs = zones.runs.within_rows(window)
        counts = np.zeros((2, whole_wall + 1, len(classes)), np.int64)
        decayed = Runs.empty(zone_runs.stride)
        for column, entry in enumerate(classes):
            runs = cover.get(entry.code)
            if runs is None:
                continue
            counts[:, :, column] = count(runs, zone_runs)
            if entry.decay and survey.class_map is None:
                counts[1, :, column] = count(runs.subtract(decayed), zone_runs)
                decayed = Runs.union_of([decayed, runs], runs.stride)
        return counts

    totals = Totals(survey.grid, survey.legend)
    counts = np.zeros((2, whole_wall + 1, len(classes)), np.int64)
    codes = [entry.code for entry in with_patches]
    only_counted = [entry.code for entry in with_patches if not (on_patches and entry.decay)]
    for strip_counts, batches in sweep(survey, count_strip, codes, job, only_counted):
        counts += strip_counts
        for patches in batches:
            totals.count_patches(patches)
            if on_patches and patches.code not in only_counted:
                on_patches(patches)

    pixels, pixels_once = counts
    totals.pixels[[entry.code for entry in classes]] = pixels[whole_wall]
    totals = replace(
        totals,
        overlap=int(pixels[whole_wall].sum() - pixels_once[whole_wall].sum()),
        crack_length=0 if survey.class_map else total_length(survey.cracks or ()),
    )
    return Tally(pixels[:whole_wall], pixels_once[:whole_wall], totals)


def all_classes(survey: Survey) -> list[MapClass]:
    """Those of its legend, and `NO_CLASS`."""
    return [*survey.legend, NO_CLASS]


def wall_totals(survey: Survey, job: Job, with_patches: Collection[MapClass] = ()) -> Totals:
    """The totals of the whole wall. Patches are counted only of the classes `with_patches`."""
    nowhere = Zones([], Runs.empty(survey.grid.shape[1] + 1))
    return tally(survey, nowhere, all_classes(survey), job, with_patches).totals
