"""The outlining network on numpy: a small residual U-Net (Ronneberger et al., 2015).

It is the twin of `tools/clicks/network.py`, where it is defined and trained.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..detect.convolution import convolve, fold, load_weights, rectify

LEVELS = 4
SIDE_MULTIPLE = 2**LEVELS
WEIGHTS_PATH = Path(__file__).with_name("weights.npz")


def patch_logits(cues: np.ndarray) -> np.ndarray:
    """The log odds of lying in the clicked patch, as rows x columns, for `Cues.planes`.

    Both sides are multiples of `SIDE_MULTIPLE`.
    """
    features = cues
    skips = []
    for level in range(LEVELS):
        features = rectify(_mix_channels(f"down{level}", fold(features)))
        features = _add_residual(f"encode{level}", features)
        skips.append(features)
    coarse = _mix_channels("whole", features.mean((1, 2), keepdims=True))
    for level in reversed(range(LEVELS)):
        features = _add_residual(f"decode{level}", rectify(skips[level] + coarse))
        if level:
            coarse = _mix_channels(f"up{level}", features).repeat(2, axis=1).repeat(2, axis=2)
    quarters = _mix_channels("head", features).reshape(2, 2, *features.shape[1:])
    return quarters.transpose(2, 0, 3, 1).reshape(cues.shape[1:])


def _mix_channels(name: str, features: np.ndarray) -> np.ndarray:
    """A layer that sees one place at a time. On folded features, that is a stride of 2."""
    weights = load_weights(WEIGHTS_PATH)
    kernel = weights[f"{name}.kernel"]
    return convolve(features, kernel.reshape(len(kernel), -1, 1, 1), weights[f"{name}.bias"])


def _add_residual(name: str, features: np.ndarray) -> np.ndarray:
    weights = load_weights(WEIGHTS_PATH)
    framed = np.pad(features, ((0, 0), (1, 1), (1, 1)))
    residual = convolve(framed, weights[f"{name}.kernel"], weights[f"{name}.bias"])
    return rectify(features + residual[:, 1:-1, 1:-1])
