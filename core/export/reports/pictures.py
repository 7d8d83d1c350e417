"""Pictures as plain data, which a web page and a PDF both can draw.

Lengths are millimetres on paper, from the picture's top left corner, with y downwards. Pens and
fills are those of the plate, so that the two documents look alike.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Union

import numpy as np
from rasterio.transform import Affine

from ..plate.items import Fill, Pen

STEPS_PER_MM = 50  # points are rounded to this, which is as fine as a printer of 1200 dpi
HALO_MM = 0.3  # the white around a label, by which it can be read on a photo


@dataclass(frozen=True)
class Paths:
    """Many lines or rings. Number n has the `points` from `offsets[n]` up to `offsets[n + 1]`."""

    points: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, lines: Sequence[np.ndarray]) -> Paths:
        """From arrays of n x 2."""
        offsets = np.cumsum([0, *map(len, lines)])
        return cls(np.concatenate([np.zeros((0, 2)), *lines]), offsets)

    @classmethod
    def box(cls, left: float, top: float, width: float, height: float) -> Paths:
        """One rectangle."""
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
        return cls.of([corners * (width, height) + (left, top)])

    def in_steps(self) -> Iterator[list[list[int]]]:
        """Each one's points as whole steps, without those that repeat the one before.

        >>> list(Paths.of([np.array([(0, 0), (0.001, 0), (1, 2)])]).in_steps())
        [[[0, 0], [50, 100]]]
        """
        steps = np.round(self.points * STEPS_PER_MM).astype(np.int64)
        is_kept = np.ones(len(steps), bool)
        is_kept[1:] = np.diff(steps, axis=0).any(1)
        is_kept[self.offsets[:-1]] = True
        offsets = np.append(0, np.cumsum(is_kept))[self.offsets].tolist()
        kept = steps[is_kept].tolist()
        for first, end in zip(offsets, offsets[1:]):
            if end - first > 1:
                yield kept[first:end]


@dataclass(frozen=True)
class Photo:
    """RGB x rows x columns of uint8, placed by `transform` and cut to the ring `frame`."""

    rgb: np.ndarray
    transform: Affine
    frame: Paths


@dataclass(frozen=True)
class Region:
    """What lies in an odd number of rings. The outline of its `fill` gets no casing."""

    rings: Paths
    fill: Fill

    def hatching(self) -> Stroke | None:
        """Lines that more than cover the region, to be cut to it. None if it has no hatch."""
        hatch = self.fill.hatch
        if hatch is None or self.fill.hatch_pen is None or not len(self.rings.points):
            return None
        low = self.rings.points.min(0)
        high = self.rings.points.max(0)
        centre = (low + high) / 2
        reach = np.hypot(*(high - low)) / 2
        spacing = hatch.spacing_mm
        distances = spacing * np.arange(-(reach // spacing), reach // spacing + 1)
        lines = []
        for angle in np.radians(hatch.angles):
            along = np.array([np.cos(angle), -np.sin(angle)])
            across = np.array([np.sin(angle), np.cos(angle)])
            for distance in distances:
                middle = centre + distance * across
                lines.append(np.array([middle - reach * along, middle + reach * along]))
        return Stroke(Paths.of(lines), self.fill.hatch_pen)


@dataclass(frozen=True)
class Stroke:
    """Lines, which are cut to the rings `within` if those are given."""

    lines: Paths
    pen: Pen
    within: Paths | None = None

    def pens(self) -> list[Pen]:
        """That of any casing, and then its own."""
        casing = Pen("#ffffff", self.pen.width_mm + 2 * self.pen.casing_mm)
        return [casing, self.pen] if self.pen.casing_mm else [self.pen]


@dataclass(frozen=True)
class Label:
    """Black text in a white halo. It stands on the baseline `y`, from `x` on or centred there."""

    text: str
    x: float
    y: float
    size_mm: float = 2.6
    centred: bool = False


Mark = Union[Photo, Region, Stroke, Label]


@dataclass(frozen=True)
class Picture:
    """Marks, of which each lies over those before it."""

    width_mm: float
    height_mm: float
    marks: Sequence[Mark]
