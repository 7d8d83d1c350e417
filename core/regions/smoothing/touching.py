"""Parting the corners at which a polygon touches itself, since that makes it invalid."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..polygons import PolygonBatch
from .junctions import point_keys

PARTING_PX = 0.001  # too little to see or to measure, but more than coordinates are rounded by


def part_touching_corners(polygons: PolygonBatch) -> PolygonBatch:
    """Of two corners that a polygon has on one corner of a pixel, the sharper one draws back."""
    x = polygons.x
    y = polygons.y
    unmoved = np.flatnonzero((x == np.rint(x)) & (y == np.rint(y)))
    keys = point_keys(y[unmoved], x[unmoved].astype(np.int64))
    order = np.argsort(keys, kind="stable")
    twice = np.flatnonzero(np.diff(keys[order]) == 0)
    pairs = unmoved[order[np.array([twice, twice + 1])]]
    one, other = polygons.polygon_of(pairs)
    pairs = pairs[:, one == other]

    # The two directions from a corner add up to its bisector, which is longer if it is sharper.
    bisectors = np.zeros(pairs.shape, complex)
    for neighbours in polygons.neighbours(pairs):
        step = (x[neighbours] - x[pairs]) + 1j * (y[neighbours] - y[pairs])
        bisectors += step / np.maximum(np.abs(step), PARTING_PX)
    sharper = np.abs(bisectors).argmax(0), np.arange(pairs.shape[1])
    move = PARTING_PX * bisectors[sharper] / np.maximum(np.abs(bisectors[sharper]), PARTING_PX)
    parted = replace(polygons, x=x.copy(), y=y.copy())
    parted.x[pairs[sharper]] += move.real
    parted.y[pairs[sharper]] += move.imag
    return parted
