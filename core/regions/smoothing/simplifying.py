"""Choosing the corners that a border keeps.

This is the method of Douglas and Peucker (1973): an edge stands for a stretch of corners, and is
split at the farthest of them until none is too far. All stretches of all borders are split at
once, round by round.
"""

from __future__ import annotations

import itertools
from dataclasses import replace

import numpy as np

from ..polygons import expand_stretches, offsets_of
from .borders import Borders
from .crossings import Lines, find_crossings
from .fitting import fit_areas

FITTED_EDGES = 12  # an area is made up within about so many edges, so that a repair stays local
# Edges that cross are first only split. After so many rounds their ends stop moving too, and
# borders without a common owner are let be: their classes overlap.
GENTLE_ROUNDS = 2
PATIENT_ROUNDS = 4  # after these, the few that are left go back to the edges of the pixels
STRETCH_CORNERS = 1 << 15  # so many are measured at once, which fits the processor's cache


def simplify(borders: Borders, tolerance_px: float) -> Borders:
    """The borders with fewer corners, the same ends, and the same area on either side."""
    simplifier = _Simplifier(borders, tolerance_px)
    simplifier.choose_corners()
    return simplifier.fit_and_repair()


class _Simplifier:
    """Corners go by their index among those of all borders. An edge is a `start` and an `end`."""

    def __init__(self, borders: Borders, tolerance_px: float) -> None:
        self._borders = borders
        self._tolerance_px = tolerance_px
        self._points = np.empty(len(borders.x), np.complex64)
        self._points.real = borders.x - borders.x.min()
        self._points.imag = borders.y - borders.y.min()
        self._is_last = np.zeros(len(borders.x), bool)
        self._is_last[borders.offsets[1:] - 1] = True
        self._is_fixed = self._is_last | np.roll(self._is_last, 1)
        self._is_kept = self._is_fixed.copy()
        # The integral of x dy up to each corner, from which the area of any stretch follows.
        self._swept = offsets_of(borders.x[:-1].astype(np.int64) * np.diff(borders.y))

    def choose_corners(self) -> None:
        """Keep enough for the tolerance, four for a loop, and one to move where area is lost."""
        offsets = self._borders.offsets
        first = offsets[:-1]
        last = offsets[1:] - 1
        is_loop = self._points[first] == self._points[last]
        start, end = self._split(first, last, is_loop | (self._lost_area(first, last) != 0))
        self._split_fully(start, end, is_loop[np.searchsorted(offsets, start, "right") - 1])

        kept = np.flatnonzero(self._is_kept)
        counts = np.diff(np.searchsorted(kept, offsets))
        nth = expand_stretches(np.zeros_like(counts), counts)
        has_room = np.repeat(counts, counts) - nth > FITTED_EDGES // 2
        self._is_fixed[kept[(nth % FITTED_EDGES == 0) & has_room]] = True

    def fit_and_repair(self) -> Borders:
        """Move the kept corners, and keep more wherever one goes too far or two edges cross."""
        borders = self._borders
        kept = np.flatnonzero(self._is_kept)
        owners = np.repeat(borders.owners, np.diff(np.searchsorted(kept, borders.offsets)))
        x = np.empty(len(kept))
        y = np.empty(len(kept))
        is_changed = np.ones(len(kept), bool)  # by the corner that an edge starts at
        for rounds in itertools.count():
            has_edge = ~self._is_last[kept]
            is_changed &= has_edge
            moved = np.flatnonzero(is_changed | np.roll(is_changed, 1))
            x[moved], y[moved], distance = self._fit(kept[moved], is_changed[moved])
            too_far = moved[distance > self._tolerance_px]
            lines = Lines(x, y, has_edge, None if rounds < GENTLE_ROUNDS else owners)
            is_faulty = find_crossings(lines, is_changed)
            is_faulty[np.concatenate([too_far, too_far - 1])] = True
            faulty = np.flatnonzero(is_faulty & has_edge)
            start = kept[faulty]
            end = kept[faulty + 1]
            can_change = (end - start > 1) | ~self._is_fixed[start] | ~self._is_fixed[end]
            if not can_change.any():
                break

            stretch = np.cumsum(self._is_fixed[kept])
            is_refitted = np.zeros(stretch[-1] + 1, bool)
            is_refitted[stretch[faulty[can_change]]] = True
            added = self._repair(start[can_change], end[can_change], rounds)
            places = np.searchsorted(kept, added)
            is_changed = np.insert(is_refitted[stretch], places, True)
            owners = np.insert(owners, places, owners[places])
            kept = np.insert(kept, places, added)
            x = np.insert(x, places, 0)
            y = np.insert(y, places, 0)
        return replace(borders, x=x, y=y, offsets=np.searchsorted(kept, borders.offsets))

    def _fit(self, corners: np.ndarray, has_edge: np.ndarray) -> tuple[np.ndarray, ...]:
        """`fit_areas` for whole stretches between fixed corners."""
        x = self._borders.x[corners].astype(float)
        y = self._borders.y[corners].astype(float)
        by_edge = (x[:-1] + x[1:]) * np.diff(y) / 2
        lost = np.append(np.diff(self._swept[corners]) - by_edge, 0) * has_edge
        return fit_areas(x, y, lost, self._is_fixed[corners])

    def _repair(self, start: np.ndarray, end: np.ndarray, rounds: int) -> np.ndarray:
        """Split faulty edges, or in the end give them all their corners. Returns those added."""
        is_stuck = (end - start == 1) | (rounds >= GENTLE_ROUNDS)
        self._is_fixed[start[is_stuck]] = True
        self._is_fixed[end[is_stuck]] = True
        between = expand_stretches(start + 1, end - start - 1)
        if rounds < PATIENT_ROUNDS:
            self._split_fully(start, end, np.ones(len(start), bool))
        else:
            self._is_kept[between] = True
        return between[self._is_kept[between]]

    def _lost_area(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        x = self._borders.x
        y = self._borders.y
        by_edge = (x[start].astype(float) + x[end]) * (y[end] - y[start]) / 2
        return self._swept[end] - self._swept[start] - by_edge

    def _split_fully(self, start: np.ndarray, end: np.ndarray, must: np.ndarray) -> None:
        start, end = self._split(start, end, must)
        while len(start):
            start, end = self._split(start, end, np.zeros(len(start), bool))

    def _split(
        self, start: np.ndarray, end: np.ndarray, must: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The halves of the edges that are too far from a corner, or that `must` be split."""
        has_corners = np.flatnonzero(end - start > 1)
        start = start[has_corners]
        end = end[has_corners]
        if not len(start):
            return start, end
        middle = np.empty_like(start)
        is_too_far = must[has_corners]
        part = np.cumsum(end - start) // STRETCH_CORNERS
        limits = [0, *(np.flatnonzero(np.diff(part)) + 1).tolist(), len(start)]
        for some in map(slice, limits, limits[1:]):
            middle[some], distance = _farthest_corners(self._points, start[some], end[some])
            is_too_far[some] |= distance > self._tolerance_px
        chosen = np.flatnonzero(is_too_far)
        self._is_kept[middle[chosen]] = True
        ends = np.column_stack([start[chosen], middle[chosen], end[chosen]])
        return ends[:, :2].ravel(), ends[:, 1:].ravel()


def _farthest_corners(
    points: np.ndarray, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each edge, the first of the corners between its ends that is farthest, and how far.

    The points are complex numbers, x + iy. Multiplying by an edge's conjugate lays it level.

    >>> points = np.array([0, 1j, 4 + 3j, 4])
    >>> corner, distance = _farthest_corners(points, np.array([0]), np.array([3]))
    >>> corner.tolist(), distance.tolist()
    ([2], [3.0])
    """
    counts = end - start - 1
    firsts = offsets_of(counts)[:-1]
    corners = expand_stretches(start + 1, counts)
    edge = points[end] - points[start]
    half_span = (edge.real**2 + edge.imag**2) / 2
    levelled = points.take(corners)
    levelled -= np.repeat(points[start] + edge / 2, counts)
    edge[edge == 0] = 1  # a loop is measured from its one point
    levelled *= np.repeat(edge.conj(), counts)
    beyond_ends = np.abs(levelled.real)
    beyond_ends -= np.repeat(half_span, counts)
    squared = np.square(np.maximum(beyond_ends, 0, out=beyond_ends), out=beyond_ends)
    squared += np.square(levelled.imag)
    greatest = np.maximum.reduceat(squared, firsts)
    ties = np.flatnonzero(squared == np.repeat(greatest, counts))
    return corners[ties[np.searchsorted(ties, firsts)]], np.sqrt(greatest) / np.abs(edge)
