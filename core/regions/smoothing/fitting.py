"""Moving the corners that a border keeps, so that the area on either side of it is as before.

Moving a corner across the line between its two neighbours changes the area by the distance times
half the length of that line. That is linear, so the move that makes up an area follows directly.
"""

from __future__ import annotations

import numpy as np

SHORTEST_LEVER_PX = 1.5  # the tip of a spike would have to go far to make up any area
FARTHEST_LOCAL_MOVE_PX = 0.7


def fit_areas(
    x: np.ndarray, y: np.ndarray, lost: np.ndarray, is_fixed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The corners moved, and for each how far it went; infinitely far where no move would do.

    The corners are those of many lines, whose ends are all fixed. `lost` is the signed area, by the
    shoelace formula, that the edge from each corner to the next has cut off. Between any two fixed
    corners all of it is made up.

    >>> x, y = np.array([0.0, 2, 4]), np.array([0.0, -1, 0])
    >>> fit_areas(x, y, np.array([0.5, 0.5, 0]), np.array([True, False, True]))[1].round(9).tolist()
    [0.0, -1.5, 0.0]
    """
    is_free = ~is_fixed
    stretch = np.cumsum(is_fixed) - 1
    starts = np.flatnonzero(is_fixed)
    normal_x, normal_y, lever = _normals(x, y, is_free)

    # First each corner makes up its share of its own two edges, which centres them on the steps.
    free_ends = np.maximum(is_free + np.roll(is_free, -1).astype(int), 1)
    share = lost / free_ends
    move = (share + np.roll(share, 1)) / np.maximum(lever, SHORTEST_LEVER_PX)
    move = np.clip(move, -FARTHEST_LOCAL_MOVE_PX, FARTHEST_LOCAL_MOVE_PX)

    # Then all of a stretch move by one more distance. The area gained is quadratic in that.
    turn = (normal_x * np.roll(normal_y, -1) - normal_y * np.roll(normal_x, -1)) / 2
    next_move = np.roll(move, -1)
    missing = np.add.reduceat(lost - lever * move - turn * move * next_move, starts)
    linear = np.add.reduceat(lever + turn * (move + next_move), starts)
    quadratic = np.add.reduceat(turn, starts)
    discriminant = linear**2 + 4 * quadratic * missing
    divisor = linear + np.sqrt(np.maximum(discriminant, 0))
    is_solved = (discriminant >= 0) & (divisor > 0)
    further = np.divide(2 * missing, divisor, out=np.zeros(len(starts)), where=is_solved)
    move = (move + further[stretch]) * is_free
    has_failed = ~is_solved & (missing != 0)
    distance = np.where(has_failed[stretch], np.inf, np.abs(move))
    return x + move * normal_x, y + move * normal_y, distance


def _normals(
    x: np.ndarray, y: np.ndarray, is_free: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The direction in which each corner gains area, and the area that a move of one gains."""
    gain_x = (np.roll(y, -1) - np.roll(y, 1)) * is_free / 2
    gain_y = (np.roll(x, 1) - np.roll(x, -1)) * is_free / 2
    lever = np.sqrt(gain_x**2 + gain_y**2)
    divisor = np.where(lever > 0, lever, 1)
    return gain_x / divisor, gain_y / divisor, lever
