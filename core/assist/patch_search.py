"""Finding a clicked patch, whose size is unknown: several looks, of which the surest count most."""

from __future__ import annotations

import math

import numpy as np

from ..base.windows import Window, window_around
from .looks import SURE_LOGIT, Look, Question
from .pictures import QUICK_PIXELS, Raster, fitting_shape

ZOOM_STEP = 1.8
SMALLEST_WINDOW_PX = 40
MOST_ZOOM = 40  # a smaller part of the view is a few pixels of a screen, and is not what is meant
ENOUGH_TRUST = 0.5  # with less, or with a patch that goes on, it is worth reading much of the photo
ENOUGH_CUT_SHARE = 0.05
MARGIN_SHARES = (0.15, 0.3, 0.55)  # of a patch's size: its surroundings in each of the close looks
TRUST_POWER = 3
SIZE_POWER = 0.1
FINAL_MARGIN = 0.3


def search_patch(question: Question) -> Raster:
    """The log odds of the patch, in a window of the view around it."""
    known = _known_extent(question)
    looks = _zoom_out(question, known) if question.before is None else []
    if not looks:
        looks = [question.look(_with_margin(known, 0.5, question.view), turns=0)]
    box = known.joined(max(looks, key=_weight).box or known)
    for turns, share in enumerate(MARGIN_SHARES, 1):
        looks.append(question.look(_with_margin(box, share, question.view), turns))
    box = box.joined(max(looks, key=_weight).box or known)
    return _vote(looks, _with_margin(box, FINAL_MARGIN, question.view))


def _known_extent(question: Question) -> Window:
    """What each window must hold: the clicks that add, the last click, and the earlier patch."""
    kept = [click for click in question.clicks if click.adds] + [question.clicks[-1]]
    rows, columns, _ = np.transpose(kept)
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
        if math.prod(window.shape) > QUICK_PIXELS and looks:
            best = max(looks, key=_weight)
            if best.trust > ENOUGH_TRUST and best.cut_share < ENOUGH_CUT_SHARE:
                break
        looks.append(question.look(window))
    return looks


def _weight(look: Look) -> float:
    size = math.prod(look.box.shape) if look.box else 1
    return (look.trust * size**SIZE_POWER) ** TRUST_POWER + 1e-9


def _vote(looks: list[Look], window: Window) -> Raster:
    """The weighted mean of the looks that cover each place of a window."""
    shape = fitting_shape(window, VOTE_PIXELS)
    votes = np.zeros((2, *shape), np.float32)
    for look in looks:
        logits = look.logits
        counted = Raster(np.array([logits.values, np.ones_like(logits.values)]), logits.window)
        votes += _weight(look) * counted.resample(window, shape)
    sums, weights = votes
    return Raster(
        np.divide(sums, weights, np.full_like(sums, -SURE_LOGIT), where=weights > 0), window
    )


VOTE_PIXELS = 128 * 128


def _square_around(box: Window, side: int, view: Window) -> Window:
    """A square with a box in its middle, pushed and cut to lie in the view."""
    shape = np.minimum(side, view.shape)
    corner = (np.add(box[:2], box[2:]) - shape) // 2
    corner = corner.clip(view[:2], view[2:] - shape)
    return Window(*corner.tolist(), *(corner + shape).tolist())


def _with_margin(box: Window, share: float, view: Window) -> Window:
    """A patch's box with some of its surroundings, as far as they are in view."""
    size = math.sqrt(math.prod(box.shape))
    grown = box.grown(math.ceil(max(share * size, (SMALLEST_WINDOW_PX - size) / 2)))
    return Window(
        *np.maximum(grown[:2], view[:2]).tolist(), *np.minimum(grown[2:], view[2:]).tolist()
    )
