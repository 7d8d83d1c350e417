"""How likely each pixel of the view is to be crack."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, special

from ...base.filters import block_sums, dilate, enlarge, fill_gaps
from ...base.windows import Window
from ..unet import SIDE_MULTIPLE
from .network import crack_logits
from .view import View

NOT_SURVEYED = np.int8(-1)
USUAL_WIDTH_PX = 40  # at full and half size, the network finds cracks up to this width
CONTEXT_PX = 32  # the network is shown at least this much around what it is asked about
FRINGE_PX = 2  # resampling and JPEG smear fill this far into the wall

# Wide and blurred cracks show better from afar. A view is searched again, reduced by each of these
# factors, if cracks wider than so many pixels are wanted.
FARTHER_LOOKS = {2: 4, 4: USUAL_WIDTH_PX}
FAR_HANDICAP = 0.5  # in log odds: where both see a crack, the nearer look draws it

# A patch above the first log odds earns a second look if so many of its pixels reach the second.
SUSPECT_LOGIT = -1.5
SUSPECT_PEAK_LOGIT = 0.5
SUSPECT_PEAK_PIXELS = 8

RIM_PX = 3  # wall and crack are compared this far around an outline
SHARP_CONTRAST = 0.6  # a crack's edge is sharp if its brightness over the wall's is below this


def crack_chances(view: View, square: Window, widest_px: float, marked: float) -> np.ndarray:
    """The chance of crack in percent, or `NOT_SURVEYED`, for a square of the view, as int8.

    Cracks are up to `widest_px` view pixels wide, and `marked` is the chance at their outline.
    """
    surveyed = view.mask(view.surface, square)
    if not surveyed.any():
        return np.full(square.shape, NOT_SURVEYED)
    factors = [factor for factor, width_px in FARTHER_LOOKS.items() if widest_px > width_px]
    whole = _with_context(view, square, max(factors, default=1))
    rgb, valid = view.read(whole)
    surveyed = surveyed & valid[square.within(whole)]
    if not surveyed.any():
        return np.full(square.shape, NOT_SURVEYED)
    rimmed = square.grown(RIM_PX).clipped(view.shape)
    looks = []
    for factor in (1, *factors):
        around = _with_context(view, square, factor)
        part = around.within(whole)
        looks.append(_look_from(factor, rgb[(..., *part)], valid[part], rimmed.within(around)))
    chances = (100 * special.expit(np.max(looks, axis=0)) + 0.5).astype(np.int8)
    chances = _trim_outlines(chances, rgb[(..., *rimmed.within(whole))].mean(0), marked)
    return np.where(surveyed, chances[square.within(rimmed)], NOT_SURVEYED)


def _with_context(view: View, square: Window, factor: int) -> Window:
    """What the network is shown of the view, before that is reduced by the factor.

    It ends with the photo: a crack beside its mirror image looks like an ornament.
    """
    return square.grown(CONTEXT_PX * factor).clipped(view.shape).aligned(SIDE_MULTIPLE * factor)


def _look_from(
    factor: int, rgb: np.ndarray, valid: np.ndarray, wanted: tuple[slice, slice]
) -> np.ndarray:
    """The log odds for the wanted pixels of an image, which is seen reduced by the factor."""
    if factor == 1:
        return _look_twice(_without_gaps(rgb, valid))[wanted]
    counts = block_sums(valid, factor)
    reduced = block_sums(rgb, factor) / np.maximum(counts, 1)
    logits = _look_twice(_without_gaps(reduced, counts > 0))
    return enlarge(logits, factor, *wanted) - np.float32(FAR_HANDICAP)


def _without_gaps(rgb: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """The wall carried on into its gaps and over their fringe, so that their edge is no line."""
    return rgb if valid.all() else fill_gaps(rgb, ~dilate(~valid, FRINGE_PX))


def _look_twice(rgb: np.ndarray) -> np.ndarray:
    """The network's log odds; where it suspects a crack, their mean over four quarter turns.

    The mean is right more often than one look, and hardly changes when the photo is turned.
    """
    first = crack_logits(rgb)
    logits = first.copy()
    for window in _suspect_windows(first):
        around = window.grown(CONTEXT_PX).clipped(first.shape)
        looks = [first[around.slices]]
        for turns in (1, 2, 3):
            turned = np.rot90(rgb[(..., *around.slices)], turns, (1, 2))
            looks.append(np.rot90(crack_logits(turned), -turns))
        logits[window.slices] = np.mean(looks, axis=0)[window.within(around)]
    return logits


def _suspect_windows(logits: np.ndarray) -> list[Window]:
    """Windows around the patches that may be cracks, on multiples of `SIDE_MULTIPLE`."""
    suspect = logits > SUSPECT_LOGIT
    patch, count = ndimage.label(suspect, np.ones((3, 3)))
    peaks = np.bincount(patch[logits > SUSPECT_PEAK_LOGIT], minlength=count + 1)
    is_kept = peaks >= SUSPECT_PEAK_PIXELS
    rows, columns = np.nonzero(suspect)
    kept = is_kept[patch[suspect]]
    cells = np.zeros([side // SIDE_MULTIPLE for side in logits.shape], bool)
    cells[rows[kept] // SIDE_MULTIPLE, columns[kept] // SIDE_MULTIPLE] = True
    # Groups whose bounding boxes overlap are looked at together.
    for box in ndimage.find_objects(ndimage.label(cells, np.ones((3, 3)))[0]):
        cells[box] = True
    windows = []
    for down, across in ndimage.find_objects(ndimage.label(cells)[0]):
        edges = (down.start, across.start, down.stop, across.stop)
        windows.append(Window(*(SIDE_MULTIPLE * edge for edge in edges)))
    return windows


def _trim_outlines(chances: np.ndarray, grey: np.ndarray, marked: float) -> np.ndarray:
    """The chances, with 0 on the wall just inside a crack's outline.

    The network draws generously, as its teachers did: where an edge is sharp, go by the photo.
    """
    is_marked = chances >= marked
    rows, columns = np.nonzero(is_marked & dilate(~is_marked, RIM_PX - 1))
    side = 2 * RIM_PX + 1
    around = sliding_window_view(np.pad(grey, RIM_PX, "edge"), (side, side))[rows, columns]
    floor = around.min((1, 2))
    wall = around.max((1, 2))
    is_wall = (floor < SHARP_CONTRAST * wall) & (grey[rows, columns] > (floor + wall) / 2)
    chances[rows[is_wall], columns[is_wall]] = 0
    return chances
