"""The joints of a survey, which are wherever two of its stones share a side.

They are worked out when they are needed, so they follow every split, merge and edit of the stones.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..base.grid import Grid
from ..regions.shapes import Line, Shape
from ..regions.wkb import closed_ring

SHARED_WITHIN_PX = 1.5  # a side that was cut along pixels is no further from its neighbour's


def joints_between(stones: Sequence[Shape], grid: Grid) -> list[Line]:
    """A line for each unbroken joint between two stones.

    >>> def block(left, top):
    ...     ring = [(left, top), (left + 40, top), (left + 40, top - 20), (left, top - 20)]
    ...     return Shape({"type": "Polygon", "coordinates": [ring]})
    >>> [line.length for line in joints_between([block(0, 0), block(10, -20)], Grid((50, 50)))]
    [30.0]
    """
    reach = SHARED_WITHIN_PX * max(grid.pixel_size)
    rings = [closed_ring(ring) for stone in stones for part in stone.parts for ring in part]
    if not rings:
        return []
    lows = np.array([ring.min(0) for ring in rings]) - reach
    highs = np.array([ring.max(0) for ring in rings])
    joints = []
    for index, ring in enumerate(rings):
        later = slice(index + 1, None)
        is_near = ((lows[later] <= highs[index]) & (highs[later] >= lows[index])).all(1)
        for other in np.flatnonzero(is_near) + index + 1:
            simpler, finer = sorted([ring, rings[other]], key=len)
            joints += _shared_sides(simpler, finer, reach)
    return [joint for joint in joints if joint.length > 2 * reach]


def _shared_sides(ring: np.ndarray, other: np.ndarray, reach: float) -> list[Line]:
    """The stretches of a closed ring along which the sides of another run."""
    corners = ring @ np.array([1, 1j])
    sides = np.diff(corners)
    starts = corners[:-1][sides != 0]
    sides = sides[sides != 0]
    lengths = np.abs(sides)[:, None]
    # Sides x the other's corners: how far along each side they lie, and how far from its line.
    places = (other @ np.array([1, 1j]) - starts[:, None]) * lengths / sides[:, None]
    along = places.real.clip(0, lengths)
    is_on_line = np.abs(places.imag) <= reach
    is_shared = is_on_line[:, :-1] & is_on_line[:, 1:] & (along[:, :-1] != along[:, 1:])

    stretches: list[list[complex]] = []
    for side in np.flatnonzero(is_shared.any(1)):
        spans = np.sort([along[side, :-1], along[side, 1:]], axis=0).T[is_shared[side]]
        for first, last in sorted(spans.tolist()):
            start, end = starts[side] + sides[side] / lengths[side] * np.array([first, last])
            if stretches and abs(stretches[-1][-1] - start) <= reach:
                stretches[-1].append(end)
            else:
                stretches.append([start, end])
    if len(stretches) > 1 and abs(stretches[-1][-1] - stretches[0][0]) <= reach:
        stretches[0] = stretches.pop() + stretches[0][1:]  # it runs through the ring's first corner
    return [Line(np.column_stack([np.real(each), np.imag(each)])) for each in stretches]
