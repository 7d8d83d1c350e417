"""Which of many short edges cut or touch each other.

The plane is cut into level bands. Within a band the edges are sorted from left to right, so each
need only be compared with the few that begin before it ends.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..runs import expand_ranges

BAND_PX = 12  # about as high as an edge is long
CELL_PX = 12  # longer than most edges
FEW_SUSPECTS = 0.3  # with a lower share, it pays to set aside the edges that are far from all
CLEARANCE = 0.02  # twice the area, in pixels, of a triangle so flat that rounding might turn it


class Lines(NamedTuple):
    """Points in pixels, and whether each `has_edge` to the next. An edge goes by its first point.

    With `owners`, only edges that have one of its bits in common can cross.
    """

    x: np.ndarray
    y: np.ndarray
    has_edge: np.ndarray
    owners: np.ndarray | None


def find_crossings(lines: Lines, is_suspect: np.ndarray) -> np.ndarray:
    """For each point, whether its edge meets another, other than end to end.

    Two edges of which neither is suspect are known to be apart.

    >>> x, y = np.array([0.0, 4, 4, 0, 4]), np.array([0.0, 4, 9, 4, 0])
    >>> has_edge = np.array([True, True, False, True, False])
    >>> find_crossings(Lines(x, y, has_edge, None), has_edge).tolist()
    [True, False, False, True, False]
    """
    is_chosen = lines.has_edge
    if is_suspect.mean() < FEW_SUSPECTS:
        is_chosen = is_chosen & _is_near_suspects(lines, is_suspect)
    one, other = _close_pairs(lines, np.flatnonzero(is_chosen))
    may_cross = is_suspect[one] | is_suspect[other]
    if lines.owners is not None:
        may_cross &= (lines.owners[one] & lines.owners[other]) != 0
    one = one[may_cross]
    other = other[may_cross]
    points = lines.x + 1j * lines.y
    other_straddles, other_touches = _seen_from(points, one, other)
    one_straddles, one_touches = _seen_from(points, other, one)
    meet = (other_straddles & one_straddles) | other_touches | one_touches
    crosses = np.zeros(len(points), bool)
    crosses[one[meet]] = True
    crosses[other[meet]] = True
    return crosses


def _spans(start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.minimum(start, end), np.maximum(start, end)


def _is_near_suspects(lines: Lines, is_suspect: np.ndarray) -> np.ndarray:
    """Whether each edge may lie in a cell with a suspect one."""
    cell_x = (lines.x - lines.x.min()).astype(np.int32) // CELL_PX
    cell_y = (lines.y - lines.y.min()).astype(np.int32) // CELL_PX
    left, right = _spans(cell_x, np.roll(cell_x, -1))
    top, bottom = _spans(cell_y, np.roll(cell_y, -1))
    suspects = np.flatnonzero(is_suspect)
    suspect, rows = expand_ranges(top[suspects], bottom[suspects] - top[suspects] + 1)
    by_row = suspects[suspect]
    row, columns = expand_ranges(left[by_row], right[by_row] - left[by_row] + 1)
    # Each cell says whether a suspect lies in the two by two cells that begin with it.
    is_taken = np.zeros((bottom.max() + 1, right.max() + 1), bool)
    is_taken[rows[row], columns] = True
    is_taken[:-1] |= is_taken[1:]
    is_taken[:, :-1] |= is_taken[:, 1:]
    is_larger = (right - left > 1) | (bottom - top > 1)
    return is_larger | is_taken.take(top.astype(np.int64) * is_taken.shape[1] + left)


def _close_pairs(lines: Lines, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of these edges whose boxes overlap, unless one just follows the other."""
    left, right = _spans(lines.x[edges], lines.x[edges + 1])
    top, bottom = _spans(lines.y[edges], lines.y[edges + 1])
    first_band = (top / BAND_PX).astype(np.int64)
    owner, band = expand_ranges(first_band, (bottom / BAND_PX).astype(np.int64) - first_band + 1)
    band_start = band * (np.ptp(lines.x) + 1)  # all bands in one long row
    order = np.argsort(band_start + left[owner])
    is_first_band = (band == first_band[owner])[order]
    owner = owner[order]
    band_start = band_start[order]
    end = np.searchsorted(band_start + left[owner], band_start + right[owner], "right")
    following = np.arange(1, len(owner) + 1)
    entry, other_entry = expand_ranges(following, end - following)

    edge = edges[owner]
    is_wanted = np.abs(edge[entry] - edge[other_entry]) > 1
    is_wanted &= is_first_band[entry] | is_first_band[other_entry]  # so each pair comes once
    wanted = np.flatnonzero(is_wanted)
    one = owner[entry[wanted]]
    other = owner[other_entry[wanted]]
    close = np.flatnonzero((top[one] <= bottom[other]) & (top[other] <= bottom[one]))
    return edges[one[close]], edges[other[close]]


def _seen_from(
    points: np.ndarray, edge: np.ndarray, other: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether the other's ends lie on both sides of the edge's line, and whether one lies on it."""
    start = points[edge]
    end = points[edge + 1]
    levelling = (end - start).conj()
    length_squared = levelling.real**2 + levelling.imag**2
    ends = np.array([points[other], points[other + 1]])
    levelled = (ends - start) * levelling
    is_between = (levelled.real > 0) & (levelled.real < length_squared) & (ends != end)
    touches = is_between & (np.abs(levelled.imag) < CLEARANCE)
    sides = levelled.imag * (ends != end)
    return sides[0] * sides[1] < 0, touches[0] | touches[1]
