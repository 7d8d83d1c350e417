"""Choosing a report's detail views: close-ups of the largest patches and the longest cracks."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.grid import Grid
from ...base.windows import Window
from ...raster.overview import Overview
from ...raster.sampling import bounding_window
from ...regions.shapes import Line
from ...regions.vast_patches import WholePatches
from ..sketch import Sketch

VIEWS_OF_A_CLASS = 2  # with its small map, they fill one row of the page
CANDIDATES = 30  # enough to find a second subject that the first view does not show already
VIEW_WIDTH_MM = 56
VIEW_HEIGHT_MM = 42
# In pixels across. Fewer would print as a blur; with more, the surface's texture is lost.
NARROWEST_VIEW = 200
WIDEST_VIEW = 1000
LARGEST_SHARE = 0.4  # of the wall's longer side; a larger view would only repeat the map
MARGIN_SHARE = 0.2  # of the subject's size, at each side: it shows what lies around


class Subject(NamedTuple):
    """A patch of `size` pixels, or a `line` of `size` map units.

    `anchor` is a (row, column) on its border, to look at if not all of its `bounds` can be shown.
    """

    size: float
    bounds: Window
    anchor: tuple[int, int]
    line: Line | None = None


@dataclass(frozen=True)
class Detail:
    """One view. `sketch` has the subject's class, in the window that `grid` covers."""

    subject: Subject
    grid: Grid
    photo: Overview | None
    sketch: Sketch


class LargestPatches:
    """Is given a survey's patches batch by batch, and remembers the largest of each class."""

    def __init__(self) -> None:
        self.by_code: dict[int, list[Subject]] = {}

    def add(self, patches: WholePatches) -> None:
        """They have their runs. A vast patch is shown by its middle piece."""
        kept = self.by_code.setdefault(patches.code, [])
        smallest_kept = kept[-1].size if len(kept) == CANDIDATES else 0
        largest_first = np.argsort(-patches.pixels, kind="stable")[:CANDIDATES]
        larger = largest_first[patches.pixels[largest_first] > smallest_kept]
        chosen = patches.pieces[len(patches.pieces) // 2].select(larger)
        for index, pixels in enumerate(patches.pixels[larger].tolist()):
            runs = chosen.runs[chosen.runs.value == index]
            middle = len(runs) // 2
            anchor = divmod(int(runs.start[middle]), runs.stride)
            kept.append(Subject(pixels, bounding_window(runs), anchor))
        kept.sort(key=lambda subject: -subject.size)
        del kept[CANDIDATES:]


def longest_lines(lines: Sequence[Line], grid: Grid) -> Iterator[Subject]:
    """The longest first."""
    for line in heapq.nlargest(CANDIDATES, lines, key=lambda line: line.length):
        places = np.floor(grid.to_pixels(line.points)[:, ::-1]).astype(int)
        top, left = places.min(0).tolist()
        bottom, right = (places.max(0) + 1).tolist()
        row, column = places[len(places) // 2].tolist()
        yield Subject(line.length, Window(top, left, bottom, right), (row, column), line)


def choose_views(subjects: Sequence[Subject], limits: Window) -> list[tuple[Subject, Window]]:
    """A window within the limits for each of the first subjects that no earlier one shows."""
    views: list[tuple[Subject, Window]] = []
    for subject in subjects:
        row, column = subject.anchor
        is_shown = any(
            shown.top <= row < shown.bottom and shown.left <= column < shown.right
            for _, shown in views
        )
        if not is_shown:
            views.append((subject, window_around(subject, limits)))
    return views[:VIEWS_OF_A_CLASS]


def window_around(subject: Subject, limits: Window) -> Window:
    """A window of the views' proportions, as far as the limits allow.

    >>> window_around(Subject(25, Window(10, 500, 15, 505), (12, 500)), Window(0, 0, 900, 900))
    Window(top=0, left=402, bottom=150, right=602)
    """
    proportion = VIEW_HEIGHT_MM / VIEW_WIDTH_MM
    bounds = subject.bounds
    rows, columns = bounds.shape
    needed = max(columns, rows / proportion)
    widest = min(WIDEST_VIEW, LARGEST_SHARE * max(limits.shape))
    width = round(max(min(needed * (1 + 2 * MARGIN_SHARE), widest), NARROWEST_VIEW))
    middle = ((bounds.top + bounds.bottom) // 2, (bounds.left + bounds.right) // 2)
    row, column = middle if needed <= width else subject.anchor
    top, bottom = _span(row, round(width * proportion), limits.top, limits.bottom)
    left, right = _span(column, width, limits.left, limits.right)
    return Window(top, left, bottom, right)


def _span(middle: int, length: int, low: int, high: int) -> tuple[int, int]:
    """The ends of a stretch around the middle, moved or cut to lie from `low` to `high`."""
    start = max(min(middle - length // 2, high - length), low)
    return start, min(start + length, high)
