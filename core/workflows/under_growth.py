"""Taking the classifier's guesses away from under the growth that the detector has found.

A classifier that was never shown growth must call it something that it knows, often a kind of
decay. Left so, the spot would be priced twice.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..base.job import Job
from ..base.windows import Window
from ..detect.moss.detector import GROWTH
from ..legend.legend import UNCLASSIFIED
from ..maps.classmap import ClassMap
from ..maps.writing import PendingMap, write_map
from ..regions.patches import CODE_COUNT
from ..regions.rasterizing import rasterize_shapes
from ..regions.runs import Runs
from .inputs import Polygons

LEAST_GREEN_SHARE = 0.2  # of a class's examples: with this much under growth, it was shown growth


def clear_under_growth(
    classes_path: Path, growth_path: Path, examples: Polygons, output: Path, job: Job
) -> None:
    """Copy a class map without its decay under growth.

    The user's examples stay as they are, and so does a class whose examples are overgrown.
    """
    with ClassMap.open(classes_path) as classes, ClassMap.open(growth_path) as growth:
        drawn = rasterize_shapes(examples.shapes, classes.grid, job).union()
        guessed_codes = _decay_taught_bare(classes, growth, drawn, job)

        def paint(window: Window, _with_confidence: bool) -> np.ndarray:
            codes = classes.read(window)
            is_overgrown = growth.read(window) == GROWTH
            if is_overgrown.any():
                is_guess = is_overgrown & np.isin(codes, guessed_codes) & ~drawn.mask(window)
                codes = np.where(is_guess, np.uint8(UNCLASSIFIED), codes)
            return codes[None]

        pending = PendingMap(classes.grid, classes.full_legend, paint, classes.record)
        write_map(pending, output, job)


def _decay_taught_bare(classes: ClassMap, growth: ClassMap, drawn: Runs, job: Job) -> list[int]:
    """The codes of the kinds of decay whose examples show hardly any growth."""

    def count(window: Window) -> np.ndarray:
        """2 x codes: the pixels of examples, and those of them under growth."""
        is_drawn = drawn.mask(window)
        if not is_drawn.any():
            return np.zeros((2, CODE_COUNT), int)
        codes = classes.read(window)[is_drawn]
        overgrown_codes = codes[growth.read(window)[is_drawn] == GROWTH]
        return np.array([np.bincount(each, None, CODE_COUNT) for each in (codes, overgrown_codes)])

    counts = [each for _, each in job.tiles(count, classes.grid.shape)]
    taught, overgrown = np.sum(counts, axis=0)
    is_bare = overgrown <= LEAST_GREEN_SHARE * taught
    return [entry.code for entry in classes.legend.decay if is_bare[entry.code]]
