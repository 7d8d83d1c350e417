"""One look of the outlining network at a window of the photo."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base.windows import Window
from .cues import Cues, Seed
from .network import SIDE_MULTIPLE, patch_logits
from .pictures import Pictures, Raster

PICTURE_SIDE = 96  # the network is shown about the square of this, as in its training
SIDE_LIMITS = (32, 384)  # for windows that are mere strips
SMALLEST_WINDOW_PX = 40  # a smaller one, enlarged, shows only a blur
SURE_LOGIT = 8.0  # no log odds go beyond this
DOUBT_LOGIT = 1.5  # chances from 18% to 82% are in doubt
CUT_WEIGHT = 2.0  # a patch that covers half of its window's rim, or more, earns no trust


@dataclass(frozen=True)
class Look:
    """The network's log odds in a window, and the `box` of the clicked patch in the photo.

    `trust` is from 0 to 1. It is high if the patch hardly changes with the threshold, as with the
    stable regions of Matas et al. (2002), and does not run out of the window. `cut_share` is how
    much of the window's rim it covers.
    """

    logits: Raster
    box: Window | None
    trust: float
    cut_share: float


@dataclass(frozen=True)
class Question:
    """Which patch do these clicks mean?

    They are in pixels of the photo, all lie in the `view`, and at least one adds. `before` is the
    patch's mask as it was before the last of them, if there was one.
    """

    pictures: Pictures
    view: Window
    clicks: Sequence[Seed]
    before: Raster | None

    def look(self, window: Window, turns: int = 0) -> Look:
        """Ask the network about a window that holds a click that adds, turned by some quarters."""
        shape = _picture_shape(window)
        rgb, valid = self.pictures.read(window, shape)
        seeds = self.seeds_on(window, shape)
        planes = Cues(rgb).planes(seeds, self.mask_before(window, shape))
        answer = np.rot90(patch_logits(np.rot90(planes, turns, (1, 2))), -turns)
        logits = Raster(np.where(valid, answer, -SURE_LOGIT).clip(-SURE_LOGIT, SURE_LOGIT), window)

        adding = [seed for seed in seeds if seed.adds]
        patch = clicked_parts(logits.values > 0, adding)
        if not patch.any():
            return Look(logits, None, trust=0, cut_share=0)
        surely = clicked_parts(logits.values > DOUBT_LOGIT, adding)
        perhaps = clicked_parts(logits.values > -DOUBT_LOGIT, adding)
        cut_share = float(np.mean(rim_shares(patch) * np.not_equal(window, self.view)))
        trust = surely.sum() / perhaps.sum() * max(1 - CUT_WEIGHT * cut_share, 0)
        return Look(logits, logits.extent(patch), float(trust), cut_share)

    def with_margin(self, box: Window, share: float) -> Window:
        """A box with a share of its size around it, as far as that is in view."""
        size = math.sqrt(math.prod(box.shape))
        grown = box.grown(math.ceil(max(share * size, (SMALLEST_WINDOW_PX - size) / 2)))
        top, left = np.maximum(grown[:2], self.view[:2]).tolist()
        bottom, right = np.minimum(grown[2:], self.view[2:]).tolist()
        return Window(top, left, bottom, right)

    def seeds_on(self, window: Window, shape: tuple[int, int]) -> list[Seed]:
        """Those of the clicks that lie in a window, in the pixels of a picture of it."""
        seeds = []
        for click in self.clicks:
            row = (click.row - window.top + 0.5) * shape[0] / window.shape[0]
            column = (click.column - window.left + 0.5) * shape[1] / window.shape[1]
            if 0 < row < shape[0] and 0 < column < shape[1]:
                seeds.append(Seed(int(row), int(column), click.adds))
        return seeds

    def mask_before(self, window: Window, shape: tuple[int, int]) -> np.ndarray:
        """The patch before the last click, on a picture of a window."""
        if self.before is None:
            return np.zeros(shape, bool)
        return self.before.resample(window, shape) > 0.5


def clicked_parts(mask: np.ndarray, seeds: Sequence[Seed]) -> np.ndarray:
    """The connected parts of a mask on which a seed lies."""
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    is_clicked = np.zeros(count + 1, bool)
    is_clicked[[labels[seed.row, seed.column] for seed in seeds]] = True
    is_clicked[0] = False
    return is_clicked[labels]


def rim_shares(mask: np.ndarray) -> np.ndarray:
    """The share that a mask covers of each edge of its picture, in the order of a `Window`."""
    return np.array([edge.mean() for edge in (mask[0], mask[:, 0], mask[-1], mask[:, -1])])


def _picture_shape(window: Window) -> tuple[int, int]:
    """About the window's proportions, in sides that the network takes."""
    sides = np.multiply(window.shape, PICTURE_SIDE / math.sqrt(math.prod(window.shape)))
    multiples = np.rint(sides.clip(*SIDE_LIMITS) / SIDE_MULTIPLE).astype(int)
    rows, columns = (multiples * SIDE_MULTIPLE).tolist()
    return rows, columns
