"""Whether the network is sure enough of a patch that it has marked.

It is surer of any dark shape the wider that is, so a wide patch must reach higher log odds than a
fine one. That holds most on carving and painting, whose wide, short or straight dark lines are
shadow, paint and ironwork. For example, a long, winding patch 16 pixels wide needs log odds of
0.9 on plain wall, and 3.5 on a statue.

docs/accuracy.md says how the numbers were chosen.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...base.windows import Window
from .pixels import SCORE_STEP
from .surface_kind import SurfaceKinds

EIGHT_NEIGHBOURS = np.ones((3, 3))
LEAST_LENGTH_PX = 18  # shorter patches are mostly pits and grains
LEAST_SLENDERNESS = 2  # length over width
PEAK_QUANTILE = 0.8  # a patch's *peak* is the log odds that its surest fifth reaches
FINE_WIDTH_PX = 4  # up to this width, a patch needs the same peak
WINDING_PX = 4  # a patch that strays this far from a straight line is not straight at all...
WINDING_SHARE = 0.02  # ...nor is a short one that strays by this share of its length
FAINT_LOGIT = -2.5  # the network still has an inkling of a crack above this
CONTINUATION_CREDIT = 1.0  # in log odds, for a patch that such an inkling joins to a crack
UNKNOWN_PLAINNESS = 0.5  # without the pretrained network


class Demand(NamedTuple):
    """The peak that a long, fine and winding patch needs, and what others need more."""

    peak: float
    width_cost: float  # for each doubling of the width
    shortness_cost: float  # for each halving of the length below `long_px`
    long_px: float
    straightness_cost: float  # for a dead straight patch
    cut_off_credit: float  # for one that runs out of the photo, so that only a part of it is seen


ON_PLAIN_WALL = Demand(
    peak=0.5,
    width_cost=0.2,
    shortness_cost=0.55,
    long_px=100,
    straightness_cost=0,
    cut_off_credit=0.9,
)
ON_ORNAMENT = Demand(
    peak=0.5,
    width_cost=1.5,
    shortness_cost=0.3,
    long_px=400,
    straightness_cost=1.0,
    cut_off_credit=0,
)


class Patches(NamedTuple):
    """A window's pixels by their patch's number from 1, and the measures of each patch."""

    numbers: np.ndarray
    pixels: list[np.ndarray]  # for each patch, pixels x (row, column)
    length_px: np.ndarray
    width_px: np.ndarray
    stray_px: np.ndarray  # how far its middle lies from a straight line, as a standard deviation
    peak: np.ndarray

    @classmethod
    def of(cls, marked: np.ndarray, scores: np.ndarray) -> Patches:
        """Measure the patches of a mask that is not empty.

        Length and width are those of the rectangle that has a patch's area and perimeter.
        """
        numbers, _ = ndimage.label(marked, EIGHT_NEIGHBOURS)
        rows, columns = np.nonzero(marked)
        order = np.lexsort((scores[rows, columns], numbers[rows, columns]))
        rows = rows[order]
        columns = columns[order]
        index = numbers[rows, columns] - 1
        area = np.bincount(index)
        starts = np.cumsum(area) - area
        at_peak = starts + (PEAK_QUANTILE * area).astype(int)

        outside = np.pad(~marked, 1, constant_values=True)
        open_sides = np.zeros(len(index))
        for down, across in ((0, 1), (1, 0), (1, 2), (2, 1)):
            open_sides += outside[rows + down, columns + across]
        perimeter = np.bincount(index, open_sides) * np.pi / 4  # the steps overstate it
        length_px = perimeter / 4 + np.sqrt(np.maximum((perimeter / 4) ** 2 - area, 0))
        width_px = area / length_px
        # A straight strip has a variance across it too: a twelfth of its width squared.
        stray_variance = _least_variance(rows, columns, index) - width_px**2 / 12
        return cls(
            numbers=numbers,
            pixels=np.split(np.column_stack([rows, columns]), starts[1:]),
            length_px=length_px,
            width_px=width_px,
            stray_px=np.sqrt(np.maximum(stray_variance, 0)),
            peak=SCORE_STEP * scores[rows[at_peak], columns[at_peak]],
        )

    @property
    def is_line(self) -> np.ndarray:
        """For each patch, whether it is long and slender enough for a crack."""
        return self.length_px >= np.maximum(LEAST_LENGTH_PX, LEAST_SLENDERNESS * self.width_px)

    def touch(self, mask: np.ndarray) -> np.ndarray:
        """For each patch, whether it has a pixel in a mask of the window."""
        return np.bincount(self.numbers[mask], minlength=len(self.peak) + 1)[1:] > 0

    def mask(self, chosen: np.ndarray) -> np.ndarray:
        """The pixels of the patches for which `chosen` is true."""
        mask = np.zeros(self.numbers.shape, bool)
        for index in np.flatnonzero(chosen):
            mask[tuple(self.pixels[index].T)] = True
        return mask


@dataclass(frozen=True)
class Evidence:
    """`credit` is added to every peak. Widths up to `asked_width_px` cost nothing.

    `kinds` is None without the pretrained network. `shape` is the view's.
    """

    credit: float
    asked_width_px: float
    kinds: SurfaceKinds | None
    shape: tuple[int, int]

    def convinces(self, patches: Patches, scores: np.ndarray, window: Window) -> np.ndarray:
        """For each patch in a window of the view, whether it passes for a crack."""
        margins = self._margins(patches, window)
        is_sure = margins >= 0
        is_nearly = ~is_sure & (margins >= -CONTINUATION_CREDIT)
        if not is_sure.any() or not is_nearly.any():
            return is_sure
        faint = (scores >= FAINT_LOGIT / SCORE_STEP) | (patches.numbers > 0)
        traces, _ = ndimage.label(faint, EIGHT_NEIGHBOURS)
        trace = np.array([traces[tuple(pixels[0])] for pixels in patches.pixels])
        return is_sure | (is_nearly & np.isin(trace, trace[is_sure]))

    def _margins(self, patches: Patches, window: Window) -> np.ndarray:
        """By how much each patch's peak exceeds what it needs."""
        rows, columns = np.ogrid[window.slices]
        on_rim = np.isin(rows, (0, self.shape[0] - 1)) | np.isin(columns, (0, self.shape[1] - 1))
        is_cut_off = patches.touch(on_rim)
        if_plain = self._margins_on(ON_PLAIN_WALL, patches, is_cut_off)
        if_ornate = self._margins_on(ON_ORNAMENT, patches, is_cut_off)

        plainness = np.full(len(patches.peak), UNKNOWN_PLAINNESS)
        if self.kinds:
            matters = patches.is_line & (if_plain >= -CONTINUATION_CREDIT) & (if_ornate < 0)
            for index in np.flatnonzero(matters):
                plainness[index] = self.kinds.plainness(patches.pixels[index] + window[:2])
        return np.where(patches.is_line, if_ornate + plainness * (if_plain - if_ornate), -np.inf)

    def _margins_on(self, demand: Demand, patches: Patches, is_cut_off: np.ndarray) -> np.ndarray:
        free_width_px = max(FINE_WIDTH_PX, self.asked_width_px)
        doublings = np.log2(np.maximum(patches.width_px / free_width_px, 1))
        halvings = np.log2(np.maximum(demand.long_px / patches.length_px, 1))
        winding_px = np.minimum(WINDING_PX, WINDING_SHARE * patches.length_px)
        straightness = np.maximum(1 - patches.stray_px / winding_px, 0)
        needed = demand.peak + demand.width_cost * doublings + demand.shortness_cost * halvings
        needed += demand.straightness_cost * straightness
        needed -= demand.cut_off_credit * is_cut_off
        return patches.peak + self.credit - needed


def _least_variance(rows: np.ndarray, columns: np.ndarray, index: np.ndarray) -> np.ndarray:
    """For each patch, the variance of its pixels across its principal axis."""

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(index, values) / np.bincount(index)

    down = rows - mean(rows)[index]
    across = columns - mean(columns)[index]
    unevenness = np.hypot(mean(down**2 - across**2), 2 * mean(down * across))
    return (mean(down**2 + across**2) - unevenness) / 2
