"""How a line looks, in measures by which two lines can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage

from .skeleton import Skeleton
from .widths import Gauged

# Two lines look alike if they differ by less than these, taken together. The first four are
# differences of natural logarithms: 0.4 is a factor of 1.5.
TOLERANCES = {
    "brightness": 0.4,
    "red over green": 0.2,
    "blue over green": 0.2,
    "width": 0.7,
    "jaggedness, in pixels": 0.5,
}
BLACK_LEVEL = 0.08  # is added before logarithms are taken, since the darkest tones are mostly noise
JAGGEDNESS_PX = 5  # a line's jaggedness is its mean distance from itself smoothed by this much


@dataclass(frozen=True)
class Looks:
    """Some branches, or none.

    `measures` is branches x the measures of `TOLERANCES`, each in units of its tolerance.
    `whole_px` has the length of each together with all that it hangs on, in pixels of the view.
    `middles` is branches x (x, y), in pixels of the photo.
    """

    measures: np.ndarray = field(default_factory=lambda: np.zeros((0, len(TOLERANCES))))
    whole_px: np.ndarray = field(default_factory=lambda: np.zeros(0))
    middles: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))

    @classmethod
    def of(cls, gauged: Sequence[Gauged], skeleton: Skeleton, paths: Sequence[list[int]]) -> Looks:
        """From one of a skeleton's branches at least, with their paths in it."""
        networks = skeleton.networks()
        return cls(
            measures=np.array([_measure(branch) for branch in gauged]) / list(TOLERANCES.values()),
            whole_px=np.bincount(networks)[networks[[path[0] for path in paths]]],
            middles=np.array([branch.middle for branch in gauged]),
        )

    @classmethod
    def joined(cls, parts: Sequence[Looks]) -> Looks:
        """The branches of all the parts."""
        parts = [cls(), *parts]
        return cls(
            measures=np.concatenate([part.measures for part in parts]),
            whole_px=np.concatenate([part.whole_px for part in parts]),
            middles=np.concatenate([part.middles for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.whole_px)


def _measure(branch: Gauged) -> tuple[float, ...]:
    red, green, blue = np.log(np.median(branch.colours, axis=0) + BLACK_LEVEL)
    width = np.log(np.median(branch.widths_px) + 1)
    return green, red - green, blue - green, width, _jaggedness(branch.line)


def _jaggedness(line: np.ndarray) -> float:
    """How far a line strays sideways from a smoother one. A brush strays less than a crack."""
    smoother = ndimage.gaussian_filter1d(line, JAGGEDNESS_PX, axis=0, mode="nearest")
    tangents = np.gradient(smoother, axis=0)
    strays = line - smoother
    sideways = strays[:, 0] * tangents[:, 1] - strays[:, 1] * tangents[:, 0]
    return float(np.mean(np.abs(sideways) / np.maximum(np.hypot(*tangents.T), 1e-9)))
