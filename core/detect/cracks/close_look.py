"""A second opinion on a doubtful line, from a close look of the pretrained network.

The crack network rates a faint crack no higher than a moulding's shadow or a worn joint. The
pretrained network tells them apart. A logistic regression, from `tools/cracks/train_close_look.py`,
turns its features into log odds.
"""

from __future__ import annotations

import math
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...base.filters import block_sums, fill_gaps
from ...base.job import Job
from ...base.windows import Window
from ...features.dinov2 import CELL_PIXELS, Dinov2
from ..convolution import load_weights
from .view import View

WEIGHTS_PATH = Path(__file__).with_name("close_look.npz")
PICTURE_PX = 8 * CELL_PIXELS
LINE_PX_A_PICTURE = 130
MOST_PICTURES = 3
HOPELESS_LOG_ODDS = -1.0  # after a picture with less, no more are taken
KEPT_ANSWERS = 2048  # 4 MB; a line may be asked about for several squares, and for the examples


def picture_around(place: np.ndarray, shape: tuple[int, int]) -> Window:
    """The window of a picture with a (row, column) in its middle, moved inside an image's shape."""
    last_corner = np.maximum(np.subtract(shape, PICTURE_PX), 0)
    top, left = np.clip(place - PICTURE_PX // 2, 0, last_corner).tolist()
    return Window(top, left, top + PICTURE_PX, left + PICTURE_PX)


def describe_line(network: Dinov2, rgb: np.ndarray, line: np.ndarray, job: Job) -> np.ndarray:
    """The mean features under the mask of a line, in a picture that is RGB x rows x columns."""
    shares = block_sums(line, CELL_PIXELS) / np.count_nonzero(line)
    return np.einsum("rc,rcf->f", shares, network.features(rgb, job=job))


class CloseLook:
    """The pretrained network's opinion of lines in a view."""

    def __init__(self, view: View, network: Dinov2, job: Job) -> None:
        self._view = view
        self._network = network
        self._job = job
        self._answer = lru_cache(KEPT_ANSWERS)(self._look_at)

    def log_odds(self, pixels: np.ndarray) -> float:
        """That a line of pixels x (row, column) is a crack: the mean of pictures along it."""
        extent = np.ptp(pixels, axis=0)
        in_order = pixels[np.argsort(pixels[:, extent.argmax()], kind="stable")]
        count = min(math.ceil((extent.max() + 1) / LINE_PX_A_PICTURE), MOST_PICTURES)
        opinions = []
        for stretch in np.array_split(in_order, count):
            middle = stretch[np.square(stretch - stretch.mean(0)).sum(1).argmin()]
            opinions.append(self._judge(picture_around(middle, self._view.shape), pixels))
            if opinions[-1] < HOPELESS_LOG_ODDS:
                break
        return float(np.mean(opinions))

    def _judge(self, picture: Window, pixels: np.ndarray) -> float:
        line = np.zeros(picture.shape, bool)
        line[tuple((pixels[picture.holds(pixels[:, ::-1])] - picture[:2]).T)] = True
        return self._answer(picture, np.packbits(line).tobytes())

    def _look_at(self, picture: Window, packed_line: bytes) -> float:
        line = np.unpackbits(np.frombuffer(packed_line, np.uint8)).view(bool)
        rgb = fill_gaps(*self._view.read(picture))
        features = describe_line(self._network, rgb, line.reshape(picture.shape), self._job)
        weights = load_weights(WEIGHTS_PATH)
        return float((features * weights["coefficients"]).sum() + weights["intercept"])
