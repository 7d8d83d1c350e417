"""The points at which outlines along pixel edges meet or part.

Every corner has one level and one upright edge. Where two rings run together, their corners have
the same two edges. So a point is a junction if two corners there share just one edge, or if a
corner lies in the middle of another ring's edge. Sorting all corners along the rows shows both for
level edges, and sorting them along the columns does for upright ones.

    +---+---+      A and B both have a corner at J, and these differ.
    | A | B |      J also lies in the middle of the top edge of C.
    +---J---+
    |   C   |
    +-------+
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..polygons import PolygonBatch
from ..runs import expand_ranges
from .corners import DOWN, OPPOSITE, RIGHT, corner_kinds
from .spool import Spool, Ticket

PLACE_BITS = 28  # a point's key is its line, followed by so many bits of its place along it
KIND_BITS = 2  # a corner's key is its point's, followed by the directions of its two edges
BAND_BITS = 9  # the corners of 512 lines are searched together
TRANSPOSED_KINDS = np.array([0, RIGHT, DOWN, OPPOSITE], np.uint8)
SHORT_EDGE_PX = 8
GOLDEN_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio
SLOT_BITS = 20  # of the table in which edges are looked up


def point_keys(line: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Numbers that sort points by their line, and then by their place along it."""
    return (line.astype(np.int64) << PLACE_BITS) | place


def _transposed(keys: np.ndarray) -> np.ndarray:
    return point_keys(keys & (2**PLACE_BITS - 1), keys >> PLACE_BITS)


@dataclass(frozen=True)
class Junctions:
    """Their sorted `point_keys`, with the rows as lines and with the columns as lines."""

    by_row: np.ndarray
    by_column: np.ndarray

    def mark(self, rings: PolygonBatch) -> tuple[PolygonBatch, np.ndarray]:
        """The rings with a corner at each junction that they pass, and which corners those are."""
        is_junction = np.zeros(len(rings.x), bool)
        if not len(self.by_row):
            return rings, is_junction
        next_x = rings.following(rings.x)
        next_y = rings.following(rings.y)
        level = np.flatnonzero(rings.y == next_y)
        edge, x = _on_edges(self.by_row, rings.y[level], rings.x[level], next_x[level])
        level = level[edge]
        is_junction[level[x == rings.x[level]]] = True
        ends_at_junction = np.zeros(len(rings.x), bool)
        ends_at_junction[level[x == next_x[level]]] = True
        is_junction |= rings.preceding(ends_at_junction)

        upright = np.flatnonzero(np.abs(next_y - rings.y) > 1)
        edge, y = _on_edges(self.by_column, rings.x[upright], rings.y[upright], next_y[upright])
        upright = upright[edge]
        after = np.concatenate([level, upright])
        x = np.concatenate([x, rings.x[upright]])
        y = np.concatenate([rings.y[level], y])
        from_start = np.abs(x - rings.x[after]) + np.abs(y - rings.y[after])
        to_end = np.abs(x - next_x[after]) + np.abs(y - next_y[after])
        new = np.flatnonzero((from_start > 0) & (to_end > 0))
        new = new[np.lexsort([from_start[new], after[new]])]
        marked = replace(
            rings,
            x=np.insert(rings.x, after[new] + 1, x[new]),
            y=np.insert(rings.y, after[new] + 1, y[new]),
            ring_offsets=rings.ring_offsets + np.searchsorted(after[new], rings.ring_offsets),
        )
        return marked, np.insert(is_junction, after[new] + 1, True)


