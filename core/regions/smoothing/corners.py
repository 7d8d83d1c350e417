"""The corners of outlines along pixel edges. Each has one level and one upright edge."""

from __future__ import annotations

import numpy as np

from ..polygons import PolygonBatch

# A corner's kind has these bits if its level edge leads right of it, and its upright edge down.
RIGHT = 2
DOWN = 1
OPPOSITE = RIGHT | DOWN  # the bits in which two corners differ that only touch


def corner_kinds(rings: PolygonBatch) -> np.ndarray:
    """Each corner's kind, as uint8."""
    # One neighbour has the corner's own x, so the sum tells on which side the other lies.
    goes_right = rings.following(rings.x) + rings.preceding(rings.x) > 2 * rings.x
    goes_down = rings.following(rings.y) + rings.preceding(rings.y) > 2 * rings.y
    return RIGHT * goes_right.view(np.uint8) + DOWN * goes_down.view(np.uint8)


def follows_pixel_edges(rings: PolygonBatch) -> np.ndarray:
    """For each corner, whether one of its edges is level and the other upright."""
    is_level = rings.following(rings.y) == rings.y
    is_upright = rings.following(rings.x) == rings.x
    return (is_level != is_upright) & (is_level != rings.preceding(is_level))
