"""The stones that the user has traced give the height of a course, and are stones for sure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...base.errors import UnusableInput
from ...base.filters import dilate
from ...base.grid import Grid
from ...base.job import Job
from ...base.messages import tr
from ...base.windows import Window
from ...regions.rasterizing import rasterize_shapes
from ...regions.runs import Runs
from ...regions.shapes import Shape
from .network import Chances

LEAST_PIXELS = 25  # a smaller polygon is a slip of the mouse
FACE_SHARE = 0.9  # of a course's height; people trace the face, without the joint
RIM_PX = 2  # of the view. A hand is no more exact, so within this of an outline the network decides


@dataclass(frozen=True)
class TracedStones:
    """The ordered runs of the traced stones in the view, numbered from 1."""

    runs: Runs

    @classmethod
    def of(cls, shapes: Sequence[Shape], grid: Grid, job: Job) -> TracedStones:
        """On the grid of the view."""
        runs = rasterize_shapes(_each_part(shapes), grid, job).topmost()
        return cls(runs.with_values(runs.value + 1))

    def impose(self, chances: Chances, window: Window) -> Chances:
        """The chances of a window, with no joint inside a traced stone, and one all around it."""
        if not len(self.runs.within_rows(window)):
            return chances
        numbers = self.runs.paint(window)
        is_outline = ndimage.maximum_filter(numbers, 3) != ndimage.minimum_filter(numbers, 3)
        is_inside = (numbers > 0) & ~dilate(is_outline, RIM_PX)
        is_overlooked = is_outline & ~dilate(chances.gap > 0.5, RIM_PX)
        return Chances(
            gap=np.maximum(chances.gap * ~is_inside, is_overlooked),
            joint=chances.joint,
            masonry=np.maximum(chances.masonry, numbers > 0),
        )


def traced_course_px(shapes: Sequence[Shape], grid: Grid, job: Job) -> float:
    """The height of a course in pixels of the photo: between the lowest and the highest traced.

    A stone's height is taken as its area over its longer side, which a slight tilt does not change.
    """
    parts = _each_part(shapes)
    pixels = rasterize_shapes(parts, grid, job).pixels_by_value(len(parts))
    heights = [
        area / np.ptp(grid.to_pixels(part.parts[0][0]), axis=0).max()
        for part, area in zip(parts, pixels)
        if area >= LEAST_PIXELS
    ]
    if not heights:
        raise UnusableInput(
            tr("No traced stone lies on the photo: trace a whole stone, or give no examples.")
        )
    low, high = np.quantile(heights, [0.1, 0.9])
    return float(np.sqrt(low * high)) / FACE_SHARE


def _each_part(shapes: Sequence[Shape]) -> list[Shape]:
    parts = [rings for shape in shapes for rings in shape.parts]
    return [Shape({"type": "Polygon", "coordinates": rings}) for rings in parts]
