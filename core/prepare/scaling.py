"""Making a photo measurable: a scale alone, or a perspective rectification to the wall's plane."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from rasterio.transform import Affine

from ..base.errors import UnusableInput
from ..base.grid import LOCAL_METRES, Grid, compose
from ..base.messages import tr
from ..base.warp import NEARLY_ZERO, Warp, depth, project
from ..base.windows import Window
from ..raster.orthophoto import Orthophoto
from ..raster.photo_writer import to_stored_values
from ..raster.resampling import Picture
from .homography import fit_homography

SHORTEST_DISTANCE_PIXELS = 10  # over less, a click that is one pixel off spoils the scale
OFF_PHOTO_SHARE = 0.05  # of its side: a hidden corner may be clicked this far outside the photo
LATTICE_POINTS = 65  # along each side of the photo, to find where it lands on the wall
HORIZON_DEPTH = 0.2  # of the control points' least depth; nearer the horizon nothing is kept
# Perspective stretches without end. Where the result would have more than MOST_GROWTH times the
# photo's pixels, only REACH times the control points' extent is kept around them.
MOST_GROWTH = 8
REACH = 3
REFUSED_GROWTH = 32


def with_pixel_size(grid: Grid, pixel_m: float) -> Grid:
    """The same pixels, lying the same way up, in metres from the image's lower left corner."""
    transform = compose(Affine.scale(pixel_m / _pixel_side(grid)), grid.transform)
    left, bottom = Grid(grid.shape, transform).corners().min(0)
    transform = compose(Affine.translation(-left, -bottom), transform)
    return Grid(grid.shape, transform, LOCAL_METRES, unit_m=1.0)


def pixel_size_from_distance(grid: Grid, points: np.ndarray, distance_m: float) -> float:
    """A pixel's side in metres, from two (x, y) on the grid and their distance on the wall."""
    require_on_photo(grid, points)
    first_pixel, second_pixel = grid.to_pixels(points)
    if np.hypot(*(second_pixel - first_pixel)) < SHORTEST_DISTANCE_PIXELS:
        raise UnusableInput(
            tr(
                "The two points are less than {pixels} pixels apart: "
                "choose points far from each other.",
                pixels=SHORTEST_DISTANCE_PIXELS,
            )
        )
    map_distance = np.hypot(*(points[1] - points[0]))
    return float(distance_m / map_distance * _pixel_side(grid))


