"""Finding lines that cross or touch, other than by ending at the same point."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import spatial

from ...regions.runs import expand_ranges

PIECE_PX = 12  # segments are cut into pieces this long at most, to find those that are near
TOUCHING_PX = 0.02  # nearer than this, rounding on the map could make two lines cross
PIECES_AT_A_TIME = 20_000  # bounds the memory that their pairs take


def crossing_lines(lines: Sequence[np.ndarray]) -> list[int]:
    """The indexes of the lines, each of n x 2 points in pixels, that meet themselves or another.

    >>> level, upright, joined = [(0, 1), (4, 1)], [(2, 0), (2, 2)], [(4, 1), (4, 5)]
    >>> crossing_lines([np.array(line) for line in (level, upright, joined)])
    [0, 1]
    """
    if not lines:
        return []
    starts = np.concatenate([line[:-1] for line in lines]) @ np.array([1, 1j])
    ends = np.concatenate([line[1:] for line in lines]) @ np.array([1, 1j])
    line_of_segment = np.repeat(np.arange(len(lines)), [len(line) - 1 for line in lines])
    counts = (np.abs(ends - starts) // PIECE_PX).astype(int) + 1
    segment, nth = expand_ranges(np.zeros_like(counts), counts)
    middles = starts[segment] + (ends - starts)[segment] * (nth + 0.5) / counts[segment]
    middles = np.column_stack([middles.real, middles.imag])
    tree = spatial.KDTree(middles)

    meets = np.abs(ends - starts) < TOUCHING_PX
    for first in range(0, len(middles), PIECES_AT_A_TIME):
        batch = spatial.KDTree(middles[first : first + PIECES_AT_A_TIME])
        near = batch.sparse_distance_matrix(tree, PIECE_PX + TOUCHING_PX, output_type="ndarray")
        pairs = np.array([segment[near["i"] + first], segment[near["j"]]])
        one, other = pairs[:, pairs[0] < pairs[1]]
        is_meeting = _meet(starts[one], ends[one], starts[other], ends[other])
        meets[one[is_meeting]] = True
        meets[other[is_meeting]] = True
    return np.unique(line_of_segment[meets]).tolist()


def _meet(
    start: np.ndarray, end: np.ndarray, other_start: np.ndarray, other_end: np.ndarray
) -> np.ndarray:
    """For pairs of segments between complex numbers: whether they cross, touch or are the same."""
    meets = _parts(start, end, other_start, other_end) & _parts(other_start, other_end, start, end)
    meets |= _touches(start, end, other_start) | _touches(start, end, other_end)
    meets |= _touches(other_start, other_end, start) | _touches(other_start, other_end, end)
    meets |= (start == other_start) & (end == other_end)
    return meets | ((start == other_end) & (end == other_start))


def _parts(start: np.ndarray, end: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Whether two points lie clearly on opposite sides of the line through a segment."""
    along = np.conjugate(end - start)
    return ((one - start) * along).imag * ((other - start) * along).imag < -1e-9


def _touches(start: np.ndarray, end: np.ndarray, point: np.ndarray) -> np.ndarray:
    """Whether a point lies on a segment, and is neither of its ends."""
    step = end - start
    share = ((point - start) * step.conjugate()).real / np.maximum(np.abs(step) ** 2, 1e-12)
    distance = np.abs(point - start - step * share.clip(0, 1))
    return (distance < TOUCHING_PX) & (point != start) & (point != end)
