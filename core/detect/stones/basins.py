"""From the network's chances to numbered stones: a watershed, whose weak borders are dissolved.

A joint that fades for part of its length would let two stones run together under any threshold.
So the wall is first cut into too many basins, and each border is then judged over all its length.
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.segmentation import watershed

from ...base.filters import dilate, smooth
from .network import Chances

NO_STONE = 0
SEED_GAP = 0.2  # basins grow from where the chance of a gap is lower than this
WEAK_BORDER = 0.35  # the mean chance of a gap along a border that is no joint
LEAST_MASONRY = 0.6  # the mean chance of masonry over a stone
SURE_MASONRY = 0.96  # which patterns in plaster, and the blocks of a JPEG, hardly ever reach
SMALLEST_STONE = 0.06  # in squares as high as a course; anything smaller is a pebble in a joint
LARGEST_SPECK = 0.3  # in the same squares
LARGEST_STAIN = 1.5  # a smaller basin that looks like no masonry may be part of a stone
JOINT_SLOPE = 0.05  # for each pixel into a wide joint, so that the basins meet in its middle


class Contacts(NamedTuple):
    """Pairs of pixels side by side that have different numbers.

    The first of each pair is at `position` in the flattened image, and the second `step` further.
    """

    position: np.ndarray
    step: np.ndarray
    lower: np.ndarray  # the lower of the two numbers
    higher: np.ndarray

    @classmethod
    def of(cls, numbers: np.ndarray) -> Contacts:
        """Those in an image of rows x columns."""
        columns = numbers.shape[1]
        line = numbers.ravel()
        beside = np.flatnonzero(line[:-1] != line[1:])
        beside = beside[beside % columns != columns - 1]
        above = np.flatnonzero(line[:-columns] != line[columns:])
        position = np.concatenate([beside, above])
        step = np.repeat([1, columns], [len(beside), len(above)])
        both = line[position], line[position + step]
        return cls(position, step, np.minimum(*both), np.maximum(*both))

    def borders(self) -> tuple[np.ndarray, np.ndarray]:
        """The two numbers of each border, as n x 2, and the border of each contact."""
        base = int(self.higher.max(initial=0)) + 1
        keys, border = np.unique(self.lower * np.int64(base) + self.higher, return_inverse=True)
        return np.column_stack(np.divmod(keys, base)), border


def number_stones(chances: Chances, surveyed: np.ndarray, course_px: float) -> np.ndarray:
    """Rows x columns of each stone's number, up to the middle of its joints, or `NO_STONE`."""
    is_masonry = chances.masonry > 0.5
    gap = chances.gap
    basins = _flood(smooth(gap), is_masonry, _without_specks(surveyed, course_px))
    count = int(basins.max()) + 1
    pixels = np.bincount(basins.ravel(), minlength=count)
    masonry = np.bincount(basins.ravel(), chances.masonry.ravel(), count)
    # Plaster or a window must not swallow the stones beside it, however faint its edge is.
    is_other = (masonry < 0.5 * pixels) & (pixels > LARGEST_STAIN * course_px**2)
    basins[is_other[basins]] = NO_STONE
    merged = _dissolve_borders(basins, gap, pixels, SMALLEST_STONE * course_px**2)
    pixels = np.bincount(merged, pixels, count)
    is_stone = np.bincount(merged, masonry, count) > LEAST_MASONRY * pixels
    is_stone &= pixels >= SMALLEST_STONE * course_px**2
    return np.where(is_stone[merged], merged, NO_STONE).astype(np.int32)[basins]


def sure_stones(numbers: np.ndarray, chances: Chances) -> np.ndarray:
    """For each number up to the highest, whether it is a stone that is surely masonry."""
    pixels = np.bincount(numbers.ravel())
    is_sure = np.bincount(numbers.ravel(), chances.masonry.ravel()) > SURE_MASONRY * pixels
    is_sure[NO_STONE] = False
    return is_sure


def _without_specks(surveyed: np.ndarray, course_px: float) -> np.ndarray:
    """The mask with its small holes filled: a putlog hole or a lamp makes no hole in a stone."""
    if surveyed.all():
        return surveyed
    holes, _ = ndimage.label(~surveyed)
    is_speck = np.bincount(holes.ravel()) < LARGEST_SPECK * course_px**2
    is_speck[np.concatenate([holes[0], holes[-1], holes[:, 0], holes[:, -1]])] = False
    return surveyed | is_speck[holes]


def _flood(gap: np.ndarray, is_masonry: np.ndarray, surveyed: np.ndarray) -> np.ndarray:
    """Numbered basins, of masonry or of anything else, and 0 for what is not surveyed."""
    is_calm = gap < np.where(is_masonry, SEED_GAP, 0.5)
    is_calm &= is_masonry | ~dilate(is_masonry, 1)  # so that no core holds both
    cores = ~dilate(~is_calm, 1) & surveyed  # which also cuts the narrowest necks
    basins, _ = ndimage.label(cores)
    # Only the rims of the cores need take part, which saves most of the time.
    is_open = dilate(~cores, 1) & surveyed
    into_joint_px = ndimage.distance_transform_cdt(gap > 0.5)
    heights = np.minimum(gap, 0.8) + JOINT_SLOPE * into_joint_px + 0.01 * gap
    return np.where(is_open, watershed(heights, basins * is_open, mask=is_open), basins)


def _dissolve_borders(
    basins: np.ndarray, gap: np.ndarray, pixels: np.ndarray, least_pixels: float
) -> np.ndarray:
    """For each basin, the one that it ends up in. The weakest border goes first."""
    contacts = Contacts.of(basins)
    pairs, border = contacts.borders()
    heights = np.maximum(gap.flat[contacts.position], gap.flat[contacts.position + contacts.step])
    # By basin and neighbour: the sum of the heights along their border, and its length.
    borders: list[dict[int, tuple[float, int]]] = [{} for _ in pixels]
    queue = []
    sums = np.bincount(border, heights).tolist()
    for (first, second), total, length in zip(pairs.tolist(), sums, np.bincount(border).tolist()):
        if first != NO_STONE:
            borders[first][second] = borders[second][first] = (total, length)
            queue.append((total / length, first, second))
    heapq.heapify(queue)

    sizes = pixels.tolist()
    merges = []
    while queue:
        mean, kept, gone = heapq.heappop(queue)
        total, length = borders[kept].get(gone, (-1, 1))
        is_current = mean == total / length
        if not is_current or (
            mean >= WEAK_BORDER and min(sizes[kept], sizes[gone]) >= least_pixels
        ):
            continue
        merges.append((kept, gone))
        sizes[kept] += sizes[gone]
        for other, (total, length) in borders[gone].items():
            del borders[other][gone]
            if other != kept:
                earlier_total, earlier_length = borders[kept].get(other, (0, 0))
                joined = (total + earlier_total, length + earlier_length)
                borders[kept][other] = borders[other][kept] = joined
                heapq.heappush(queue, (joined[0] / joined[1], kept, other))
        borders[gone] = {}

    merged = np.arange(len(pixels))
    for kept, gone in reversed(merges):
        merged[gone] = merged[kept]
    return merged
