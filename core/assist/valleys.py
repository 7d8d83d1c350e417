"""How much each pixel of a photo looks like the middle of a dark line."""

from __future__ import annotations

import numpy as np

from ..base.filters import enlarge, fill_gaps, halve, luminance, smooth
from ..base.windows import Window
from ..raster.orthophoto import Orthophoto

BLOCK_PX = 256
LEVELS = 4  # the photo, and so many less one halvings of it: for lines up to 40 pixels wide
MARGIN_PX = 32
BLACK_LEVEL = np.float32(0.1)  # keeps the logarithm from stretching the noise of deep shadows
FLANKS = ((0, 3), (2, 2), (3, 0), (2, -2))  # rows and columns from a line's middle to its side
FLANK_PX = 3
LEVEL_WEIGHT = 0.7  # each halving counts this much less, so that a broad shadow loses to a crack


class Valleys:
    """A photo's valley depths, worked out square by square as they are needed, and then kept."""

    def __init__(self, photo: Orthophoto) -> None:
        self.photo = photo
        self._blocks: dict[tuple[int, int], np.ndarray] = {}

    def block(self, top: int, left: int) -> np.ndarray:
        """The depths of the square that begins at these multiples of `BLOCK_PX`."""
        if (top, left) not in self._blocks:
            tile = self.photo.read(Window(top, left, top + BLOCK_PX, left + BLOCK_PX), MARGIN_PX)
            grey = fill_gaps(luminance(tile.rgb()), tile.valid)
            self._blocks[top, left] = (valley_depths(grey) * tile.valid)[tile.core]
        return self._blocks[top, left]

    def read(self, window: Window) -> np.ndarray:
        """The depths in a window of the photo."""
        whole = window.aligned(BLOCK_PX)
        tops = range(whole.top, whole.bottom, BLOCK_PX)
        lefts = range(whole.left, whole.right, BLOCK_PX)
        blocks = [[self.block(top, left) for left in lefts] for top in tops]
        return np.block(blocks)[window.within(whole)]


def valley_depths(grey: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than both its flanks, as a logarithm, summed over all scales.

    Taking the darker flank leaves out mere edges. The sum peaks in the middle of a wide line.
    `grey` is from 0 to 1, and its sides are multiples of 2 ** `LEVELS`.
    """
    pyramid = [np.log(grey + BLACK_LEVEL)]
    for _ in range(LEVELS - 1):
        pyramid.append(halve(pyramid[-1]))
    depths = _depths_at_one_scale(pyramid.pop())
    for level in reversed(pyramid):
        rows, columns = level.shape
        rounded = smooth(depths) * np.float32(LEVEL_WEIGHT)
        coarser = enlarge(rounded, 2, slice(0, rows), slice(0, columns))
        depths = coarser + _depths_at_one_scale(level)
    return depths


def _depths_at_one_scale(brightness: np.ndarray) -> np.ndarray:
    middle = smooth(brightness)
    padded = np.pad(middle, FLANK_PX, "edge")
    rows, columns = middle.shape

    def shifted(down: int, right: int) -> np.ndarray:
        return padded[FLANK_PX + down :, FLANK_PX + right :][:rows, :columns]

    flank = middle
    for down, right in FLANKS:
        flank = np.maximum(flank, np.minimum(shifted(down, right), shifted(-down, -right)))
    return flank - middle
