"""Rings cut at their junctions into borders, and put together again."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..polygons import PolygonBatch, offsets_of
from .junctions import Junctions, point_keys

OWNER_BITS = 64


@dataclass(frozen=True)
class Borders:
    """Lines of corners from junction to junction. One that several rings share is here once.

    Border n has the corners from `offsets[n]` up to, but without, `offsets[n + 1]`. `owners` has,
    for each, a bit for the label of every polygon that it bounds.
    """

    x: np.ndarray
    y: np.ndarray
    offsets: np.ndarray
    owners: np.ndarray


@dataclass(frozen=True)
class CutRings:
    """Rings as chains of `borders`. Each link is a `border`'s index, and may run `backwards`."""

    rings: PolygonBatch
    borders: Borders
    border: np.ndarray
    backwards: np.ndarray
    link_offsets: np.ndarray

    @classmethod
    def of(cls, rings: PolygonBatch, junctions: Junctions) -> CutRings:
        """A border comes out the same, and in the same direction, from whichever ring it is cut."""
        rings, is_cut = junctions.mark(rings)
        _cut_uncut_rings(rings, is_cut)
        start = np.flatnonzero(is_cut)
        link_offsets = np.searchsorted(start, rings.ring_offsets)
        ring = np.repeat(np.arange(len(link_offsets) - 1), np.diff(link_offsets))
        base = rings.ring_offsets[ring]
        size = rings.ring_sizes[ring]
        # A ring's last link runs on past its last corner, and around to its first cut.
        end = np.roll(start, -1)
        end[link_offsets[1:] - 1] = start[link_offsets[:-1]] + rings.ring_sizes

        def edge_keys(corner: np.ndarray, towards: np.ndarray) -> np.ndarray:
            """A point and one of four directions, which only one border can begin with."""
            corner = base + (corner - base) % size
            towards = base + (towards - base) % size
            across = np.sign(rings.x[towards] - rings.x[corner])
            down = np.sign(rings.y[towards] - rings.y[corner])
            direction = np.where(across, across + 1, down + 2)
            return 4 * point_keys(rings.y[corner], rings.x[corner]) + direction

        from_start = edge_keys(start, start + 1)
        from_end = edge_keys(end, end - 1)
        backwards = from_end < from_start
        keys = np.minimum(from_start, from_end)
        _, link, border = np.unique(keys, return_index=True, return_inverse=True)

        counts = (end - start + 1)[link]
        corners = _walk(np.where(backwards, end, start)[link], backwards[link], counts)
        is_past_end = corners >= np.repeat((base + size)[link], counts)
        corners -= is_past_end * np.repeat(size[link], counts)
        ring_labels = np.repeat(rings.label, np.diff(rings.polygon_offsets))
        owners = np.zeros(len(link), np.int64)
        np.bitwise_or.at(owners, border, np.int64(1) << (ring_labels[ring] % OWNER_BITS))
        borders = Borders(rings.x[corners], rings.y[corners], offsets_of(counts), owners)
        return cls(rings, borders, border, backwards, link_offsets)

    def joined(self, borders: Borders) -> PolygonBatch:
        """The polygons again, from other lines that stand for the borders."""
        first = borders.offsets[self.border]
        last = borders.offsets[self.border + 1] - 1
        counts = last - first  # each link leaves its last corner to the next
        corners = _walk(np.where(self.backwards, last, first), self.backwards, counts)
        return replace(
            self.rings,
            x=borders.x[corners],
            y=borders.y[corners],
            ring_offsets=offsets_of(counts)[self.link_offsets],
        )


def _cut_uncut_rings(rings: PolygonBatch, is_cut: np.ndarray) -> None:
    """Cut a ring without junctions at its top left corner, like any ring that runs with it."""
    firsts = rings.ring_offsets[:-1]
    keys = point_keys(rings.y, rings.x)
    is_uncut = ~np.logical_or.reduceat(is_cut, firsts)
    wanted = np.where(is_uncut, np.minimum.reduceat(keys, firsts), -1)
    is_cut |= keys == np.repeat(wanted, rings.ring_sizes)


def _walk(first: np.ndarray, backwards: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Stretches of so many indexes, each from its first one up or down.

    >>> _walk(np.array([5, 9]), np.array([False, True]), np.array([2, 3])).tolist()
    [5, 6, 9, 8, 7]
    """
    direction = np.where(backwards, -1, 1)
    last = first + direction * (counts - 1)
    steps = np.repeat(direction, counts)
    steps[offsets_of(counts)[:-1]] = first - np.append(0, last[:-1])
    return np.cumsum(steps, out=steps)
