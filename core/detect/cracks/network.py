"""The crack network. It is defined and trained in `tools/cracks/`."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..unet import run_unet

WEIGHTS_PATH = Path(__file__).with_name("weights.npz")
BLACK_LEVEL = np.float32(0.04)  # is added before logarithms are taken: the darkest tones are noise


def crack_logits(rgb: np.ndarray) -> np.ndarray:
    """The log odds of crack, rows x columns, for RGB x rows x columns from 0 to 1.

    Both sides are multiples of the U-Net's `SIDE_MULTIPLE`.
    """
    tones = rgb + BLACK_LEVEL
    np.log(tones, out=tones)
    tones += 1
    return run_unet(tones, WEIGHTS_PATH)[0]
