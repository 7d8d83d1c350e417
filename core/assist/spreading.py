"""Carrying a patch of one colour on as far as that colour stays enclosed.

The network is right about most of what it marks, but stops short at thin arms and paler flakes. A
magic wand follows those, if its tolerance is known: here it is the last before the wand floods.
"""

from __future__ import annotations

import numpy as np

from ..base.filters import dilate
from .cues import Seed, blur, to_tones
from .looks import SURE_LOGIT, Question, clicked_parts, rim_shares
from .pictures import Raster, fitting_shape

WAND_PIXELS = 200 * 200
TOLERANCES = 0.035 * 1.16 ** np.arange(16)  # in tones: from a photo's noise to another paint
SAMPLE_PX = 3  # the clicked colour is the median within so many pixels
CLOSING_PX = 2  # gaps between flakes that are up to twice as wide are closed
MARGIN_SHARE = 0.35  # the wand may go this much beyond the window in which the patch was found
MOST_GROWTH = 5.0  # times the network's patch
MOST_RIM_SHARE = 0.01  # a wand that adds more of the window's rim has flooded
VIEW_RIM_WEIGHT = 0.2  # at the view's own rim that says less, since patches do run out of view
LEAST_AGREEMENT = 0.6  # if no wand has this IoU with the patch, that is not of one colour
WAND_LOGIT = 2.0


def spread_patch(question: Question, found: Raster) -> Raster:
    """The log odds of a patch after its first click, raised where its colour goes on."""
    if len(question.clicks) > 1:
        return found
    window = question.with_margin(found.window, MARGIN_SHARE)
    shape = fitting_shape(window, WAND_PIXELS)
    rgb, valid = question.pictures.read(window, shape)
    seeds = question.seeds_on(window, shape)
    above_floor = Raster(found.values + SURE_LOGIT, found.window)
    logits = above_floor.resample(window, shape) - SURE_LOGIT
    patch = clicked_parts(logits > 0, seeds)
    distances = np.where(valid, _colour_distances(rgb, seeds[0]), np.inf)
    rim_weights = np.where(np.equal(window, question.view), VIEW_RIM_WEIGHT, 1)

    wands = []
    for tolerance in TOLERANCES:
        wand = clicked_parts(distances < tolerance, seeds)
        rim_share = np.mean(rim_shares(wand & ~patch) * rim_weights)
        if rim_share > MOST_RIM_SHARE or wand.sum() >= MOST_GROWTH * patch.sum():
            break
        wands.append(wand)
    if len(wands) < 2 or max(_iou(_close(wand), patch) for wand in wands) < LEAST_AGREEMENT:
        return found
    wand = _close(wands[-2])  # the very last has often begun to leak
    return Raster(np.where(wand, np.maximum(logits, WAND_LOGIT), logits), window)


def _close(mask: np.ndarray) -> np.ndarray:
    return ~dilate(~dilate(mask, CLOSING_PX), CLOSING_PX)


def _colour_distances(rgb: np.ndarray, seed: Seed) -> np.ndarray:
    """Each pixel's distance from the clicked colour. It is 0 right around the click."""
    tones = blur(to_tones(rgb))
    rows = slice(max(seed.row - SAMPLE_PX, 0), seed.row + SAMPLE_PX + 1)
    columns = slice(max(seed.column - SAMPLE_PX, 0), seed.column + SAMPLE_PX + 1)
    colour = np.median(tones[:, rows, columns], axis=(1, 2), keepdims=True)
    distances = np.linalg.norm(tones - colour, axis=0)
    distances[rows, columns] = 0
    return distances


def _iou(first: np.ndarray, second: np.ndarray) -> float:
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)
