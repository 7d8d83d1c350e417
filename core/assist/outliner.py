"""Click to outline: a patch's polygon, from a click in it and more clicks that add or take away."""

from __future__ import annotations

import copy
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.job import Job
from ..base.windows import Window, window_around
from ..raster.orthophoto import Orthophoto
from ..regions.outlines import trace_outlines
from ..regions.runs import Runs
from .cues import Seed
from .looks import Question
from .patch_edges import draw_patch
from .patch_search import search_patch
from .pictures import Pictures, Raster, shown_pixel
from .spreading import spread_patch


class Click(NamedTuple):
    """A point on the map, and whether it belongs to the patch or is to be left out."""

    x: float
    y: float
    adds: bool = True


class Outliner:
    """Outlines patches within `view`, the window of the photo that the user sees.

    Making one reads nothing. Its methods may be called from any thread.
    """

    def __init__(self, photo: Orthophoto, view: Window) -> None:
        self.photo = photo
        self.view = view.clipped(photo.grid.shape)
        self._pictures = Pictures(photo)
        self._patches: dict[tuple[Seed, ...], Raster | None] = {}
        self._lock = threading.Lock()

    def with_view(self, view: Window) -> Outliner:
        """An outliner for another part of the photo, which goes on with the outline in hand."""
        other = copy.copy(self)
        other._patches = self._patches.copy()
        other.view = view.clipped(self.photo.grid.shape)
        return other

    def prepare(self, job: Job | None = None) -> None:
        """Read the view ahead, so that a patch many thousands of pixels wide is quick too.

        This is optional, and changes no outline.
        """
        self._pictures.prepare(self.view, job or Job())

    def outline(self, clicks: Sequence[Click]) -> bytes | None:
        """A valid multipolygon as WKB in map coordinates, for all the clicks so far, in order.

        Each click corrects the outline of those before it. Clicks off the photo or on nodata are
        ignored. None if nothing is left.
        """
        seeds = []
        for click in clicks:
            pixel = shown_pixel(self.photo, click.x, click.y)
            if pixel is not None:
                seeds.append(Seed(*pixel, click.adds))
        patch = None
        for count in range(1, len(seeds) + 1):
            patch = self._patch_after(tuple(seeds[:count]), patch)
        return None if patch is None else self._trace(patch)

    def _patch_after(self, seeds: tuple[Seed, ...], before: Raster | None) -> Raster | None:
        """The mask after the last of these clicks, which is kept for the next and for undo."""
        with self._lock:
            if seeds not in self._patches:
                if len(seeds) == 1:
                    self._patches.clear()
                self._patches[seeds] = self._find_patch(seeds, before)
            return self._patches[seeds]

    def _find_patch(self, seeds: Sequence[Seed], before: Raster | None) -> Raster | None:
        adds_at = {(seed.row, seed.column): seed.adds for seed in seeds}  # the later click counts
        seeds = [seed for seed in seeds if adds_at[seed.row, seed.column] == seed.adds]
        if not any(seed.adds for seed in seeds):
            return None
        # The user may have moved the view since the earlier clicks.
        rows, columns, _ = np.transpose(seeds)
        view = self.view.joined(window_around(rows, columns))
        if before is not None:
            view = view.joined(before.window)
        question = Question(self._pictures, view, seeds, before)
        return draw_patch(question, spread_patch(question, search_patch(question)))

    def _trace(self, patch: Raster) -> bytes | None:
        """The outline of a mask, along the edges of the photo's pixels."""
        runs = Runs.from_pixels(patch.values.view(np.uint8))
        if not len(runs):
            return None
        outlines = trace_outlines(runs.with_values(np.zeros(len(runs), np.int32)))
        window = patch.window
        pixel_size = np.divide(window.shape, patch.values.shape)[::-1]
        corners = np.ceil(outlines.corners * pixel_size - 0.5) + np.array([window.left, window.top])
        (wkb,) = outlines.wkb(self.photo.grid.to_map(corners))
        return wkb
