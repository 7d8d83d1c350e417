"""Any window of a photo at any size, quickly enough to answer a click."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..base.filters import block_sums
from ..base.job import Job
from ..base.windows import Window, window_around
from ..raster.orthophoto import Orthophoto
from ..raster.sampling import pixel_window, shift_window

KEPT_PIXELS = 8_000_000  # in the reduced copy of the whole photo, at four bytes each
LEAST_REDUCTION = 4
BLOCK_PX = 512  # the reduced copy is filled in squares of so many pixels of the photo
QUICK_PIXELS = 2_000_000  # a window of this size is decoded in a few hundredths of a second
SAMPLES_ACROSS = 3  # so many pixels of the reduced copy, each way, give a mean that is good enough
FEWEST_PIXELS = 96 * 96  # a window is never taken from the reduced copy if it has fewer there


@dataclass(frozen=True)
class Raster:
    """Values (... x rows x columns) that are spread evenly over a window of the photo."""

    values: np.ndarray
    window: Window

    def resample(self, window: Window, shape: tuple[int, int]) -> np.ndarray:
        """The values for another window and shape, as float32. Beyond its own window they are 0.

        Reducing takes the mean over each new pixel's area, and enlarging is bilinear.

        >>> row = Raster(np.array([[0, 2, 4, 8]]), Window(0, 0, 1, 4))
        >>> row.resample(row.window, (1, 2))
        array([[1., 6.]], dtype=float32)
        """
        *layers, rows, columns = self.values.shape
        own = self.window
        down = _overlaps((own.top, own.bottom), rows, (window.top, window.bottom), shape[0])
        across = _overlaps((own.left, own.right), columns, (window.left, window.right), shape[1])
        planes = self.values.reshape(-1, rows, columns)
        resampled = [(across @ (down @ plane.astype(np.float32)).T).T for plane in planes]
        return np.array(resampled).reshape(*layers, *shape)

    def extent(self, mask: np.ndarray) -> Window:
        """The window of the photo that holds some of this raster's pixels, at least one."""
        box = window_around(np.flatnonzero(mask.any(1)), np.flatnonzero(mask.any(0)))
        first = np.multiply(box[:2], self.window.shape) // mask.shape
        last = np.ceil(np.multiply(box[2:], self.window.shape) / mask.shape).astype(int)
        return shift_window(Window(*first.tolist(), *last.tolist()), *self.window[:2])


class Pictures:
    """Reads a photo, and keeps a reduced copy of the parts that were wanted from afar.

    Threads may share it: at worst, two of them fill the same square with the same values.
    """

    def __init__(self, photo: Orthophoto) -> None:
        self.photo = photo
        self._reduction = LEAST_REDUCTION
        while math.prod(photo.grid.shape) > KEPT_PIXELS * self._reduction**2:
            self._reduction *= 2
        self._blocks: dict[Window, np.ndarray] = {}

    def read(self, window: Window, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """RGB x rows x columns from 0 to 1, and the mask of what is imaged. The rest is black."""
        pixels = math.prod(window.shape)
        kept_pixels = pixels / self._reduction**2
        is_too_slow = pixels > QUICK_PIXELS and kept_pixels >= FEWEST_PIXELS
        if kept_pixels >= math.prod(shape) or is_too_slow:
            layers = self._read_reduced(window, shape).resample(window, shape) / np.float32(255)
        else:
            tile = self.photo.read(window)
            layers = Raster(np.vstack([tile.rgb(), tile.valid[None]]), window).resample(
                window, shape
            )
        imaged_share = layers[3]
        valid = imaged_share >= 0.5
        return layers[:3] * (valid / np.maximum(imaged_share, np.float32(0.5))), valid

    def prepare(self, window: Window, job: Job) -> None:
        """Fill the reduced copy for a window."""
        for _ in job.map(self._read_block, [block for row in _blocks_of(window) for block in row]):
            pass

    def _read_reduced(self, window: Window, shape: tuple[int, int]) -> Raster:
        """The reduced copy around a window, thinned out if it is far finer than a shape needs."""
        spare = min(np.divide(window.shape, shape)) / self._reduction / SAMPLES_ACROSS
        step = min(2 ** int(math.log2(max(spare, 1))), BLOCK_PX // self._reduction)
        kept = np.s_[:, step // 2 :: step, step // 2 :: step]
        blocks = [[self._read_block(block)[kept] for block in row] for row in _blocks_of(window)]
        return Raster(np.block(blocks), window.aligned(BLOCK_PX))

    def _read_block(self, block: Window) -> np.ndarray:
        """Four layers of bytes: red, green and blue, which are 0 in gaps, and the imaged share."""
        if block not in self._blocks:
            tile = self.photo.read(block)
            sums = [block_sums(plane, self._reduction) for plane in (*tile.rgb(), tile.valid)]
            means = np.array(sums) * np.float32(255 / self._reduction**2)
            self._blocks[block] = np.rint(means).astype(np.uint8)
        return self._blocks[block]


def shown_pixel(photo: Orthophoto, x: float, y: float) -> tuple[int, int] | None:
    """The row and column at a point of the map. None if that is off the photo, or on nodata."""
    column, row = photo.grid.to_pixels(np.array([x, y]))
    rows, columns = photo.grid.shape
    if not (0 <= row < rows and 0 <= column < columns):
        return None
    pixel = (int(row), int(column))
    return pixel if photo.read(pixel_window(*pixel)).valid.all() else None


def fitting_shape(window: Window, most_pixels: int) -> tuple[int, int]:
    """A window's own shape, or the same proportions with about `most_pixels` if it has more."""
    rows, columns = window.shape
    scale = min(1, math.sqrt(most_pixels / (rows * columns)))
    return math.ceil(rows * scale), math.ceil(columns * scale)


def _blocks_of(window: Window) -> list[list[Window]]:
    """The squares that a window touches, row by row."""
    whole = window.aligned(BLOCK_PX)
    lefts = range(whole.left, whole.right, BLOCK_PX)
    return [
        [Window(top, left, top + BLOCK_PX, left + BLOCK_PX) for left in lefts]
        for top in range(whole.top, whole.bottom, BLOCK_PX)
    ]


def _overlaps(
    span: tuple[int, int], count: int, new_span: tuple[int, int], new_count: int
) -> sparse.csr_matrix:
    """New x old pixels along one axis: the share that each old pixel has in each new one."""
    pixel = (span[1] - span[0]) / count
    new_pixel = (new_span[1] - new_span[0]) / new_count
    centres = (new_span[0] - span[0] + (np.arange(new_count)[:, None] + 0.5) * new_pixel) / pixel
    half = max(new_pixel / pixel, 1) / 2
    old = np.floor(centres - half).astype(int) + np.arange(math.ceil(2 * half) + 1)
    overlap = np.minimum(old + 1, centres + half) - np.maximum(old, centres - half)
    shares = np.maximum(overlap, 0) / (2 * half) * ((centres >= 0) & (centres <= count))
    offsets = np.arange(new_count + 1) * old.shape[1]
    entries = (shares.astype(np.float32).ravel(), old.clip(0, count - 1).ravel(), offsets)
    return sparse.csr_matrix(entries, (new_count, count))
