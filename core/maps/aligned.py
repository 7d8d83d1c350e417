"""One class map read on the grid of another."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from rasterio.crs import CRS
from rasterio.transform import Affine

from ..base.errors import UnusableInput
from ..base.grid import Grid, compose
from ..base.messages import tr, translatable
from ..base.warp import Warp
from ..base.windows import Window
from ..raster.resampling import resample_codes
from .scale import units_disagree

MOST_FINER = 8  # times; a tile of the target needs the square of this in tiles of the source


def pixel_transform(grid: Grid, name: str, other: Grid, other_name: str) -> Affine:
    """From the pixels of `grid` to those of `other`, provided that both show the same wall."""
    to_other = compose(~other.transform, grid.transform)
    mismatch = _find_mismatch(grid, other, to_other)
    if mismatch:
        raise UnusableInput(tr(mismatch, name=name, other=other_name))
    return to_other


def _find_mismatch(grid: Grid, other: Grid, to_other: Affine) -> str | None:
    """Why two grids cannot show the same wall, as a sentence that is yet to be translated."""
    systems = [CRS.from_wkt(each.crs) for each in (grid, other) if each.crs]
    on_earth = [crs for crs in systems if crs.is_projected or crs.is_geographic]
    if len(on_earth) == 2 and on_earth[0] != on_earth[1]:
        return translatable(
            "“{name}” and “{other}” have different CRSs: make both from photos in the same one."
        )
    if units_disagree(grid.unit_m, other.unit_m):
        return translatable(
            "“{name}” and “{other}” have different map units: "
            "make both from photos in the same coordinates."
        )
    both_placed = grid.georeferenced and other.georeferenced
    both_plain = not grid.georeferenced and not other.georeferenced
    if not (both_placed or (both_plain and grid.shape == other.shape)):
        return translatable(
            "“{name}” and “{other}” cannot be laid over each other: "
            "give both photos the same wall coordinates first."
        )
    corners = Grid(grid.shape, to_other).corners()
    if (corners.max(0) <= 0).any() or (corners.min(0) >= other.shape[::-1]).any():
        return translatable(
            "“{name}” and “{other}” do not overlap: "
            "they show different walls, or are in different coordinates."
        )
    return None


class CodeMap(Protocol):
    """A class map, or anything else that has one class on each pixel."""

    @property
    def name(self) -> str:
        """What messages call it."""

    @property
    def grid(self) -> Grid:
        """Where its pixels lie."""

    def read(self, window: Window) -> np.ndarray:
        """The window's rows x columns as uint8."""


@dataclass(frozen=True)
class AlignedMap:
    """Each pixel takes the code under its centre; outside the source, that is "not surveyed"."""

    source: CodeMap
    to_source: Warp

    @classmethod
    def to(cls, target: CodeMap, source: CodeMap) -> AlignedMap:
        """`source`, to be read on the grid of `target`."""
        to_source = pixel_transform(target.grid, target.name, source.grid, source.name)
        if abs(to_source.determinant) > MOST_FINER**2:
            raise UnusableInput(
                tr(
                    "The pixels of “{name}” are over {factor} times finer than those of “{other}”.",
                    name=source.name,
                    factor=MOST_FINER,
                    other=target.name,
                )
            )
        return cls(source, Warp(np.reshape(to_source, (3, 3))))

    def read(self, window: Window) -> np.ndarray:
        """The source's codes for a window of the target, as rows x columns of uint8."""
        return resample_codes(self.source.read, self.source.grid.shape, self.to_source, window)
