"""Adding up the pixels of a comparison, by class and by zone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...base.windows import Window
from ...regions.runs import expand_ranges
from ..zones import Zones

FIGURES = ("before", "after", "gained", "lost", "same", "jitter", "unseen")


class Verdicts(NamedTuple):
    """For each pixel: its shared codes in both maps, or 0, and whether their difference counts.

    One that `is_unseen` would count, but the wall looks the same there.
    """

    before: np.ndarray
    found: np.ndarray
    is_real: np.ndarray
    is_unseen: np.ndarray

    def tally(self, group: np.ndarray | int, groups: int, classes: int) -> np.ndarray:
        """Groups x classes x `FIGURES`, of pixels in one line that each belong to a group."""

        def by_class(codes: np.ndarray, chosen: np.ndarray | slice = np.s_[:]) -> np.ndarray:
            cells = codes + group * (classes + 1) if groups > 1 else codes
            counts = np.bincount(cells[chosen], minlength=groups * (classes + 1))
            return counts.reshape(groups, classes + 1)[:, 1:]

        before = by_class(self.before)
        after = by_class(self.found)
        gained = by_class(self.found, self.is_real)
        lost = by_class(self.before, self.is_real)
        figures = {
            "before": before,
            "after": after,
            "gained": gained,
            "lost": lost,
            "same": before - lost,
            "jitter": after - (before + gained - lost),
            "unseen": by_class(self.before, self.is_unseen) + by_class(self.found, self.is_unseen),
        }
        return np.dstack([figures[name] for name in FIGURES])


class ZonePixels(NamedTuple):
    """The `zones` in a tile, and each pair of a `zone` among those and a `pixel` of the tile."""

    zones: np.ndarray
    zone: np.ndarray
    pixel: np.ndarray

    @classmethod
    def of(cls, zones: Zones | None, window: Window) -> ZonePixels:
        """For a tile's window; empty without zones."""
        if zones is None:
            nothing = np.zeros(0, int)
            return cls(nothing, nothing, nothing)
        runs = zones.runs.within_rows(window)
        left = np.clip(runs.column, window.left, window.right)
        right = np.clip(runs.column + runs.length, window.left, window.right)
        inside = right > left
        first = (runs.row - window.top) * window.shape[1] + (left - window.left)
        run, pixel = expand_ranges(first[inside], (right - left)[inside])
        present, zone = np.unique(runs.value[inside], return_inverse=True)
        return cls(present, zone[run], pixel)
