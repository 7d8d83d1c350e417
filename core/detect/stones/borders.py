"""The borders between numbered stones, as lines along the edges of pixels.

Each border is traced once, for the stones on both its sides. Whatever is then done to it, the two
can neither overlap nor part. Points are (column, row) of pixel corners.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...base.windows import Window
from ...regions.runs import Runs

STRIP_ROWS = 128

Point = tuple[float, float]


@dataclass(frozen=True)
class Border:
    """A line of n x 2 `points` between two junctions, or a closed one that meets no junction.

    Going along it, with rows counted downwards, stone `higher` is on the right and stone `lower`
    on the left. The number 0 stands for no stone.
    """

    points: np.ndarray
    lower: int
    higher: int

    @property
    def start(self) -> Point:
        """Its first point."""
        column, row = self.points[0].tolist()
        return column, row

    @property
    def end(self) -> Point:
        """Its last point."""
        column, row = self.points[-1].tolist()
        return column, row


def trace_borders(ordered: Runs, shape: tuple[int, int]) -> list[Border]:
    """All borders in an image of rows x columns, whose runs have the stones' numbers.

    >>> two = Runs.from_pixels(np.array([[1, 2]]))
    >>> [(each.lower, each.higher, each.points.tolist()) for each in trace_borders(two, (1, 2))][-1]
    (1, 2, [[1, 1], [1, 0]])
    """
    sides = np.vstack([_sides_in_strip(ordered, top, shape) for top in _strip_tops(shape)])
    if not len(sides):
        return []
    starts = sides[:, 0:2]
    ends = sides[:, 2:4]
    start_keys, end_keys = (points @ np.array([1, shape[1] + 1]) for points in (starts, ends))
    corners, degrees = np.unique(np.concatenate([start_keys, end_keys]), return_counts=True)
    is_first = degrees[np.searchsorted(corners, start_keys)] > 2
    is_last = degrees[np.searchsorted(corners, end_keys)] > 2
    by_start = np.argsort(start_keys)
    following = by_start[np.searchsorted(start_keys, end_keys, sorter=by_start) % len(sides)]
    following[is_last] = -1

    borders = []
    is_traced = np.zeros(len(sides), bool)
    for first in np.argsort(~is_first, kind="stable"):  # what is left at the end are closed lines
        chain = []
        side = first
        while side >= 0 and not is_traced[side]:
            is_traced[side] = True
            chain.append(side)
            side = following[side]
        if chain:
            points = np.concatenate([starts[chain], ends[chain[-1:]]])
            borders.append(Border(points, *sides[first, 4:].tolist()))
    return borders


def _strip_tops(shape: tuple[int, int]) -> range:
    return range(0, shape[0] + 1, STRIP_ROWS)  # one more row, for the image's lower edge


def _sides_in_strip(ordered: Runs, top: int, shape: tuple[int, int]) -> np.ndarray:
    """Straight pieces of border above and between some rows: n x (start, end, lower, higher)."""
    numbers = ordered.paint(Window(top - 1, 0, top + STRIP_ROWS, shape[1]))
    row, first, end, above, below = _stretches(numbers[:-1], numbers[1:])
    level = np.column_stack([first, row + top, end, row + top, above, below])
    framed = np.pad(numbers[1:], ((0, 0), (1, 1))).T
    column, first, end, left, right = _stretches(framed[:-1], framed[1:])
    upright = np.column_stack([column, first + top, column, end + top, right, left])
    sides = np.vstack([level, upright]).astype(np.int32)
    is_backwards = sides[:, 4] > sides[:, 5]
    sides[is_backwards] = sides[is_backwards][:, [2, 3, 0, 1, 5, 4]]
    return sides


def _stretches(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, ...]:
    """Along the rows of two images, the stretches in which they differ and neither changes.

    Returns each one's row, first column, column after the last, and the two values.
    """
    differs = one != other
    changes = np.ones((len(one), one.shape[1] + 1), bool)
    changes[:, 1:-1] = (one[:, 1:] != one[:, :-1]) | (other[:, 1:] != other[:, :-1])
    row, first = np.nonzero(differs & changes[:, :-1])
    _, last = np.nonzero(differs & changes[:, 1:])
    return row, first, last + 1, one[row, first], other[row, first]
