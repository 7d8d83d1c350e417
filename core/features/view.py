"""A photo at another pixel size, which is read in tiles as the photo itself is."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from scipy import sparse

from ..base.windows import Window
from ..raster.orthophoto import ALIGNMENT, Orthophoto, Tile

CUBIC_SHARPNESS = -0.5  # Keys's own choice, and that of most image programs
LEAST_COVER = 0.25  # a pixel of the view is valid if the photo's valid pixels weigh this much
FULL_COVER = 0.9999
# The view is computed in blocks of a fixed grid, and the latest are kept for neighbouring tiles.
BLOCK_PHOTO_PIXELS = 768
LARGEST_BLOCK = 256
KEPT_BYTES = 96 << 20
KEPT_VIEWS = 2


class PhotoView:
    """`photo`, resampled so that one pixel is `step` of the photo's wide.

    Both have their top left corner in the same place. Any thread may read.
    """

    def __init__(self, photo: Orthophoto, step: float) -> None:
        self.photo = photo
        self.step = step
        rows, columns = photo.grid.shape
        self.shape = (math.ceil(rows / step - 1e-6), math.ceil(columns / step - 1e-6))
        self._side = int(np.clip(BLOCK_PHOTO_PIXELS / step, 8, LARGEST_BLOCK))
        block_bytes = self._side**2 * (4 * photo.bands.count + 1)
        self._block = lru_cache(KEPT_BYTES // block_bytes)(partial(_resample, photo, step))

    def read(self, core: Window, margin: int = 0) -> Tile:
        """As `Orthophoto.read`, in the view's pixels. Its bands are float32 with white at 1."""
        window = core.grown(margin).aligned(ALIGNMENT) if margin else core
        rows = _mirrored(window.top, window.bottom, self.shape[0])
        columns = _mirrored(window.left, window.right, self.shape[1])
        inside = Window(rows.min(), columns.min(), rows.max() + 1, columns.max() + 1)
        bands, valid = self._read_inside(Window(*map(int, inside)))
        if inside != window:
            bands = bands.take(rows - inside.top, 1).take(columns - inside.left, 2)
            valid = valid.take(rows - inside.top, 0).take(columns - inside.left, 1)
        return Tile(bands, valid, 1.0, core.within(window), (window.top, window.left))

    def _read_inside(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        if self.step == 1:
            tile = self.photo.read(window)
            return tile.scaled(), tile.valid
        bands = np.empty((self.photo.bands.count, *window.shape), np.float32)
        valid = np.empty(window.shape, bool)
        around = window.aligned(self._side)
        for top in range(around.top, around.bottom, self._side):
            for left in range(around.left, around.right, self._side):
                block = Window(top, left, top + self._side, left + self._side).clipped(self.shape)
                shared = overlap(block, window)
                block_bands, block_valid = self._block(block)
                bands[(..., *shared.within(window))] = block_bands[(..., *shared.within(block))]
                valid[shared.within(window)] = block_valid[shared.within(block)]
        return bands, valid


Views = Callable[[float], PhotoView]
"""Gives one photo's view with a step."""


def kept_views(photo: Orthophoto) -> Views:
    """Views of which the latest are given again, so that their blocks are resampled only once."""
    return lru_cache(KEPT_VIEWS)(partial(PhotoView, photo))


def overlap(first: Window, second: Window) -> Window:
    """What two windows share. If they do not meet, a side of it is 0 or less."""
    return Window(
        max(first.top, second.top),
        max(first.left, second.left),
        min(first.bottom, second.bottom),
        min(first.right, second.right),
    )


def core_window(tile: Tile) -> Window:
    """Where a tile's core lies in its image."""
    top, left = tile.origin
    rows, columns = tile.core
    return Window(top + rows.start, left + columns.start, top + rows.stop, left + columns.stop)


def centres(start: int, stop: int, step: float) -> np.ndarray:
    """Where the centres of some pixels lie on an axis whose pixels are `step` times as wide.

    Whole numbers are the centres of those.

    >>> centres(0, 4, 2).tolist()
    [-0.25, 0.25, 0.75, 1.25]
    """
    return (np.arange(start, stop) + 0.5) / step - 0.5


def interpolate(planes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Float32 planes x rows x columns: bilinear values at rising, fractional rows and columns.

    Beyond the first and the last, values stay as they are there.
    """
    rows = np.clip(rows, 0, planes.shape[1] - 1)
    columns = np.clip(columns, 0, planes.shape[2] - 1)
    top = int(rows[0])
    left = int(columns[0])
    values = planes[:, top : int(rows[-1]) + 2, left : int(columns[-1]) + 2].astype(np.float32)
    for axis, places in ((2, columns - left), (1, rows - top)):
        before = places.astype(int)
        weight = (places - before).astype(np.float32)
        first = values.take(before, axis)
        values = values.take(before + 1, axis, mode="clip")
        values -= first
        values *= weight if axis == 2 else weight[:, None]
        values += first
    return values


def cubic_kernel(distance: np.ndarray, sharpness: float = CUBIC_SHARPNESS) -> np.ndarray:
    """The weights of cubic convolution (Keys, 1981), for distances in pixels."""
    near = ((sharpness + 2) * distance - sharpness - 3) * distance**2 + 1
    far = sharpness * (distance - 1) * (distance - 2) ** 2
    return np.where(distance <= 1, near, far) * (distance < 2)


def _mirrored(start: int, stop: int, length: int) -> np.ndarray:
    """Indexes along an axis, folded back where they leave it."""
    folded = np.arange(start, stop) % (2 * length)
    return np.minimum(folded, 2 * length - 1 - folded)


def _resample(photo: Orthophoto, step: float, block: Window) -> tuple[np.ndarray, np.ndarray]:
    """The bands of a block of the view, from the photo's valid pixels alone, and its valid ones."""
    down, top = _cubic_matrix(block.top, block.bottom, step, photo.grid.shape[0])
    across, left = _cubic_matrix(block.left, block.right, step, photo.grid.shape[1])
    tile = photo.read(Window(top, left, top + down.shape[1], left + across.shape[1]))

    def resampled(plane: np.ndarray) -> np.ndarray:
        return (across @ (down @ plane).T).T

    bands = np.array([resampled(band) for band in tile.scaled()])
    if tile.valid.all():
        return bands, np.ones(block.shape, bool)
    cover = resampled(tile.valid.astype(np.float32))
    valid = cover >= LEAST_COVER
    np.divide(bands, cover, out=bands, where=valid & (np.abs(cover - 1) > 1 - FULL_COVER))
    return bands, valid


def _cubic_matrix(start: int, stop: int, step: float, length: int) -> tuple[sparse.csr_matrix, int]:
    """The weights of the photo's pixels in some of the view's, and the first of the photo's.

    When the view is the coarser, the kernel is widened, so that it averages.
    """
    width = max(step, 1)
    places = centres(start, stop, 1 / step)[:, None]
    reach = math.ceil(2 * width)
    sources = np.floor(places).astype(int) + np.arange(1 - reach, reach + 1)
    weights = cubic_kernel(np.abs(sources - places) / width)
    weights /= weights.sum(1, keepdims=True)
    sources = np.clip(sources, 0, length - 1)
    first = int(sources.min())
    row_starts = np.arange(len(places) + 1) * 2 * reach
    entries = (weights.astype(np.float32).ravel(), (sources - first).ravel(), row_starts)
    return sparse.csr_matrix(entries, (len(places), int(sources.max()) + 1 - first)), first
