"""Many polygons in a few flat arrays, so that numpy can work on all of them at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from rasterio.transform import Affine

from .outlines import Outlines
from .wkb import COORDINATE, COUNT, HEADER, POINT_BYTES


@dataclass(frozen=True)
class PolygonBatch:
    """`x` and `y` have the corners, ring after ring. A ring does not repeat its first corner.

    Ring n has the corners from `ring_offsets[n]` up to, but without, `ring_offsets[n + 1]`. In the
    same way `polygon_offsets` points into the rings; a polygon's first ring is its shell. `label`
    has a whole number for each polygon, such as its class.
    """

    x: np.ndarray
    y: np.ndarray
    ring_offsets: np.ndarray
    polygon_offsets: np.ndarray
    label: np.ndarray

    @classmethod
    def of_outlines(cls, outlines: Outlines, label: int) -> PolygonBatch:
        """A polygon for each part, in columns and rows."""
        corners = np.delete(outlines.corners, outlines.ring_offsets[1:] - 1, axis=0)
        ring_offsets = outlines.ring_offsets - np.arange(len(outlines.ring_offsets))
        labels = np.full(len(outlines.part_offsets) - 1, label)
        return cls(corners[:, 0], corners[:, 1], ring_offsets, outlines.part_offsets, labels)

    @classmethod
    def of_wkb(cls, multipolygons: Sequence[bytes], labels: Sequence[int]) -> PolygonBatch:
        """From flat little-endian multipolygons, each with its label. Empty ones are left out."""
        rings = []
        ring_counts = []
        part_counts = []
        for wkb in multipolygons:
            part_counts.append(HEADER.unpack_from(wkb)[2] if wkb else 0)
            offset = HEADER.size
            for _ in range(part_counts[-1]):
                ring_counts.append(HEADER.unpack_from(wkb, offset)[2])
                offset += HEADER.size
                for _ in range(ring_counts[-1]):
                    start = offset + COUNT.size
                    offset = start + POINT_BYTES * COUNT.unpack_from(wkb, offset)[0]
                    rings.append(wkb[start : offset - POINT_BYTES])
        points = np.frombuffer(b"".join(rings), COORDINATE)
        sizes = np.array([len(ring) for ring in rings], int) // POINT_BYTES
        label = np.repeat(np.array(labels, int), part_counts)
        batch = cls(points[0::2], points[1::2], offsets_of(sizes), offsets_of(ring_counts), label)
        return batch._without_empty_rings()

    @classmethod
    def concatenate(cls, batches: Sequence[PolygonBatch]) -> PolygonBatch:
        """The polygons of one batch or more, in their order."""
        if len(batches) == 1:
            return batches[0]
        return cls(
            np.concatenate([batch.x for batch in batches]),
            np.concatenate([batch.y for batch in batches]),
            offsets_of(np.concatenate([batch.ring_sizes for batch in batches])),
            offsets_of(np.concatenate([np.diff(batch.polygon_offsets) for batch in batches])),
            np.concatenate([batch.label for batch in batches]),
        )

    def __len__(self) -> int:
        return len(self.label)

    @property
    def ring_sizes(self) -> np.ndarray:
        """Each ring's number of corners."""
        return np.diff(self.ring_offsets)

    @property
    def first_corners(self) -> np.ndarray:
        """The index of each polygon's first corner."""
        return self.ring_offsets[self.polygon_offsets[:-1]]

    def transformed(self, transform: Affine) -> PolygonBatch:
        """The same polygons in other coordinates, as float64."""
        x = self.x * transform.a
        y = self.y * transform.e
        if transform.b or transform.d:
            x += self.y * transform.b
            y += self.x * transform.d
        x += transform.c
        y += transform.f
        return replace(self, x=x, y=y)

    def following(self, values: np.ndarray) -> np.ndarray:
        """Given a value for each corner, that of the next corner of its ring."""
        shifted = np.roll(values, -1)
        shifted[self.ring_offsets[1:] - 1] = values[self.ring_offsets[:-1]]
        return shifted

    def preceding(self, values: np.ndarray) -> np.ndarray:
        """Given a value for each corner, that of the corner before it in its ring."""
        shifted = np.roll(values, 1)
        shifted[self.ring_offsets[:-1]] = values[self.ring_offsets[1:] - 1]
        return shifted

    def neighbours(self, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For the indexes of a few corners, those of the corner before each and of the next."""
        ring = np.searchsorted(self.ring_offsets, corners, "right") - 1
        first = self.ring_offsets[ring]
        last = self.ring_offsets[ring + 1] - 1
        before = np.where(corners == first, last, corners - 1)
        return before, np.where(corners == last, first, corners + 1)

    def polygon_of(self, corners: np.ndarray) -> np.ndarray:
        """For the indexes of a few corners, that of each one's polygon."""
        return np.searchsorted(self.first_corners, corners, "right") - 1

    def select(self, chosen: np.ndarray) -> PolygonBatch:
        """The polygons of a mask."""
        if chosen.all():
            return self
        ring_counts = np.diff(self.polygon_offsets)
        rings = np.flatnonzero(np.repeat(chosen, ring_counts))
        return self._with_rings(rings, ring_counts[chosen], self.label[chosen])

    def _with_rings(
        self, rings: np.ndarray, ring_counts: np.ndarray, label: np.ndarray
    ) -> PolygonBatch:
        sizes = self.ring_sizes[rings]
        corners = expand_stretches(self.ring_offsets[rings], sizes)
        return PolygonBatch(
            self.x[corners], self.y[corners], offsets_of(sizes), offsets_of(ring_counts), label
        )

    def _without_empty_rings(self) -> PolygonBatch:
        ring_counts = np.diff(self.polygon_offsets)
        rings = np.flatnonzero(self.ring_sizes)
        if ring_counts.all() and len(rings) == len(self.ring_sizes):
            return self
        polygon_of_ring = np.repeat(np.arange(len(self)), ring_counts)
        polygons, ring_counts = np.unique(polygon_of_ring[rings], return_counts=True)
        return self._with_rings(rings, ring_counts, self.label[polygons])


def offsets_of(sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each of some stretches begins, and where the last one ends.

    >>> offsets_of([3, 0, 2]).tolist()
    [0, 3, 3, 5]
    """
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(np.asarray(sizes, np.int64), out=offsets[1:])
    return offsets


def expand_stretches(first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """So many whole numbers from each first one on. It is `expand_ranges` without the owners.

    >>> expand_stretches(np.array([10, 70]), np.array([2, 3])).tolist()
    [10, 11, 70, 71, 72]
    """
    offsets = offsets_of(counts)
    numbers = np.repeat(first - offsets[:-1], counts)
    numbers += np.arange(offsets[-1])
    return numbers
