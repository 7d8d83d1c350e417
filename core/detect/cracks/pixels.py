"""How likely each pixel of the view is to be crack."""

from __future__ import annotations

import numpy as np

from ...base.filters import block_sums, dilate, enlarge, fill_gaps
from ...base.windows import Window
from ..unet import SIDE_MULTIPLE
from .network import crack_logits
from .view import View

# A pixel's *score* is its log odds of being crack, in steps of this size, so that it fits a byte.
SCORE_STEP = 0.1
HIGHEST_SCORE = 127
NOT_SURVEYED = np.int8(-128)

USUAL_WIDTH_PX = 40  # at full and half size, the network finds cracks up to this width
CONTEXT_PX = 32  # the network is shown at least this much around what it is asked about
FRINGE_PX = 2  # resampling and JPEG smear fill this far into the wall

# A crack is still a crack at half size, where a chance row of pits or a shadow seldom is.
HALF_SIZE_WEIGHT = 0.25  # of that look, in the mean of the two
HALF_SIZE_FLOOR = -3.0  # in log odds: a hairline vanishes at half size, which must not erase it
# A gaping crack shows whole only from afar.
FAR_HANDICAP = 1.0  # in log odds: where a near and a far look both see a crack, the near draws it


def crack_scores(view: View, square: Window, widest_px: float) -> np.ndarray:
    """The scores, or `NOT_SURVEYED`, for a square of the view, as int8.

    Cracks are up to `widest_px` view pixels wide.
    """
    surveyed = view.mask(view.surface, square)
    if not surveyed.any():
        return np.full(square.shape, NOT_SURVEYED)
    factors = (1, 2, 4) if widest_px > USUAL_WIDTH_PX else (1, 2)
    windows = [_with_context(view, square, factor) for factor in factors]
    whole = Window(*np.min(windows, axis=0)[:2].tolist(), *np.max(windows, axis=0)[2:].tolist())
    rgb, valid = view.read(whole)
    surveyed = surveyed & valid[square.within(whole)]
    if not surveyed.any():
        return np.full(square.shape, NOT_SURVEYED)
    looks = []
    for factor, window in zip(factors, windows):
        part = window.within(whole)
        looks.append(_look_from(factor, rgb[(..., *part)], valid[part], square.within(window)))
    scores = np.clip(np.rint(_combine(*looks) / SCORE_STEP), -HIGHEST_SCORE, HIGHEST_SCORE)
    return np.where(surveyed, scores.astype(np.int8), NOT_SURVEYED)


def _combine(full: np.ndarray, half: np.ndarray, *farther: np.ndarray) -> np.ndarray:
    """One log odds from those of the looks at each size."""
    logits = (1 - HALF_SIZE_WEIGHT) * full + HALF_SIZE_WEIGHT * np.maximum(half, HALF_SIZE_FLOOR)
    for far in (half, *farther):
        np.maximum(logits, far - FAR_HANDICAP, out=logits)
    return logits


def _with_context(view: View, square: Window, factor: int) -> Window:
    """What the network is shown of the view, before that is reduced by the factor.

    It ends with the photo, since a crack beside its mirror image looks like an ornament. What is
    missing to a size that the network takes is added evenly, so that a turned photo gets the same.
    """
    window = square.grown(CONTEXT_PX * factor).clipped(view.shape)
    rows, columns = (-side % (SIDE_MULTIPLE * factor) for side in window.shape)
    return Window(
        top=window.top - rows // 2,
        left=window.left - columns // 2,
        bottom=window.bottom + rows - rows // 2,
        right=window.right + columns - columns // 2,
    )


def _look_from(
    factor: int, rgb: np.ndarray, valid: np.ndarray, wanted: tuple[slice, slice]
) -> np.ndarray:
    """The log odds for the wanted pixels of an image, which is seen reduced by the factor."""
    if factor == 1:
        return crack_logits(_without_gaps(rgb, valid))[wanted]
    counts = block_sums(valid, factor)
    reduced = block_sums(rgb, factor) / np.maximum(counts, 1)
    return enlarge(crack_logits(_without_gaps(reduced, counts > 0)), factor, *wanted)


def _without_gaps(rgb: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """The wall carried on into its gaps and over their fringe, so that their edge is no line."""
    return rgb if valid.all() else fill_gaps(rgb, ~dilate(~valid, FRINGE_PX))
