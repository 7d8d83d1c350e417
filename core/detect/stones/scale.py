"""How far to reduce a photo, so that the network sees its courses at the height that it knows.

Without traced stones, samples of the wall are tried at every size, halving each time. At a wrong
size the network sees little masonry or unsure joints, so the size with the most clear stones wins.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from scipy import ndimage

from ...base.job import Job
from ...base.windows import Window, tile_windows
from ...raster.orthophoto import Orthophoto
from ...regions.runs import Runs
from ..cracks.view import View
from .basins import NO_STONE, Contacts, number_stones, sure_stones
from .courses import weighted_median
from .network import look_at

COURSE_PX = 24  # what the network is best at. It was trained on courses of 13 to 46 pixels
KNOWN_HEIGHTS_PX = (9, 60)
SAMPLE_PX = 256  # of the view
MOST_SAMPLES = 16
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
LEAST_VIEW_PX = 48  # two courses
CLEAR_JOINT = 0.7  # the mean chance of a gap around a stone that is clearly one
LEAST_JOINTED = 0.5  # the share of a clear stone's outline that it shares with other stones
LEAST_STONES = 3  # fewer, in all samples together, are chance


def reduction_for(course_px: float) -> int:
    """The whole factor that brings a course of so many pixels nearest to `COURSE_PX`."""
    factors = np.maximum([course_px // COURSE_PX, course_px // COURSE_PX + 1], 1)
    return int(factors[np.abs(np.log(course_px / factors / COURSE_PX)).argmin()])


def estimate_course_px(photo: Orthophoto, job: Job) -> float | None:
    """The usual height of a course in pixels of the photo, or None if it shows no masonry."""
    shorter_side = min(photo.surveyed_window.shape)
    reductions = [2**power for power in range(max(shorter_side // LEAST_VIEW_PX, 1).bit_length())]
    best_share = 0.0
    course_px = None
    for reduction in job.each(reductions):
        view = View(photo, photo.surface, reduction)
        samples = list(job.quiet().map(partial(_clear_stones, view), _sample_windows(view)))
        heights_px, pixels, surveyed = (np.hstack(part) for part in zip(*samples))
        share = pixels.sum() / max(surveyed.sum(), 1)
        if len(pixels) >= LEAST_STONES and share > best_share:
            best_share = share
            course_px = reduction * weighted_median(heights_px, np.sqrt(pixels))
    return course_px


def _sample_windows(view: View) -> list[Window]:
    """Squares of the view that are spread over what is surveyed."""
    windows = tile_windows(view.shape, SAMPLE_PX, SAMPLE_PX)
    surface = view.surface or Runs.everywhere(view.photo.grid.shape)
    # Steps of the golden ratio never fall in with the length of a row.
    shares = np.arange(1, MOST_SAMPLES + 1) * GOLDEN_RATIO % 1
    positions = surface.positions((shares * surface.length.sum()).astype(np.int64))
    rows, columns = np.array(np.divmod(positions, surface.stride)) // (SAMPLE_PX * view.reduction)
    windows_in_row = math.ceil(view.shape[1] / SAMPLE_PX)
    return [windows[index] for index in np.unique(rows * windows_in_row + columns)]


def _clear_stones(view: View, window: Window) -> tuple[np.ndarray, np.ndarray, int]:
    """The height and the area of each clear stone in a window, and the area that is surveyed."""
    chances, surveyed = look_at(view, window, twice=False)
    numbers = number_stones(chances, surveyed, COURSE_PX / 2)
    count = numbers.max() + 1
    contacts = Contacts.of(numbers)
    stones = np.concatenate([contacts.lower, contacts.higher])
    is_joint = np.tile(contacts.lower != NO_STONE, 2)
    gaps = np.tile(chances.gap.flat[contacts.position], 2)
    outline = np.bincount(stones, minlength=count)
    jointed = np.bincount(stones, is_joint, count)
    is_clear = sure_stones(numbers, chances) & (jointed > LEAST_JOINTED * outline)
    is_clear &= np.bincount(stones, gaps * is_joint, count) > CLEAR_JOINT * jointed

    pixels = np.bincount(numbers.ravel(), minlength=count)[is_clear]
    boxes = ndimage.find_objects(numbers)
    lengths = [max(numbers[boxes[number - 1]].shape) for number in np.flatnonzero(is_clear)]
    heights_px = pixels / np.array(lengths)
    lowest, highest = KNOWN_HEIGHTS_PX
    is_known = (heights_px >= lowest) & (heights_px <= highest)
    return heights_px[is_known], pixels[is_known], int(surveyed.sum())
