"""The patches that the crack network marks, and their measures."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...base.filters import dilate
from ...base.windows import window_around
from .pixels import SCORE_STEP
from .skeleton import pixels_of

CONTEXT_PX = 192  # a patch is judged by what lies this far around a square
EIGHT_NEIGHBOURS = np.ones((3, 3))
LEAST_LENGTH_PX = 18  # shorter patches are mostly pits and grains
LEAST_SLENDERNESS = 2  # length over width
# A ragged outline makes a round hole seem long. It is told by its span, which is short for its
# area. So is that of a dense network of cracks, but that is many times their width.
HOLE_SPAN_SQUARED = 2  # in areas: 1 for a square, and 2 for a rectangle twice as long as wide
HOLE_SPAN_WIDTHS = 6
PEAK_QUANTILE = 0.8  # a patch's *peak* is the log odds that its surest fifth reaches
BLOT_RADIUS_PX = 7  # a *blot* is a part of a patch in which a disc of this radius fits
BLOT_FRINGE_PX = 4  # its ragged outline reaches this far beyond such discs


class Patches(NamedTuple):
    """A window's pixels by their patch's number from 1, and the measures of each patch."""

    numbers: np.ndarray
    pixels: list[np.ndarray]  # for each patch, pixels x (row, column)
    length_px: np.ndarray
    width_px: np.ndarray
    span_px: np.ndarray  # the length of the straight strip that is as spread out as the patch
    stray_px: np.ndarray  # how far its middle lies from a straight line, as a standard deviation
    peak: np.ndarray

    @classmethod
    def of(cls, marked: np.ndarray, scores: np.ndarray) -> Patches:
        """Measure the patches of a mask that is not empty.

        Length and width are those of the rectangle that has a patch's area and perimeter.
        """
        numbers, _ = ndimage.label(marked, EIGHT_NEIGHBOURS)
        rows, columns = pixels_of(marked)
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
        # A straight strip has a variance of a twelfth of its length squared, and so of its width.
        variance_along, variance_across = _principal_variances(rows, columns, index)
        return cls(
            numbers=numbers,
            pixels=np.split(np.column_stack([rows, columns]), starts[1:]),
            length_px=length_px,
            width_px=width_px,
            span_px=np.sqrt(12 * variance_along),
            stray_px=np.sqrt(np.maximum(variance_across - width_px**2 / 12, 0)),
            peak=SCORE_STEP * scores[rows[at_peak], columns[at_peak]],
        )

    @property
    def is_line(self) -> np.ndarray:
        """For each patch, whether it is long and slender enough for a crack."""
        is_long = self.length_px >= np.maximum(LEAST_LENGTH_PX, LEAST_SLENDERNESS * self.width_px)
        is_hole = self.span_px**2 < HOLE_SPAN_SQUARED * self.length_px * self.width_px
        is_hole &= self.span_px < HOLE_SPAN_WIDTHS * self.width_px
        return is_long & ~is_hole

    def touch(self, mask: np.ndarray) -> np.ndarray:
        """For each patch, whether it has a pixel in a mask of the window."""
        return np.bincount(self.numbers[mask], minlength=len(self.peak) + 1)[1:] > 0

    def mask(self, chosen: np.ndarray) -> np.ndarray:
        """The pixels of the patches for which `chosen` is true."""
        mask = np.zeros(self.numbers.shape, bool)
        for index in np.flatnonzero(chosen):
            mask[tuple(self.pixels[index].T)] = True
        return mask

    def without_blots(self, index: int) -> np.ndarray:
        """What is left of a patch without its blots, as pixels x (row, column)."""
        pixels = self.pixels[index]
        box = window_around(*pixels.T).grown(1)
        places = tuple((pixels - box[:2]).T)
        outside = np.ones(box.shape, bool)
        outside[places] = False
        centres = ~dilate(outside, BLOT_RADIUS_PX)
        return pixels[~dilate(centres, BLOT_RADIUS_PX + BLOT_FRINGE_PX)[places]]


def _principal_variances(
    rows: np.ndarray, columns: np.ndarray, index: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each patch, the variance of its pixels along its principal axis, and across it."""

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(index, values) / np.bincount(index)

    down = rows - mean(rows)[index]
    across = columns - mean(columns)[index]
    total = mean(down**2 + across**2)
    unevenness = np.hypot(mean(down**2 - across**2), 2 * mean(down * across))
    return (total + unevenness) / 2, (total - unevenness) / 2
