"""What the stone network is shown: the wall's colours, and their contrast with what lies around.

A joint in fine ashlar differs from the stone by a fiftieth, and one in brickwork by a half. Divided
by the contrast of their surroundings, the two look alike, in sun and in shade.
"""

from __future__ import annotations

import numpy as np

from ...base.filters import block_sums, enlarge, smooth

CHANNELS = 6
SQUARE_PX = 8  # surroundings are averaged over squares of this side, and then smoothed
NOISE_FLOOR = np.float32(0.04)  # added before the logarithm, so that black is not all noise
LEAST_CONTRAST = np.float32(0.012)  # about three grey levels: less than this is not amplified
TINT_GAIN = np.float32(2)  # tints vary about half as much as brightness does


def describe(rgb: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """`CHANNELS` x rows x columns: three of contrast and three of colour, all 0 where not valid.

    `rgb` is float32, RGB x rows x columns from 0 to 1, and `valid` is rows x columns of bool. Both
    sides are multiples of `SQUARE_PX`.
    """
    red, green, blue = np.log(rgb + NOISE_FLOOR)
    brightness = (red + green + blue) / 3 + 1
    tones = np.array([brightness, TINT_GAIN * (red - green), TINT_GAIN * (green - blue)])
    tones *= valid
    differences = (tones - _mean_around(tones, valid)) * valid
    contrast = _mean_around(np.abs(differences).sum(0), valid) + LEAST_CONTRAST
    return np.concatenate([differences / contrast, tones])


def _mean_around(image: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """For each pixel, the mean of the valid pixels within about two squares."""
    means = _sums_around(image) / np.maximum(_sums_around(valid), 1)
    rows, columns = valid.shape
    return enlarge(means, SQUARE_PX, slice(0, rows), slice(0, columns))


def _sums_around(image: np.ndarray) -> np.ndarray:
    sums = block_sums(image, SQUARE_PX)
    frame = [(0, 0)] * (sums.ndim - 2) + [(2, 2), (2, 2)]
    return smooth(smooth(np.pad(sums, frame)))[..., 2:-2, 2:-2]
