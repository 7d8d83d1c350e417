"""Finding a clicked patch of unknown size: several looks, of which the surest count most."""

from __future__ import annotations

import math

import numpy as np
from scipy import special

from ..base.windows import Window, window_around
from .looks import SMALLEST_WINDOW_PX, SURE_LOGIT, Look, Question
from .pictures import QUICK_PIXELS, Raster, fitting_shape

ZOOM_STEP = 1.8  # the network copes with any size within such a step
MOST_ZOOM = 40  # a smaller part of the view is a few pixels of a screen, and is not what is meant
ENOUGH_TRUST = 0.5  # with less, or with a patch that goes on, it is worth reading much of the photo
ENOUGH_CUT_SHARE = 0.05
# Margins, as shares of a patch's size.
CORRECTION_MARGIN = 0.5
CLOSE_MARGINS = (0.15, 0.3, 0.55)
FINAL_MARGIN = 0.3
TRUST_POWER = 4  # so that a few good looks decide
SIZE_POWER = 0.1  # of two looks that are about as sure, the whole beats a crumb of it
VOTE_PIXELS = 128 * 128
LEAST_CHANCE = special.expit(-SURE_LOGIT)


def search_patch(question: Question) -> Raster:
    """The log odds of the patch, in a window of the view around it."""
    known = _known_extent(question)
    if question.before is None:
        looks = _zoom_out(question, known)
    else:
        looks = [question.look(question.with_margin(known, CORRECTION_MARGIN))]
    box = known.joined(max(looks, key=_weight).box or known)
    for turns, share in enumerate(CLOSE_MARGINS, 1):
        looks.append(question.look(question.with_margin(box, share), turns))
    box = box.joined(max(looks, key=_weight).box or known)
    return _vote(looks, question.with_margin(box, FINAL_MARGIN))


def _known_extent(question: Question) -> Window:
    """What each window must hold: the clicks that add, and the patch that is being corrected."""
    rows, columns, _ = np.transpose([click for click in question.clicks if click.adds])
    window = window_around(rows, columns)
    before = question.before
    if before is None or not before.values.any():
        return window
    return window.joined(before.extent(before.values))


def _zoom_out(question: Question, known: Window) -> list[Look]:
    """Looks at ever larger squares around the click, up to the whole view if need be."""
    view = question.view
    smallest_px = max(SMALLEST_WINDOW_PX, max(view.shape) / MOST_ZOOM, *known.shape)
    steps = max(int(math.log(max(view.shape) / smallest_px, ZOOM_STEP)), 0)
    looks: list[Look] = []
    for step in range(steps, -1, -1):
        window = _square_around(known, math.ceil(max(view.shape) / ZOOM_STEP**step), view)
        window = window.joined(known)
        if math.prod(window.shape) > QUICK_PIXELS and looks:
            best = max(looks, key=_weight)
            if best.trust > ENOUGH_TRUST and best.cut_share < ENOUGH_CUT_SHARE:
                break
        looks.append(question.look(window))
    return looks


def _weight(look: Look) -> float:
    size = math.prod(look.box.shape) if look.box else 1
    return (look.trust * size**SIZE_POWER) ** TRUST_POWER + 1e-9  # never 0, as it divides


def _vote(looks: list[Look], window: Window) -> Raster:
    """The weighted mean of the looks that cover each place of a window."""
    shape = fitting_shape(window, VOTE_PIXELS)
    votes = np.zeros((2, *shape), np.float32)
    for look in looks:
        chances = special.expit(look.logits.values)
        counted = Raster(np.array([chances, np.ones_like(chances)]), look.logits.window)
        votes += _weight(look) * counted.resample(window, shape)
    sums, weights = votes
    chances = sums / np.maximum(weights, np.float32(1e-30))
    return Raster(special.logit(chances.clip(LEAST_CHANCE, 1 - LEAST_CHANCE)), window)


def _square_around(box: Window, side: int, view: Window) -> Window:
    """A square with a box in its middle, pushed and cut to lie in the view."""
    shape = np.minimum(side, view.shape)
    corner = (np.add(box[:2], box[2:]) - shape) // 2
    corner = corner.clip(view[:2], view[2:] - shape)
    return Window(*corner.tolist(), *(corner + shape).tolist())
