"""The pretrained network over a photo of any size.

The photo is resampled so that a cell of the wanted size has the 14 pixels that the network takes.
The network sees it in windows of one fixed, overlapping grid, and each window fades into the next.
So there are no seams, and nothing depends on the tiles in which the map is painted.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.errors import UnusableInput
from ..base.filters import fill_gaps
from ..base.job import Job
from ..base.messages import tr
from ..base.windows import Window
from ..raster.orthophoto import Orthophoto
from .cache import CachedNetwork
from .dinov2 import CELL_PIXELS
from .view import PhotoView, Views, kept_views, overlap

WINDOW_CELLS = 32  # smaller windows give too little context, and larger ones only take longer
OVERLAP_CELLS = 4
GAP_MARGIN = 48  # pixels; the reach of `fill_gaps`
SURFACE_MARGIN_CELLS = 4  # around the surveyed surface, for the filters that come after
MOST_MAPPED_BYTES = 500 << 20  # of results for all cells; so many cells would take hours
SECONDS_PER_WINDOW = 1.5  # on one core of an ordinary computer
LONG_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Span:
    """A window along one axis: its first cell, and its share in each of its cells."""

    start: int
    shares: np.ndarray

    @property
    def stop(self) -> int:
        """The cell after its last."""
        return self.start + len(self.shares)

    def weights(self, cells: np.ndarray) -> np.ndarray:
        """Its share in any cells, which is 0 outside it."""
        return np.pad(self.shares, 1).take(cells - self.start + 1, mode="clip")


def overlapping_spans(cells: int) -> list[Span]:
    """The fewest windows of one length that cover an axis. In every cell their shares add to 1.

    >>> [(span.start, span.stop) for span in overlapping_spans(50)]
    [(0, 27), (23, 50)]
    """
    count = max(1, math.ceil((cells - OVERLAP_CELLS) / (WINDOW_CELLS - OVERLAP_CELLS)))
    length = math.ceil((cells + OVERLAP_CELLS * (count - 1)) / count)
    starts = np.linspace(0, cells - length, count).round().astype(int).tolist()
    from_edge = np.minimum(np.arange(length), np.arange(length)[::-1]) + 0.5
    ramp = np.minimum(from_edge, OVERLAP_CELLS).astype(np.float32)
    total = np.zeros(cells, np.float32)
    for start in starts:
        total[start : start + length] += ramp
    return [Span(start, ramp / total[start : start + length]) for start in starts]


class CellGrid:
    """The network's features of a photo, in square cells of `cell_px` of its pixels a side."""

    def __init__(
        self, photo: Orthophoto, cell_px: float, network: CachedNetwork, views: Views | None = None
    ) -> None:
        self.photo = photo
        self.cell_px = cell_px
        self._network = network
        self._view = (views or kept_views(photo))(cell_px / CELL_PIXELS)
        rows, columns = (math.ceil(length / CELL_PIXELS) for length in self._view.shape)
        self.shape = (rows, columns)
        self._windows = [
            (down, across)
            for down in overlapping_spans(rows)
            for across in overlapping_spans(columns)
        ]

    def features_at(self, pixels: np.ndarray, job: Job) -> np.ndarray:
        """Points x features, interpolated at points x (row, column) of the photo."""
        last = np.array(self.shape) - 1
        places = np.clip((pixels + 0.5) / self.cell_px - 0.5, 0, last)
        before = places.astype(int)
        # The four cells around each point, and their bilinear weights: 4 x points.
        corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])[:, None]
        rows, columns = np.moveaxis(np.minimum(before + corners, last), 2, 0)
        nearness = (1 - np.abs(before + corners - places)).prod(2).astype(np.float32)

        def weights_in(window: tuple[Span, Span]) -> np.ndarray:
            return nearness * window[0].weights(rows) * window[1].weights(columns)

        needed = [window for window in self._windows if weights_in(window).any()]
        result = np.zeros((len(pixels), self._network.feature_count), np.float32)
        for window, features in zip(needed, job.map(self._describe, needed)):
            down, across = window
            for corner, weights in enumerate(weights_in(window)):
                met = np.flatnonzero(weights)
                cells = (rows[corner, met] - down.start, columns[corner, met] - across.start)
                result[met] += features[cells] * weights[met, None]
        return result

    def map_cells(
        self,
        function: Callable[[np.ndarray], np.ndarray],
        planes: int,
        job: Job,
        parts: Sequence[Window] | None = None,
    ) -> np.ndarray:
        """Float16 planes x rows x columns of cells, over the surveyed surface; 0 far from it.

        `function` turns float32 features x cells into planes x cells, on any thread. With `parts`,
        only those windows of the photo are mapped, exactly as they would be in the whole.
        """

        def mapped(window: tuple[Span, Span]) -> np.ndarray:
            features = self._describe(window)
            columns = np.ascontiguousarray(features.reshape(-1, features.shape[2]).T)
            return function(columns).reshape(planes, *features.shape[:2])

        needed = self._surveyed_windows()
        cells = sum(len(down.shares) * len(across.shares) for down, across in needed)
        if 2 * planes * cells > MOST_MAPPED_BYTES:
            raise UnusableInput(
                tr(
                    "“{name}” is too large for the pretrained network to look at so closely: "
                    "map it in parts, with “Area to survey”.",
                    name=self.photo.name,
                )
            )
        if parts is not None:
            needed = [window for window in needed if self._reaches(window, parts)]
        result = np.zeros((planes, *self.shape), np.float16)
        for (down, across), values in zip(needed, job.map(mapped, needed)):
            shares = down.shares[:, None] * across.shares
            result[:, down.start : down.stop, across.start : across.stop] += values * shares
        return result

    def spread_points(self, count: int, most_windows: int) -> np.ndarray:
        """About `count` cells' centres, as points x (row, column) of the photo.

        They lie all over the surveyed windows or, where those are many, all over some of them.
        """
        windows = self._surveyed_windows()
        chosen = np.unique(np.linspace(0, len(windows) - 1, most_windows).round().astype(int))
        cells = []
        for index in chosen:
            down, across = windows[index]
            rows = down.start + np.flatnonzero(down.shares >= 0.5)
            columns = across.start + np.flatnonzero(across.shares >= 0.5)
            cells.append(np.dstack(np.meshgrid(rows, columns)).reshape(-1, 2))
        points = ((np.concatenate(cells) + 0.5) * self.cell_px).astype(int)
        points = points[(points < self.photo.grid.shape).all(1)]
        points = points[on_surface(self.photo, *points.T)]
        every = max(1, round(len(points) / count))
        return points[::every]

    def log_time(self, job: Job) -> None:
        """Say so if the network will take long."""
        seconds = len(self._surveyed_windows()) * SECONDS_PER_WINDOW / job.threads
        if seconds > LONG_WAIT_SECONDS:
            job.info(
                tr(
                    "The pretrained network needs about {minutes} min, unless it has seen this "
                    "photo lately.",
                    minutes=round(seconds / 60),
                )
            )

    def _surveyed_windows(self) -> list[tuple[Span, Span]]:
        surface = self.photo.surface
        if surface is None:
            return self._windows
        windows = []
        for window in self._windows:
            top, left, bottom, right = self._reach(window)
            runs = surface[surface.in_rows(top, bottom)]
            if ((runs.column < right) & (runs.column + runs.length > left)).any():
                windows.append(window)
        return windows

    def _reach(self, window: tuple[Span, Span]) -> Window:
        """The pixels of the photo on which a window has any bearing."""
        down, across = window
        cells = Window(down.start, across.start, down.stop, across.stop)
        edges = np.array(cells.grown(SURFACE_MARGIN_CELLS)) * self.cell_px
        return Window(*np.maximum(edges, 0).round().astype(int).tolist())

    def _reaches(self, window: tuple[Span, Span], parts: Sequence[Window]) -> bool:
        reach = self._reach(window)
        return any(min(overlap(reach, part).shape) > 0 for part in parts)

    def _describe(self, window: tuple[Span, Span]) -> np.ndarray:
        down, across = window
        cells = (down.start, across.start, down.stop, across.stop)
        pixels = Window(*[edge * CELL_PIXELS for edge in cells])
        return describe_window(self._view, pixels, self._network)


def describe_window(view: PhotoView, window: Window, network: CachedNetwork) -> np.ndarray:
    """Rows x columns x features of a window of whole cells; zeros where it shows nothing."""
    tile = view.read(window)
    if not tile.valid.any():
        cells = [length // CELL_PIXELS for length in window.shape]
        return np.zeros((*cells, network.feature_count), np.float32)
    if not tile.valid.all():
        tile = view.read(window, GAP_MARGIN)
    return network.features(fill_gaps(tile.rgb(), tile.valid)[(..., *tile.core)])


def on_surface(photo: Orthophoto, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Whether pixels of the photo are to be surveyed. The two arrays are broadcast together."""
    inside = (rows < photo.grid.shape[0]) & (columns < photo.grid.shape[1])
    surface = photo.surface
    if surface is None:
        return inside
    positions = rows.astype(np.int64) * surface.stride + columns
    run = np.searchsorted(surface.start, positions, side="right") - 1
    return inside & (run >= 0) & (positions < surface.stop[run])
