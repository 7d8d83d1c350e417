"""The width and colour of a crack, taken from the photo and not from the outline that was found."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...base.filters import luminance
from ...base.windows import cluster_pixels
from ...raster.orthophoto import Orthophoto
from .branches import Branch
from .view import View

STATION_STEP = 3  # a crack is measured at every third point of its line
TANGENT_STEPS = 3  # a line's direction is taken between the points this far before and after
PROFILE = np.linspace(-1, 1, 49)  # where brightness is read, in units of a profile's reach
FLANK = len(PROFILE) // 8  # so many readings at each end of a profile show the wall
LEAST_DEPTH = 0.02  # of white; a shallower valley is noise


class Gauged(NamedTuple):
    """A branch's centre line as points x (x, y), and what was measured at stations along it.

    For each station: the unit normal to the line, the width, and the RGB of the crack's middle
    from 0 to 1. The line and the widths are in pixels of the photo.
    """

    line: np.ndarray
    normals: np.ndarray
    widths_px: np.ndarray
    colours: np.ndarray

    @property
    def middle(self) -> np.ndarray:
        """The x and y half way along the line."""
        return self.line[len(self.line) // 2]


def gauge_branches(view: View, branches: Sequence[Branch]) -> list[Gauged]:
    """Measure each branch. Its width is that of the dark valley across it, at half its depth."""
    if not branches:
        return []
    lines = [branch.centre_line() * view.reduction for branch in branches]
    stations = [_place_stations(line, branch.radius) for line, branch in zip(lines, branches)]
    places, normals, radius = map(np.concatenate, zip(*stations))
    reach = (3 * radius + 4.0) * view.reduction
    widths, colours = _measure_stations(view.photo, places, normals, reach)
    bounds = np.cumsum([len(places) for places, _, _ in stations])[:-1]
    by_branch = [np.split(values, bounds) for values in (normals, widths, colours)]
    return [Gauged(*parts) for parts in zip(lines, *by_branch)]


def _place_stations(
    line: np.ndarray, radius: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Places along a line, away from its ends where it is long enough; normals; half widths."""
    inset = min(int(2 * radius.max()), (len(line) - 1) // 2)
    chosen = np.arange(inset, len(line) - inset, STATION_STEP)
    after = line[np.minimum(chosen + TANGENT_STEPS, len(line) - 1)]
    before = line[np.maximum(chosen - TANGENT_STEPS, 0)]
    tangents = after - before
    tangents[~tangents.any(1)] = 1
    normals = tangents[:, ::-1] * (1, -1) / np.hypot(*tangents.T)[:, None]
    return line[chosen], normals, radius[chosen]


def _measure_stations(
    photo: Orthophoto, places: np.ndarray, normals: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The width and the colour at each place, from a profile `reach` pixels to either side."""
    widths = np.zeros(len(places))
    colours = np.zeros((len(places), 3))
    columns, rows = np.clip(places.astype(int), 0, np.array(photo.grid.shape[::-1]) - 1).T
    for bounds, members in cluster_pixels(rows, columns):
        window = bounds.grown(int(reach[members].max()) + 2)
        tile = photo.read(window)
        rgb = tile.rgb()
        colours[members] = rgb[:, rows[members] - window.top, columns[members] - window.left].T
        grey = luminance(rgb)
        if tile.valid.any() and not tile.valid.all():
            grey[~tile.valid] = grey[tile.valid].mean()
        offsets = reach[members, None] * PROFILE
        x = places[members, :1] - (window.left + 0.5) + normals[members, :1] * offsets
        y = places[members, 1:] - (window.top + 0.5) + normals[members, 1:] * offsets
        profiles = ndimage.map_coordinates(grey, [y, x], order=1)
        widths[members] = _readings_in_valley(profiles) * (offsets[:, 1] - offsets[:, 0])
    return np.maximum(widths, 1), colours  # a photo cannot show that a crack is under a pixel


def _readings_in_valley(profiles: np.ndarray) -> np.ndarray:
    """How many readings of each profile lie below half its depth.

    Those from 30% to 70% of the depth count in part, so that widths do not move in steps.
    """
    wall = np.minimum(profiles[:, :FLANK].mean(1), profiles[:, -FLANK:].mean(1))[:, None]
    valley = profiles[:, FLANK:-FLANK]
    depth = (wall - valley) / np.maximum(wall - valley.min(1, keepdims=True), LEAST_DEPTH)
    return np.clip(2.5 * depth - 0.75, 0, 1).sum(1)