def _slots(keys: np.ndarray) -> np.ndarray:
    """A place in the table for each short piece of a line, by Knuth's multiplicative hash."""
    pieces = (keys // SHORT_EDGE_PX).view(np.uint64)
    return ((pieces * GOLDEN_MULTIPLIER) >> np.uint64(64 - SLOT_BITS)).view(np.int64)


def _on_edges(
    junctions: np.ndarray, line: np.ndarray, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each junction on an edge, ends included: the edge's index, and the place on its line."""
    low = point_keys(line, np.minimum(start, end))
    high = low + np.abs(end - start)
    # Most edges are short and far from any junction, which a look-up tells sooner than a search.
    is_near = np.zeros(2**SLOT_BITS, bool)
    is_near[_slots(np.concatenate([junctions, junctions - SHORT_EDGE_PX]))] = True
    edges = np.flatnonzero(is_near.take(_slots(low)) | (high - low > SHORT_EDGE_PX))
    first = np.searchsorted(junctions, low[edges])
    counts = np.searchsorted(junctions, high[edges], "right") - first
    owner, found = expand_ranges(first, counts)
    return edges[owner], junctions[found] & (2**PLACE_BITS - 1)


class SortedCorners(NamedTuple):
    """The sorted keys of some corners, with the rows as lines and with the columns as lines."""

    by_row: np.ndarray
    by_column: np.ndarray

    @classmethod
    def of(cls, rings: PolygonBatch) -> SortedCorners:
        """Of rings whose edges are level and upright in turn, at whole numbers from 0 up."""
        kinds = corner_kinds(rings)
        by_row = (point_keys(rings.y, rings.x) << KIND_BITS) | kinds
        by_column = (point_keys(rings.x, rings.y) << KIND_BITS) | TRANSPOSED_KINDS.take(kinds)
        by_row.sort()
        by_column.sort()
        return cls(by_row, by_column)


class JunctionFinder:
    """Is shown all corners of a map, and keeps them in a spool until it has seen the last."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._row_bands: dict[int, list[Ticket]] = {}
        self._column_bands: dict[int, list[Ticket]] = {}

    def add(self, corners: SortedCorners) -> None:
        """Note the corners of some whole rings."""
        self._store(corners.by_row, self._row_bands)
        self._store(corners.by_column, self._column_bands)

    def _store(self, corners: np.ndarray, bands: dict[int, list[Ticket]]) -> None:
        shift = PLACE_BITS + KIND_BITS + BAND_BITS
        numbers = np.arange(corners[0] >> shift, (corners[-1] >> shift) + 1)
        parts = np.split(corners, np.searchsorted(corners, numbers[1:] << shift))
        for number, part in zip(numbers.tolist(), parts):
            if len(part):
                bands.setdefault(number, []).append(self._spool.put(part))

    def finish(self) -> Junctions:
        """The junctions of all the rings."""
        nothing = np.zeros(0, np.int64)
        in_rows = np.concatenate([nothing, *self._search(self._row_bands)])
        in_columns = np.concatenate([nothing, *self._search(self._column_bands)])
        by_row = np.unique(np.concatenate([in_rows, _transposed(in_columns)]))
        return Junctions(by_row, np.sort(_transposed(by_row)))

    def _search(self, bands: dict[int, list[Ticket]]) -> Iterator[np.ndarray]:
        for tickets in bands.values():
            corners = np.concatenate([self._spool.get(ticket) for ticket in tickets])
            if len(tickets) > 1:
                corners.sort()
            yield _junctions_along_lines(corners)


def _junctions_along_lines(corners: np.ndarray) -> np.ndarray:
    """From the sorted keys of all corners on some lines. A junction may come more than once."""
    changes = corners[1:] ^ corners[:-1]
    shares_one_edge = (changes == RIGHT) | (changes == DOWN)
    # Along a line, each corner begins an edge or ends one. Count those that are open after it.
    begins = (corners.astype(np.int8) & RIGHT) // RIGHT
    open_edges = np.cumsum(2 * begins - 1, dtype=np.int32)
    # At one point, the corners that end an edge come first. An edge passes the point if it is open
    # after the last of those or, if there is none, before the first corner.
    is_last_to_end = np.append(changes >= RIGHT, True) & (begins == 0)
    is_first = np.append(True, changes > OPPOSITE) & (begins == 1)
    is_passed = (is_last_to_end | is_first) & (open_edges > begins)
    return np.concatenate([corners[1:][shares_one_edge], corners[is_passed]]) >> KIND_BITS