def rectangle_points(
    corners: np.ndarray, width_m: float, height_m: float
) -> tuple[np.ndarray, np.ndarray]:
    """Four (x, y) clicked in any order, sorted, and their places on the wall in metres.

    Both run anticlockwise from the lower left corner.
    """
    offsets = corners - corners.mean(0)
    ring = corners[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    sides = np.roll(ring, -1, axis=0) - ring
    rightwards = sides[:, 0] / np.maximum(np.hypot(*sides.T), NEARLY_ZERO)
    # The bottom runs most to the right, while the side opposite runs most to the left.
    bottom = np.argmax(rightwards - np.roll(rightwards, 2))
    wall_m = np.array([(0, 0), (width_m, 0), (width_m, height_m), (0, height_m)], float)
    return np.roll(ring, -bottom, axis=0), wall_m


@dataclass(frozen=True)
class Rectification:
    """A photo's mapping onto the wall's plane.

    `grid` is the result's. `to_photo` is the homography from metres on the wall to the photo's
    columns and rows. `residuals_m` has, for each control point, its miss in x and y.
    """

    grid: Grid
    to_photo: np.ndarray
    residuals_m: np.ndarray

    @classmethod
    def fit(cls, photo: Grid, points: np.ndarray, wall_m: np.ndarray) -> Rectification:
        """From (x, y) in the photo's map coordinates, and where each is on the wall."""
        if len(points) < 4:
            raise UnusableInput(
                tr(
                    "A rectification needs at least four points with wall coordinates, "
                    "but there are {count}.",
                    count=len(points),
                )
            )
        require_on_photo(photo, points)
        pixels = photo.to_pixels(points)
        to_wall = fit_homography(pixels, wall_m)

        centre = pixels.mean(0)
        pixel_sides_m = project(to_wall, centre + np.eye(2)) - project(to_wall, centre)
        signed_pixel_m2 = np.linalg.det(pixel_sides_m)
        folds = (depth(to_wall, pixels) <= 0).any()
        mirrors = signed_pixel_m2 * photo.transform.determinant < 0
        if folds or mirrors:
            raise UnusableInput(
                tr(
                    "These points would mirror or fold the photo: "
                    "check their order, and that X runs right and Y up."
                )
            )
        pixel_m = float(f"{abs(signed_pixel_m2) ** 0.5:.3g}")
        seen_m = _project_photo(photo.shape, to_wall, pixels)
        grid = _grid_around(seen_m, wall_m, pixel_m, photo.shape)
        return cls(grid, np.linalg.inv(to_wall), project(to_wall, pixels) - wall_m)

    def paint(self, photo: Orthophoto, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """One window of the rectified photo: its bands, and which of its pixels hold data."""
        warp = Warp(self.to_photo @ np.reshape(self.grid.transform, (3, 3)))
        bands, valid = Picture.of_photo(photo).warped(warp, self.grid.shape).read(window)
        return np.where(valid, to_stored_values(bands, photo), 0).astype(photo.bands.dtype), valid


def _project_photo(
    shape: tuple[int, int], to_wall: np.ndarray, control_pixels: np.ndarray
) -> np.ndarray:
    """Where a lattice of points over the photo lies on the wall, short of the horizon."""
    rows, columns = shape
    x, y = np.meshgrid(
        np.linspace(0, columns, LATTICE_POINTS), np.linspace(0, rows, LATTICE_POINTS)
    )
    lattice = np.column_stack([x.ravel(), y.ravel()])
    least_depth = HORIZON_DEPTH * depth(to_wall, control_pixels).min()
    return project(to_wall, lattice[depth(to_wall, lattice) > least_depth])


def _grid_around(
    seen_m: np.ndarray, control_m: np.ndarray, pixel_m: float, photo_shape: tuple[int, int]
) -> Grid:
    """The grid that holds what the photo shows, or the part of it near the control points."""
    photo_pixels = photo_shape[0] * photo_shape[1]
    low = seen_m.min(0)
    high = seen_m.max(0)
    if np.prod(high - low) / pixel_m**2 > MOST_GROWTH * photo_pixels:
        reach_m = REACH * np.ptp(control_m, axis=0).max()
        low = np.maximum(low, control_m.min(0) - reach_m)
        high = np.minimum(high, control_m.max(0) + reach_m)
    columns, rows = np.ceil((high - low) / pixel_m).astype(int).tolist()
    if rows * columns > REFUSED_GROWTH * photo_pixels:
        raise UnusableInput(
            tr(
                "These points would stretch the photo beyond use: "
                "check them, or take a photo more from the front."
            )
        )
    transform = Affine(pixel_m, 0, low[0], 0, -pixel_m, high[1])
    return Grid((rows, columns), transform, LOCAL_METRES, unit_m=1.0)


def _pixel_side(grid: Grid) -> float:
    """The side, in map units, of a square as large as a pixel."""
    return abs(grid.transform.determinant) ** 0.5


def require_on_photo(grid: Grid, points: np.ndarray) -> None:
    """Raise if any of n x 2 points on the map lies well outside the photo."""
    rows, columns = grid.shape
    shares = grid.to_pixels(points) / (columns, rows)
    if (shares < -OFF_PHOTO_SHARE).any() or (shares > 1 + OFF_PHOTO_SHARE).any():
        raise UnusableInput(
            tr("A point lies outside the photo: click the points on the photo itself.")
        )
