"""The layers of the U-Net, on float32 features of rows x columns x channels.

It sees every pixel of a wall, so these are built for speed. Nothing is unrolled, the work
is done in strips that stay in the processor's cache, and every matrix product is so small that
BLAS starts no threads.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..base.algebra import SINGLE_THREAD_WORK

# Winograd's F(4, 3), from Lavin and Gray, "Fast algorithms for convolutional neural networks"
# (2016). A filter of three rows gives four rows of results from six of input. Done directly, that
# takes twelve products of a row with a row of the filter; from these blends it takes six:
#     results = FROM_BLENDS @ ((KERNEL_BLENDS @ filter) * (INPUT_BLENDS @ input))
BAND_ROWS = 4
INPUT_BLENDS = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
KERNEL_BLENDS = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]])
KERNEL_BLENDS = KERNEL_BLENDS / 24
FROM_BLENDS = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32
)
BLENDS = len(INPUT_BLENDS)
SHARED_BLEND = 1  # goes into all four results alike, so the bias is added to it alone
ROW_PARTS = 4  # a row is blended in so many parts; every number of channels is a multiple of it
STRIP_VALUES = 80_000  # of one blend at a time
MOST_BLOCK_PIXELS = 64  # in one product


class Framed:
    """Features inside a frame of zeros, which stands for a convolution's padding.

    The frame is one pixel wide, and deeper below, so that the rows come in whole bands. `inside`
    is a view of the features themselves, which start out undefined.
    """

    def __init__(self, rows: int, columns: int, channels: int) -> None:
        whole_rows = rows + -rows % BAND_ROWS
        self.values = np.empty((whole_rows + 2, columns + 2, channels), np.float32)
        self.inside = self.values[1 : rows + 1, 1:-1]
        self.clear_frame()

    def clear_frame(self) -> None:
        """Set all around the features to zero."""
        self.values[0] = 0
        self.values[len(self.inside) + 1 :] = 0
        self.values[:, 0] = 0
        self.values[:, -1] = 0


def blend_kernel(kernel: np.ndarray) -> np.ndarray:
    """From PyTorch's outputs x channels x 3 x 3 to blends x (3 columns x channels) x outputs."""
    blended = np.einsum("br,oirc->bcio", KERNEL_BLENDS, kernel)
    return np.ascontiguousarray(blended.reshape(BLENDS, -1, len(kernel)), np.float32)


def convolve(features: Framed, kernel: np.ndarray, bias: np.ndarray, floor: float = 0) -> Framed:
    """A 3 x 3 convolution with a kernel from `blend_kernel`. No result is below `floor`."""
    rows, width, channels = features.values.shape
    outputs = len(bias)
    result = Framed(len(features.inside), width - 2, outputs)
    band_count = rows // BAND_ROWS
    strip_bands = min(max(STRIP_VALUES // (width * channels), 1), band_count)

    # A blend's rows are taken as one long line. In it, a pixel and its two neighbours are one run
    # of values, and the runs of every third pixel follow each other: they are a matrix as they lie.
    block_pixels = min(SINGLE_THREAD_WORK // kernel[0].size, MOST_BLOCK_PIXELS)
    blocks = -(-strip_bands * width // (3 * block_pixels))
    blends = np.zeros((BLENDS, 3 * blocks * block_pixels + 2, channels), np.float32)
    products = np.zeros((BLENDS, blends.shape[1], outputs), np.float32)
    runs = _every_third_pixel(blends, blocks, block_pixels, 3 * channels)
    run_products = _every_third_pixel(products[:, 1:], blocks, block_pixels, outputs)
    biases = np.tile(bias, (products.shape[1], 1))
    floors = np.full((width, outputs), floor, np.float32)

    input_bands = _bands(features.values, BLENDS, band_count)
    result_bands = _bands(result.values[1:], BAND_ROWS, band_count)
    blend_bands = _blend_bands(blends, strip_bands, width)
    product_bands = _blend_bands(products, strip_bands, width)
    for first in range(0, band_count, strip_bands):
        count = min(strip_bands, band_count - first)
        np.matmul(INPUT_BLENDS, input_bands[first : first + count], out=blend_bands[:count])
        np.matmul(runs, kernel[:, None, None], out=run_products)
        products[SHARED_BLEND] += biases
        np.matmul(FROM_BLENDS, product_bands[:count], out=result_bands[first : first + count])
        strip = result.values[1 + first * BAND_ROWS : 1 + (first + count) * BAND_ROWS]
        np.maximum(strip, floors, out=strip)
    result.clear_frame()
    return result


def mix_channels(pixels: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """A 1 x 1 convolution of rows x columns x channels, with a kernel of channels x outputs."""
    rows, columns, _ = pixels.shape
    result = np.empty((rows, columns, kernel.shape[1]), np.float32)
    block_columns = SINGLE_THREAD_WORK // kernel.size
    for left in range(0, columns, block_columns):
        block = np.s_[:, left : left + block_columns]
        np.matmul(pixels[block], kernel, out=result[block])
    return result


def _every_third_pixel(lines: np.ndarray, blocks: int, pixels: int, run: int) -> np.ndarray:
    """A view of blends x blocks x 3 starts x pixels x the `run` values from each pixel on."""
    blend, pixel, value = lines.strides
    strides = (blend, 3 * pixels * pixel, pixel, 3 * pixel, value)
    return as_strided(lines, (BLENDS, blocks, 3, pixels, run), strides)


def _bands(values: np.ndarray, rows: int, count: int) -> np.ndarray:
    """A view of bands x `ROW_PARTS` x rows x values. A band starts at every fourth row."""
    row, _, value = values.strides
    shape = (count, ROW_PARTS, rows, values[0].size // ROW_PARTS)
    return as_strided(values, shape, (BAND_ROWS * row, row // ROW_PARTS, row, value))


def _blend_bands(lines: np.ndarray, count: int, width: int) -> np.ndarray:
    """A view of bands x `ROW_PARTS` x blends x values, for rows of `width` pixels."""
    return lines[:, : count * width].reshape(BLENDS, count, ROW_PARTS, -1).transpose(1, 2, 0, 3)
