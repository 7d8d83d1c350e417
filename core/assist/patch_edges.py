"""From the network's coarse answer to a mask that follows edges and obeys the clicks."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy import ndimage, special

from .cues import Seed, blur, to_tones
from .looks import Question, clicked_parts
from .pictures import Raster, fitting_shape

FINE_PIXELS = 250_000  # a larger window is reduced to this, for speed
NEIGHBOURHOOD = 3.0  # in pixels of the network: how far the colours on either side are averaged
LEAST_VARIANCE = 1e-4  # of tones; a difference of 1% is noise
MOST_EVIDENCE = 7.0  # in log odds: colour does not overrule a network that is sure
LOGIT_SLOPE = 1.0  # for each pixel of the network from its edge: how sure it may be
CLICK_RADIUS = 2.0  # in pixels of the network: a click decides at least so far around itself
SPECK_SHARE = 0.005  # of a patch; a smaller hole in it is filled


def draw_patch(question: Question, found: Raster) -> Raster:
    """The patch as a mask over the window in which it was found, given its log odds there.

    A click that adds only makes the patch grow, and one that takes away only makes it shrink.
    """
    window = found.window
    shape = fitting_shape(window, FINE_PIXELS)
    rgb, valid = question.pictures.read(window, shape)
    logits = _doubt_the_edge(found).resample(window, shape)
    logits += _colour_evidence(Raster(to_tones(rgb), window), found)

    seeds = question.seeds_on(window, shape)
    radius_px = max(CLICK_RADIUS * math.sqrt(logits.size / found.values.size), 1.5)
    for seed in seeds:
        _obey(logits, seed, radius_px)
    mask = (logits > 0) & valid
    if question.before is not None:
        before = question.mask_before(window, shape)
        mask = (mask | before) if question.clicks[-1].adds else (mask & before)
    for seed in seeds:
        mask[seed.row, seed.column] = seed.adds
    mask = clicked_parts(mask, seeds)
    specks = _specks_in(mask, seeds) & valid
    return Raster(mask | specks, window)


def _doubt_the_edge(found: Raster) -> Raster:
    """Log odds that are small just inside the edge, where the photo knows better.

    The network draws generously, as people do. At a sharp edge that would overstate the area.
    """
    inside = found.values > 0
    if inside.all():
        return found
    limits = LOGIT_SLOPE * (ndimage.distance_transform_edt(inside) - 0.5)
    return Raster(np.where(inside, np.minimum(found.values, limits), found.values), found.window)


def _colour_evidence(tones: Raster, found: Raster) -> np.ndarray:
    """Log odds for each fine pixel: is it more like the patch nearby, or like what surrounds it?

    Each side has a mean colour that varies from place to place, and they share a variance. So the
    evidence is linear in a pixel's colour (Fisher's discriminant), with coefficients that can be
    worked out at the network's size. Where the sides differ only in texture, it is near 0.
    """
    window = found.window
    coarse = tones.resample(window, found.values.shape)
    squares = Raster(np.square(tones.values).sum(0), window).resample(window, found.values.shape)
    moments = np.vstack([coarse, squares[None], np.ones_like(squares)[None]])
    chances = special.expit(found.values)
    means = []
    variance = np.full_like(squares, LEAST_VARIANCE)
    for weights in (chances**2, (1 - chances) ** 2):
        sums = ndimage.gaussian_filter(moments * weights, (0, NEIGHBOURHOOD, NEIGHBOURHOOD))
        means.append(sums[:3] / sums[4])
        variance = variance + (sums[3] / sums[4] - np.square(means[-1]).sum(0)) / 2
    inside, outside = means
    slopes = (inside - outside) / variance
    offset = -(slopes * (inside + outside) / 2).sum(0, keepdims=True)
    fine = Raster(np.vstack([slopes, offset]), window).resample(window, tones.values.shape[1:])
    evidence = (fine[:3] * tones.values).sum(0) + fine[3]
    return blur(evidence.clip(-MOST_EVIDENCE, MOST_EVIDENCE))


def _obey(logits: np.ndarray, seed: Seed, radius_px: float) -> None:
    """Where a click is contradicted, make a disc around it agree, in place."""
    if (logits[seed.row, seed.column] > 0) != seed.adds:
        rows, columns = np.ogrid[: logits.shape[0], : logits.shape[1]]
        is_near = (rows - seed.row) ** 2 + (columns - seed.column) ** 2 <= radius_px**2
        logits[is_near] = 1 if seed.adds else -1


def _specks_in(mask: np.ndarray, seeds: Sequence[Seed]) -> np.ndarray:
    """The small holes of a mask, but for those that were clicked."""
    holes, count = ndimage.label(~mask)
    is_speck = np.bincount(holes.ravel(), minlength=count + 1) < SPECK_SHARE * mask.sum()
    is_speck[[holes[seed.row, seed.column] for seed in seeds]] = False
    return is_speck[holes]
