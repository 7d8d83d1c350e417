"""Trace a crack: its line and its width, from a click on each of its ends."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage
from skimage.measure import approximate_polygon

from ..base.filters import luminance
from ..base.windows import window_around
from ..detect.cracks.branches import Branch
from ..detect.cracks.lines import measure_line
from ..detect.cracks.view import View
from ..detect.cracks.widths import Gauged, gauge_branches
from ..legend.crack_widths import LINE_COLUMNS
from ..raster.orthophoto import Orthophoto
from ..regions.shapes import LINE_DETAILS, Line
from ..regions.wkb import line_wkb
from .crack_path import darkest_path, snap_to_valley
from .pictures import shown_pixel
from .valleys import Valleys

SNAP_PX = 6.0  # about how far a click may miss its crack
MOST_SNAP_PX = 60.0
TOLERANCE_PX = 0.3  # leaving out vertices moves the line by no more, and shortens it by under 1%
HEADING_PX = 8  # the direction of a line's end is taken over so long
STRETCH_PX = 150  # a crack is taken to keep roughly one width for so long
FARTHEST_PX = 48  # the wall is sought this far to each side
LEAST_RISE_SHARE = 0.25  # of a valley's whole depth: a smaller rise is a bump in its floor


@dataclass(frozen=True)
class TracedCrack:
    """A crack's n x 2 points on the map, and its `values` by the names in `LINE_COLUMNS`.

    It has no `crack` number. Metres, millimetres and the width band are None without a scale.
    """

    points: np.ndarray
    values: dict[str, Any]

    @property
    def wkb(self) -> bytes:
        """The line as WKB."""
        return line_wkb(self.points)

    @property
    def line(self) -> Line:
        """As a survey holds a line that was drawn by hand."""
        values = self.values
        details = {name: values[name] for name in LINE_DETAILS if values.get(name) is not None}
        return Line(self.points, None, values["mean_mm"], bool(values["unresolved"]), details)


def trace_crack(
    photo: Orthophoto,
    start: tuple[float, float],
    end: tuple[float, float],
    snap_px: float = SNAP_PX,
) -> TracedCrack | None:
    """The dark line between two points (x, y) of the map, measured as detected cracks are.

    A point moves onto a line that is within about `snap_px` pixels of the photo. None if a point
    is off the photo or on nodata, or if both come to the same pixel.
    """
    start_pixel = shown_pixel(photo, *start)
    end_pixel = shown_pixel(photo, *end)
    if start_pixel is None or end_pixel is None:
        return None
    valleys = Valleys(photo)
    snap_px = min(max(snap_px, SNAP_PX), MOST_SNAP_PX)
    first = snap_to_valley(valleys, start_pixel, snap_px)
    last = snap_to_valley(valleys, end_pixel, snap_px)
    if (first == last).all():
        return None
    path = darkest_path(valleys, first, last)
    path = _begin_beside(photo, path, start_pixel)
    path = _begin_beside(photo, path[::-1], end_pixel)[::-1]
    gauged = _gauge(photo, path)
    line = approximate_polygon(gauged.line, TOLERANCE_PX)
    _, *names = LINE_COLUMNS
    values = measure_line(line, gauged, photo.grid, reduction=1)
    return TracedCrack(photo.grid.to_map(line), dict(zip(names, values)))


def _begin_beside(photo: Orthophoto, path: np.ndarray, click: tuple[int, int]) -> np.ndarray:
    """A path of n x (row, column), carried straight on until its first pixel is level with a click.

    A crack fades towards its tip, so snapping alone would shorten it. And a path needs about half
    the crack's width to find the middle, so that much is dropped first.
    """
    dropped = _half_width_px(photo, path[:STRETCH_PX])
    if len(path) < 2 * (dropped + HEADING_PX):
        return path
    path = path[dropped:]
    heading = path[0] - path[dropped + HEADING_PX]
    heading = heading / max(np.hypot(*heading), 1)
    steps = np.arange(round((click - path[0]) @ heading), 0, -1)
    tip = np.rint(path[0] + steps[:, None] * heading).astype(int)
    return np.vstack([tip.clip(0, np.subtract(photo.grid.shape, 1)), path])


def _gauge(photo: Orthophoto, pixels: np.ndarray) -> Gauged:
    """Measure the crack along n x (row, column)."""
    stretches = np.array_split(pixels, math.ceil(len(pixels) / STRETCH_PX))
    radii = [np.full(len(stretch), _half_width_px(photo, stretch)) for stretch in stretches]
    branch = Branch(pixels[:, ::-1], np.concatenate(radii), end_links=(1, 1))
    (gauged,) = gauge_branches(View(photo, None, reduction=1), [branch])
    return gauged


def _half_width_px(photo: Orthophoto, pixels: np.ndarray) -> int:
    """Roughly half a stretch's width, which the detector would know from the crack's outline.

    It is the least distance at which the typical brightness on both sides is half way up to that
    of the wall just beyond.
    """
    window = window_around(*pixels.T).grown(FARTHEST_PX)
    grey = luminance(photo.read(window).rgb())
    tangents = ndimage.gaussian_filter1d(pixels.astype(float), 4, axis=0, order=1, mode="nearest")
    angles = np.arctan2(*tangents.T)[:, None]
    offsets = np.arange(-FARTHEST_PX, FARTHEST_PX + 1)
    rows = pixels[:, :1] - window.top + offsets * np.cos(angles)
    columns = pixels[:, 1:] - window.left - offsets * np.sin(angles)
    profile = np.median(ndimage.map_coordinates(grey, [rows, columns], order=1), axis=0)
    to_the_right = np.maximum.accumulate(profile[FARTHEST_PX:])
    to_the_left = np.maximum.accumulate(profile[FARTHEST_PX::-1])
    rise = np.minimum(to_the_left, to_the_right) - profile[FARTHEST_PX]
    distances = np.arange(len(rise))
    wall = rise[np.minimum(3 * distances + 4, FARTHEST_PX)]
    is_half_way = rise >= np.maximum(wall / 2, LEAST_RISE_SHARE * rise[-1])
    return max(int(is_half_way.argmax()), 1)
