"""The network that sees joints and masonry. `tools/stones/train.py` trains it."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...base.windows import Window, tile_windows
from ..cracks.view import View
from ..unet import SIDE_MULTIPLE, run_unet
from .contrast import describe

WEIGHTS_PATH = Path(__file__).with_name("stone_weights.npz")
READ_PX = 1024  # the side of the pieces in which the photo is read, however far it is reduced


class Chances(NamedTuple):
    """Rows x columns from 0 to 1.

    `gap` is the joint and a pixel of each stone beside it, so that even a hairline parts them.
    `joint` is the share of a pixel that is mortar. Both mean something only on `masonry`.
    """

    gap: np.ndarray
    joint: np.ndarray
    masonry: np.ndarray


def stone_logits(features: np.ndarray) -> np.ndarray:
    """The log odds of the three `Chances`, for what `describe` gives."""
    return run_unet(features, WEIGHTS_PATH)


def look_at(view: View, window: Window, twice: bool = True) -> tuple[Chances, np.ndarray]:
    """The chances in a window inside the view, and the mask of what is imaged and surveyed.

    With `twice`, the network also sees the wall in a mirror, and the two answers are averaged.
    """
    rows, columns = window.shape
    padded = Window(0, 0, rows, columns).aligned(SIDE_MULTIPLE)
    rgb = np.zeros((3, *padded.shape), np.float32)
    imaged = np.zeros(padded.shape, bool)
    surveyed = np.zeros(window.shape, bool)
    side = max(READ_PX // view.reduction, 1)
    for piece in tile_windows(window.shape, side, side):
        top = window.top + piece.top
        left = window.left + piece.left
        in_view = Window(top, left, top + piece.shape[0], left + piece.shape[1])
        rgb[(..., *piece.slices)], imaged[piece.slices] = view.read(in_view)
        surveyed[piece.slices] = view.mask(view.surface, in_view) & imaged[piece.slices]
    if not surveyed.any():
        return Chances(*np.zeros((3, rows, columns), np.float32)), surveyed
    features = describe(rgb, imaged)
    logits = stone_logits(features)
    if twice:
        logits = (logits + stone_logits(features[..., ::-1])[..., ::-1]) / 2
    return Chances(*expit(logits[:, :rows, :columns])), surveyed
