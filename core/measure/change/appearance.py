"""Where the wall looks different in two photos that lie on each other, in one light.

Three signs are read from the photos' difference: a sharp one, as of a new crack; a faint, broad
one, as of a stain; and unrest, as where a surface has flaked to another of the same colour. Each
must stand well above what it is on the part of the wall that both surveys map alike.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...base.filters import dilate, smooth
from ...base.job import Job
from ...base.windows import Window
from ...raster.resampling import Picture
from ...raster.sampling import spread_windows

SAMPLED_WINDOWS = 24
SAMPLED_SIDE = 192  # pixels
SHARP_PASSES = 2  # of the 3 x 3 filter, which blur over one pixel
BROAD_PASSES = 10  # more, which blur over two and a half
SLIP_PIXELS = 0.5  # an edge may differ by what so small a misfit would explain
# For the three signs: how many times its usual size each must be, and the least and the most that
# is asked of it, as a share of white. The most keeps a poor pair of photos from hiding everything.
TIMES_USUAL = np.array([5.0, 4.0, 2.5])
LEAST_DIFFERENCE = np.array([10, 5, 4]) / 255
MOST_DIFFERENCE = np.array([40, 20, 16]) / 255
SPREAD_PIXELS = 2  # a change's own rim differs less than its middle, and counts with it
MARGIN = SHARP_PASSES + BROAD_PASSES + 1 + SPREAD_PIXELS + 1


@dataclass(frozen=True)
class Appearance:
    """Two pictures of colours from 0 to 1, and the size from which each sign is a difference."""

    earlier: Picture
    later: Picture
    limits: np.ndarray

    @classmethod
    def of(
        cls,
        earlier: Picture,
        later: Picture,
        mapped_alike: Callable[[Window], np.ndarray],
        job: Job,
    ) -> Appearance:
        """`mapped_alike` gives the pixels of a window that have one class in both surveys."""

        def sample(window: Window) -> np.ndarray:
            around = window.grown(MARGIN)
            signs, valid = _signs(earlier, later, around, slip_pixels=0)
            rows, columns = window.within(around)
            return signs[:, rows, columns][:, valid[rows, columns] & mapped_alike(window)]

        windows = spread_windows(earlier.shape, SAMPLED_WINDOWS, SAMPLED_SIDE)
        samples = np.hstack(list(job.map(sample, windows)))
        usual = np.median(samples, axis=1) if samples.size else 0
        return cls(earlier, later, np.clip(TIMES_USUAL * usual, LEAST_DIFFERENCE, MOST_DIFFERENCE))

    def differs(self, window: Window) -> np.ndarray:
        """The window's rows x columns of bool. What a photo does not show may differ."""
        around = window.grown(MARGIN)
        signs, valid = _signs(self.earlier, self.later, around, SLIP_PIXELS)
        stands_out = np.asarray((signs > self.limits[:, None, None]).any(0))
        return np.asarray((dilate(stands_out, SPREAD_PIXELS) | ~valid)[window.within(around)])


def _signs(
    earlier: Picture, later: Picture, window: Window, slip_pixels: float
) -> tuple[np.ndarray, np.ndarray]:
    """The three signs as 3 x rows x columns, rough within `MARGIN`; and where both have data."""
    before, valid = earlier.read_padded(window)
    after, later_valid = later.read_padded(window)
    valid = valid & later_valid
    if len(before) != len(after):  # one photo is grey
        before = before.mean(0, keepdims=True)
        after = after.mean(0, keepdims=True)
    difference = _blur((after - before) * valid, SHARP_PASSES)
    # Only an edge that both photos have excuses a difference.
    steepness = np.minimum(_steepness(before.mean(0)), _steepness(after.mean(0))) * valid
    excuse = np.float32(slip_pixels) * _blur(steepness, SHARP_PASSES)
    sharp = np.maximum(np.abs(difference).max(0) - excuse, 0)
    broad = np.abs(_blur(difference, BROAD_PASSES)).max(0) - _blur(excuse, BROAD_PASSES) / 2
    return np.array([sharp, broad, _blur(sharp, BROAD_PASSES)]), valid


def _blur(image: np.ndarray, passes: int) -> np.ndarray:
    for _ in range(passes):
        image = smooth(image)
    return image


def _steepness(grey: np.ndarray) -> np.ndarray:
    """The change of tone from one pixel to the next."""
    down, across = np.gradient(grey)
    return np.asarray(np.sqrt(down**2 + across**2))
