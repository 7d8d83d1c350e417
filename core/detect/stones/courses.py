"""Sorting stones into courses, and naming them as the sample's are: "C2" is the second stone from
the left in the third course from the top.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

LARGEST_TILT = np.radians(25)  # a steeper side is no bed of a level course
SAME_COURSE = 0.45  # of the lower stone's height: how far two middles may lie above each other
MOST_OVERLAP = 0.4  # of the shorter stone's length; with more, the one lies on top of the other


@dataclass(frozen=True)
class Place:
    """Where a stone lies in the bond, counted from 1, and its size along and across the courses.

    `index` says which of the given stones it is. Sizes are in map units.
    """

    index: int
    course: int
    position: int
    width: float
    height: float

    @property
    def name(self) -> str:
        """Such as "C2"."""
        return f"{letters(self.course)}{self.position}"


def letters(number: int) -> str:
    """A number from 1, as a spreadsheet writes its columns.

    >>> [letters(number) for number in (1, 26, 27, 703)]
    ['A', 'Z', 'AA', 'AAA']
    """
    leading, last = divmod(number - 1, len(ascii_uppercase))
    return (letters(leading) if leading else "") + ascii_uppercase[last]


def place_stones(shells: Sequence[np.ndarray]) -> list[Place]:
    """The places in reading order, of stones that are each n x 2 corners on the map."""
    if not shells:
        return []
    corners = np.concatenate(shells) @ np.array([1, 1j])
    firsts = np.cumsum([0, *map(len, shells[:-1])])
    corners = (corners - corners[0]) * np.exp(-1j * _tilt(corners, firsts))
    left, right = (bound.reduceat(corners.real, firsts) for bound in (np.minimum, np.maximum))
    bottom, top = (bound.reduceat(corners.imag, firsts) for bound in (np.minimum, np.maximum))
    widths = right - left
    heights = top - bottom
    levels = (top + bottom) / 2

    # From left to right, each stone joins the course whose last stone is most level with it.
    courses: list[list[int]] = []
    last = np.zeros(0, int)
    for stone in np.argsort(left + right, kind="stable").tolist():
        steps = np.abs(levels[last] - levels[stone]) / np.minimum(heights[last], heights[stone])
        overlaps = (right[last] - left[stone]) / np.minimum(widths[last], widths[stone])
        steps[overlaps > MOST_OVERLAP] = np.inf
        if steps.min(initial=np.inf) < SAME_COURSE:
            courses[steps.argmin()].append(stone)
            last[steps.argmin()] = stone
        else:
            courses.append([stone])
            last = np.append(last, stone)

    courses = _absorb_strays(courses, levels, heights, widths)
    courses.sort(key=lambda stones: -levels[stones].mean())
    return [
        Place(stone, course, position, float(widths[stone]), float(heights[stone]))
        for course, stones in enumerate(courses, 1)
        for position, stone in enumerate(sorted(stones, key=left.__getitem__), 1)
    ]


def _tilt(corners: np.ndarray, firsts: np.ndarray) -> float:
    """The angle of the bed joints in radians: the median over the length of the level sides."""
    sides = np.delete(np.diff(corners), firsts[1:] - 1)
    angles = np.angle(sides**2) / 2  # the same in both directions
    is_bed = np.abs(angles) < LARGEST_TILT
    return weighted_median(angles[is_bed], np.abs(sides[is_bed])) if is_bed.any() else 0.0


def _absorb_strays(
    courses: list[list[int]], levels: np.ndarray, heights: np.ndarray, widths: np.ndarray
) -> list[list[int]]:
    """Snecks and pieced-in stones start no course of their own, but join a longer one."""
    kept: list[list[int]] = []
    bands = np.zeros((0, 2))  # the level and the height of each course that is kept
    for stones in sorted(courses, key=lambda stones: -widths[stones].sum()):
        level = np.median(levels[stones])
        steps = np.abs(bands[:, 0] - level) / bands[:, 1]
        if steps.min(initial=np.inf) <= 0.5:
            kept[steps.argmin()] += stones
        else:
            kept.append(stones)
            bands = np.vstack([bands, (level, np.median(heights[stones]))])
    return kept


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """The value below which half of the weight lies."""
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)])
