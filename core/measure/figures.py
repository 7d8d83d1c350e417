"""The areas, patches and crack metres of a survey, each as an array of zones x classes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ..base.errors import UnusableInput
from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..legend.legend import MapClass
from ..maps.totals import Totals
from ..regions.shapes import Line
from ..regions.vast_patches import WholePatches
from ..survey.lines import CrackPieces
from ..survey.survey import Survey
from .tally import tally
from .zones import Zones

SIZE_BANDS_CM2 = {"p_0_10": 10, "p_10_100": 100, "p_100_1000": 1000, "p_1000_up": np.inf}
CM2_PER_M2 = 1e4
SIZE_DECIMALS = 6  # of a cm², so that a patch of exactly 10 cm² is not taken for 9.999...


def measure_areas(
    survey: Survey, zones: Zones, classes: Sequence[MapClass], categories: np.ndarray, job: Job
) -> tuple[dict[str, np.ndarray], Totals]:
    """The figures by their columns' names, and the wall's totals. Each class has a category."""
    worst_first = np.argsort(-categories, kind="stable")
    column_of_code = {entry.code: column for column, entry in enumerate(classes)}
    pixel_m2 = survey.grid.pixel_m2
    patch_counts = np.zeros((len(zones.names), len(classes), len(SIZE_BANDS_CM2)))

    def note(patches: WholePatches) -> None:
        size_cm2 = np.round(patches.pixels * (pixel_m2 or 0) * CM2_PER_M2, SIZE_DECIMALS)
        band = np.searchsorted(list(SIZE_BANDS_CM2.values()), size_cm2, "right")
        zone, patch = zones.holding(patches.middles())
        np.add.at(patch_counts[:, column_of_code[patches.code]], (zone, band[patch]), 1)

    ranked = [classes[index] for index in worst_first]
    counted = tally(survey, zones, ranked, job, survey.legend.decay, note)
    if not counted.pixels[: len(zones.drawn) or None].any():
        raise UnusableInput(
            tr("Nothing is surveyed in “{name}”, or no zone overlaps what is.", name=survey.name)
        )
    as_given = np.argsort(worst_first)
    pixels = counted.pixels[:, as_given]
    once = counted.pixels_once[:, as_given]
    surveyed = np.where(once.any(1), once.sum(1), np.nan)
    figures = {
        "pixels": pixels,
        "area_m2": pixels * (pixel_m2 or np.nan),
        "percent": 100 * pixels / surveyed[:, None],
        **_patch_figures(patch_counts, classes, pixel_m2),
    }
    if counted.totals.overlap:
        figures["once_px"] = once
    return figures, counted.totals


def measure_lines(
    lines: Mapping[MapClass, Sequence[Line]], zones: Zones, classes: Sequence[MapClass], grid: Grid
) -> np.ndarray:
    """The metres of each class that has lines, and NaN in the columns of all others."""
    metres = np.full((len(zones.names), len(classes)), np.nan)
    for entry, own_lines in lines.items():
        lengths = np.zeros(len(zones.names))
        for pieces in CrackPieces.in_batches(own_lines, grid):
            zone, piece = zones.holding(pieces.position)
            lengths += np.bincount(zone, pieces.length[piece], len(zones.names))
        metres[:, classes.index(entry)] = lengths * (grid.unit_m or np.nan)
    return metres


def _patch_figures(
    patches: np.ndarray, classes: Sequence[MapClass], pixel_m2: float | None
) -> dict[str, np.ndarray]:
    """In all, and in each size band, from the counts of zones x classes x bands."""
    patches[:, [not entry.decay for entry in classes]] = np.nan
    counts = {"patches": patches.sum(2)}
    if pixel_m2 is None:
        patches[:] = np.nan
    for index, name in enumerate(SIZE_BANDS_CM2):
        counts[name] = patches[..., index]
    return counts
