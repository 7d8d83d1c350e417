"""Whether the network is sure enough of a patch that it has marked.

It is surer of any dark shape the wider that is, so a wide patch must reach higher log odds than a
fine one. That holds most on carving and painting, whose wide, short or straight dark lines are
shadow, paint and ironwork. For example, a long, winding patch 16 pixels wide needs log odds of
0.6 on plain wall, and 2.6 on a statue. It needs more if it has a colour of its own. On ornament, a
patch that only just passes must stand a close look too.

docs/accuracy.md says how the numbers were chosen.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...base.windows import Window
from .patches import EIGHT_NEIGHBOURS, Patches
from .pixels import SCORE_STEP
from .tint import MOST_TINT

FINE_WIDTH_PX = 4  # up to this width, a patch needs the same peak
WINDING_PX = 4  # a patch that strays this far from a straight line is not straight at all...
WINDING_SHARE = 0.02  # ...nor is a short one that strays by this share of its length
FAINT_LOGIT = -3.0  # the network still has an inkling of a crack above this
CONTINUATION_CREDIT = 2.5  # in log odds, for a patch that such an inkling joins to a crack
WIDE_CONTINUATION_CREDIT = 1.0  # for a wide one, which is as often a shadow that the crack meets
# Painted hair looks just like a gaping crack, so any doubt that the wall is plain weighs more.
GAPING_PX = 32
GAPING_POWER = 3
WIDE_PX = 8  # a patch is wide from this width
# On ornament, a close look that gives less than these log odds takes the rest off a patch's margin.
NEUTRAL_LOG_ODDS = 0.5
MOST_DOUBT = 1.5  # a patch with a larger margin gets no close look


class Demand(NamedTuple):
    """The peak that a long, fine, winding and untinted patch needs, and what others need more."""

    peak: float
    width_cost: float  # for each doubling of the width
    shortness_cost: float  # for each halving of the length below `long_px`
    long_px: float
    straightness_cost: float  # for a dead straight patch
    tint_cost: float  # for each unit of tint
    cut_off_credit: float  # for one that runs out of the photo, so that only a part of it is seen


ON_PLAIN_WALL = Demand(
    peak=0.2,
    width_cost=0.2,
    shortness_cost=0.55,
    long_px=100,
    straightness_cost=0,
    tint_cost=3.5,
    cut_off_credit=0.9,
)
ON_ORNAMENT = Demand(
    peak=-0.4,
    width_cost=1.5,
    shortness_cost=0.3,
    long_px=400,
    straightness_cost=1.5,
    tint_cost=5,
    cut_off_credit=0,
)


@dataclass(frozen=True)
class Evidence:
    """`credit` is added to every peak. Widths up to `asked_width_px` cost nothing.

    `tint`, `plainness` and `close_look` are asked about a patch's pixels x (row, column) of the
    view, and only where their answer matters. `shape` is the view's.
    """

    credit: float
    asked_width_px: float
    tint: Callable[[np.ndarray], float]
    plainness: Callable[[np.ndarray], float]
    close_look: Callable[[np.ndarray], float]
    shape: tuple[int, int]

    def convinces(self, patches: Patches, scores: np.ndarray, window: Window) -> np.ndarray:
        """For each patch in a window of the view, whether it passes for a crack."""
        is_cut_off = self._are_cut_off(patches, window)
        if_plain = self._margins_on(ON_PLAIN_WALL, patches, is_cut_off)
        if_ornate = self._margins_on(ON_ORNAMENT, patches, is_cut_off)

        def reaches(index: int, least: float) -> bool:
            pixels = patches.pixels[index] + window[:2]
            plain = if_plain[index] - least
            ornate = if_ornate[index] - least
            return self._stands(pixels, patches.width_px[index], plain, ornate)

        passes = np.zeros(len(patches.peak), bool)
        for index in np.flatnonzero(patches.is_line).tolist():
            passes[index] = reaches(index, 0)
        is_in_doubt = patches.is_line & ~passes
        if passes.any() and is_in_doubt.any():
            traces = _trace_numbers(patches, scores)
            for index in np.flatnonzero(is_in_doubt & np.isin(traces, traces[passes])).tolist():
                is_wide = patches.width_px[index] >= WIDE_PX
                credit = WIDE_CONTINUATION_CREDIT if is_wide else CONTINUATION_CREDIT
                passes[index] = reaches(index, -credit)
        return passes

    def _stands(self, pixels: np.ndarray, width_px: float, plain: float, ornate: float) -> bool:
        """Whether a patch with these margins, on plain wall and on ornament, stands the questions.

        Each is asked only if its answer can turn the scale, and the dearest comes last.
        """
        if max(plain, ornate) < 0:
            return False
        if min(plain, ornate - MOST_DOUBT) >= MOST_TINT * ON_ORNAMENT.tint_cost:
            return True

        tint = self.tint(pixels)
        plain -= ON_PLAIN_WALL.tint_cost * tint
        ornate -= ON_ORNAMENT.tint_cost * tint
        if max(plain, ornate) < 0:
            return False
        if min(plain, ornate - MOST_DOUBT) >= 0:
            return True

        plainness = self.plainness(pixels)
        if width_px > GAPING_PX:
            plainness **= GAPING_POWER
        ornateness = 1 - plainness
        margin = plainness * plain + ornateness * ornate
        if 0 <= margin < ornateness * MOST_DOUBT:
            margin -= ornateness * (NEUTRAL_LOG_ODDS - self.close_look(pixels))
        return bool(margin >= 0)

    def _are_cut_off(self, patches: Patches, window: Window) -> np.ndarray:
        """For each patch, whether it touches the rim of the view."""
        rows, columns = np.ogrid[window.slices]
        on_rim = np.isin(rows, (0, self.shape[0] - 1)) | np.isin(columns, (0, self.shape[1] - 1))
        return patches.touch(on_rim)

    def _margins_on(self, demand: Demand, patches: Patches, is_cut_off: np.ndarray) -> np.ndarray:
        """By how much each patch's peak exceeds what it needs, if it has no tint."""
        free_width_px = max(FINE_WIDTH_PX, self.asked_width_px)
        doublings = np.log2(np.maximum(patches.width_px / free_width_px, 1))
        halvings = np.log2(np.maximum(demand.long_px / patches.length_px, 1))
        winding_px = np.minimum(WINDING_PX, WINDING_SHARE * patches.length_px)
        straightness = np.maximum(1 - patches.stray_px / winding_px, 0)
        needed = demand.peak + demand.width_cost * doublings + demand.shortness_cost * halvings
        needed += demand.straightness_cost * straightness
        needed -= demand.cut_off_credit * is_cut_off
        return patches.peak + self.credit - needed


def _trace_numbers(patches: Patches, scores: np.ndarray) -> np.ndarray:
    """For each patch a number, which those share that a faint trace joins."""
    faint = (scores >= FAINT_LOGIT / SCORE_STEP) | (patches.numbers > 0)
    traces, _ = ndimage.label(faint, EIGHT_NEIGHBOURS)
    return np.array([traces[tuple(pixels[0])] for pixels in patches.pixels])
