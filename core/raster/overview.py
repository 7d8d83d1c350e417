"""A small copy of a photo, for estimates over all of it and for pictures in reports."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from rasterio.transform import Affine

from ..base.errors import UnusableInput
from ..base.filters import block_sums
from ..base.grid import Grid, compose
from ..base.job import Job
from ..base.windows import Window, join_tile_rows
from .orthophoto import Orthophoto, Tile
from .sampling import shift_window


class Viewable(Protocol):
    """An orthophoto, or anything else that can be shown as one."""

    @property
    def grid(self) -> Grid:
        """Where its pixels lie."""

    @property
    def white(self) -> float:
        """The value of white."""

    def read(self, core: Window) -> Tile:
        """A window of it."""

    def empty(self) -> UnusableInput:
        """The error for a window that shows nothing."""


@dataclass(frozen=True)
class Overview:
    """The mean colour of the imaged pixels in each square of `factor` x `factor` pixels.

    `rgb` is 3 x rows x columns, from 0 to 1. `valid` marks the squares with an imaged pixel.
    `origin` is the photo's row and column at which the first square begins.
    """

    rgb: np.ndarray
    valid: np.ndarray
    factor: int
    grid: Grid
    origin: tuple[int, int] = (0, 0)

    @classmethod
    def of(cls, photo: Orthophoto, most_pixels: int, job: Job) -> Overview:
        """The whole photo, halved until it has no more than `most_pixels`."""
        return cls._of_window(photo, photo.read, Window(0, 0, *photo.grid.shape), most_pixels, job)

    @classmethod
    def of_surface(cls, photo: Orthophoto, most_pixels: int, job: Job) -> Overview:
        """The overview that the photo would have if it were cropped to the surface to survey."""
        return cls._of_window(photo, photo.read_surveyed, photo.surveyed_window, most_pixels, job)

    @classmethod
    def of_window(cls, photo: Viewable, window: Window, most_pixels: int, job: Job) -> Overview:
        """The overview of a window that lies within the photo."""
        return cls._of_window(photo, photo.read, window, most_pixels, job)

    @classmethod
    def _of_window(
        cls,
        photo: Viewable,
        read: Callable[[Window], Tile],
        box: Window,
        most_pixels: int,
        job: Job,
    ) -> Overview:
        def average(window: Window, side: int) -> np.ndarray:
            return average_squares(read(shift_window(window, box.top, box.left)), side)

        small, factor = reduce_image(box.shape, most_pixels, average, job)
        valid = small[3] > 0
        if not valid.any():
            raise photo.empty()
        rgb = np.clip(small[:3] / np.float32(photo.white), 0, 1)
        transform = compose(photo.grid.transform, Affine.translation(box.left, box.top))
        grid = replace(photo.grid, shape=box.shape, transform=transform)
        return cls(rgb, valid, factor, grid.reduced(factor), (box.top, box.left))

    def picture(self) -> np.ndarray:
        """8-bit RGB on white, as 3 x rows x columns."""
        return np.where(self.valid, self.rgb * 255 + 0.5, 255).astype(np.uint8)


def reduce_image(
    shape: tuple[int, int], most_pixels: int, reduce: Callable[[Window, int], np.ndarray], job: Job
) -> tuple[np.ndarray, int]:
    """An image halved until it has no more than `most_pixels`, and the factor of reduction.

    `reduce` gets a window of whole squares and the factor, and gives one value for each square.
    """
    rows, columns = shape
    factor = 1
    while rows * columns > most_pixels * factor**2:
        factor *= 2
    job = replace(job, tile_size=math.ceil(job.tile_size / factor) * factor)
    tiles = job.tiles(lambda window: reduce(window.aligned(factor), factor), shape)
    return np.concatenate(list(join_tile_rows(tiles, columns)), axis=-2), factor


def average_squares(tile: Tile, side: int) -> np.ndarray:
    """Four layers: each square's mean red, green and blue, and its number of imaged pixels."""
    if tile.valid.all():
        sums = block_sums(tile.colours, side)
        counts = np.full_like(sums[0], side**2)
    else:
        sums = block_sums(np.where(tile.valid, tile.colours, 0), side)
        counts = block_sums(tile.valid, side)
    means = np.broadcast_to(sums / np.maximum(counts, 1), (3, *counts.shape))
    return np.vstack([means, counts[None]])
