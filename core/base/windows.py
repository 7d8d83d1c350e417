"""Rectangles of pixels, and ways to cover an image with them. A shape is (rows, columns)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

STRIP_ROWS = 64  # of a tile, worked on at a time: few enough to stay in the processor's cache


class Window(NamedTuple):
    """Rows from `top` up to `bottom`, and columns from `left` up to `right`, the ends left out.

    A window may reach beyond its image until it is clipped.

    >>> Window(0, 10, 20, 30).grown(4).clipped((100, 32))
    Window(top=0, left=6, bottom=24, right=32)
    """

    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> tuple[int, int]:
        """Its numbers of rows and columns."""
        return self.bottom - self.top, self.right - self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        """Where it lies in an array that holds the whole image."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, margin: int) -> Window:
        """With `margin` more pixels on every side."""
        return Window(
            top=self.top - margin,
            left=self.left - margin,
            bottom=self.bottom + margin,
            right=self.right + margin,
        )

    def aligned(self, step: int) -> Window:
        """Grown outwards to multiples of `step`."""
        return Window(
            top=self.top // step * step,
            left=self.left // step * step,
            bottom=(self.bottom + step - 1) // step * step,
            right=(self.right + step - 1) // step * step,
        )

    def clipped(self, shape: tuple[int, int]) -> Window:
        """The part that lies in an image of this shape."""
        rows, columns = shape
        return Window(
            top=max(self.top, 0),
            left=max(self.left, 0),
            bottom=min(self.bottom, rows),
            right=min(self.right, columns),
        )

    def joined(self, other: Window) -> Window:
        """The smallest window that holds both."""
        return Window(
            top=min(self.top, other.top),
            left=min(self.left, other.left),
            bottom=max(self.bottom, other.bottom),
            right=max(self.right, other.right),
        )

    def meets(self, other: Window) -> bool:
        """Whether the two share a pixel."""
        shares_rows = self.top < other.bottom and other.top < self.bottom
        return shares_rows and self.left < other.right and other.left < self.right

    def holds(self, points: np.ndarray) -> np.ndarray:
        """For each of n x 2 points as (column, row), whether it lies in the window."""
        x, y = points.T
        return (self.left <= x) & (x < self.right) & (self.top <= y) & (y < self.bottom)

    def within(self, outer: Window) -> tuple[slice, slice]:
        """Where it lies in an array that holds `outer`."""
        rows = slice(self.top - outer.top, self.bottom - outer.top)
        columns = slice(self.left - outer.left, self.right - outer.left)
        return rows, columns


def tile_windows(shape: tuple[int, int], rows: int, columns: int) -> list[Window]:
    """Cover an image, in reading order, with tiles of at most `rows` x `columns`."""
    height, width = shape
    return [
        Window(top, left, top + rows, left + columns).clipped(shape)
        for top in range(0, height, rows)
        for left in range(0, width, columns)
    ]


def join_tile_rows(
    tiles: Iterator[tuple[Window, np.ndarray]], columns: int
) -> Iterator[np.ndarray]:
    """Put tiles that come in reading order side by side, into strips `columns` pixels wide."""
    row_of_tiles = []
    for window, tile in tiles:
        row_of_tiles.append(tile)
        if window.right == columns:
            yield np.concatenate(row_of_tiles, axis=-1)
            row_of_tiles = []


def cluster_pixels(
    rows: np.ndarray, columns: np.ndarray, side: int = 512
) -> list[tuple[Window, np.ndarray]]:
    """Group one or more scattered pixels by squares of `side`, so that each group is one read.

    Returns each group's bounding window, and the indexes of its pixels.
    """
    square_row = rows.astype(np.int64) // side
    square = (square_row << 32) + columns // side
    order = np.argsort(square, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(square[order])) + 1)
    return [(window_around(rows[group], columns[group]), group) for group in groups]


def window_around(rows: np.ndarray, columns: np.ndarray) -> Window:
    """The smallest window that holds one or more pixels."""
    return Window(int(rows.min()), int(columns.min()), int(rows.max()) + 1, int(columns.max()) + 1)
