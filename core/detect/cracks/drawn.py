"""Which pixels of the user's crack examples are crack."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ...base.windows import Window
from ..examples import DetectorExamples
from .view import View

TRACED_RADIUS_PX = 4  # a crack example no thicker than this is a tracing, and not a rough outline
WALL_RING_PX = 4  # the wall that a crack example is compared with lies this far around it
LEAST_DARKENING = 0.9  # in a rough outline, a crack is at most this bright beside the wall


def drawn_cracks(view: View, examples: DetectorExamples, window: Window) -> np.ndarray:
    """The mask of the cracks that the user has drawn in a window of the view.

    A thin polygon is crack throughout. In a thicker one, the crack is what is darker than half
    way from the wall around to the darkest inside; if nothing is darker, it is all of it.
    """
    drawn = view.mask(examples.sought, window)
    if not drawn.any():
        return drawn
    rgb, valid = view.read(window)
    grey = rgb.mean(0)
    polygons, _ = ndimage.label(drawn & valid, np.ones((3, 3)))
    cracks = np.zeros(window.shape, bool)
    for number, (down, across) in enumerate(ndimage.find_objects(polygons), 1):
        bounds = Window(down.start, across.start, down.stop, across.stop)
        box = bounds.grown(WALL_RING_PX).clipped(window.shape).slices
        inside = polygons[box] == number
        ring = ndimage.binary_dilation(inside, iterations=WALL_RING_PX) & ~inside & valid[box]
        if ring.any() and ndimage.distance_transform_cdt(inside).max() > TRACED_RADIUS_PX:
            wall = np.median(grey[box][ring])
            floor = np.quantile(grey[box][inside], 0.02)
            if floor < LEAST_DARKENING * wall:
                inside &= grey[box] < (floor + wall) / 2
        cracks[box] |= inside
    return cracks
