"""Where the pixels of one image lie in another: a perspective, and a gentle bending on top.

Points are (column, row), with (0, 0) at the top left corner of the first pixel.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .windows import Window

NEARLY_ZERO = 1e-12  # keeps divisions finite
INVERSE_ROUNDS = 6  # each leaves only the bending's slope, a few hundredths, of the last error
STORED_DECIMALS = 4  # of a pixel, or of a gain


def depth(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The divisor of the perspective for each (x, y). It changes sign at the horizon."""
    return points @ homography[2, :2] + homography[2, 2]


def project(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Where (x, y) pairs go under a 3 x 3 matrix that acts on (x, y, 1)."""
    scaled = points @ homography[:2, :2].T + homography[:2, 2]
    return scaled / depth(homography, points)[..., None]


def scaling(factor: float) -> np.ndarray:
    """The homography that multiplies both coordinates by `factor`."""
    return np.diag([factor, factor, 1.0])


def translation(right: float, down: float) -> np.ndarray:
    """The homography that only shifts."""
    return np.array([[1.0, 0, right], [0, 1, down], [0, 0, 1]])


@dataclass(frozen=True)
class Lattice:
    """Values that vary slowly over an image, known at evenly spaced nodes and linear in between.

    `values` is layers x rows x columns, with two rows and two columns at least. The first node is
    at the point `origin`, and the others follow every `spacing` pixels. Beyond the outer nodes the
    values stay as they are there.

    >>> ramp = Lattice(np.array([[[0.0, 8.0], [0.0, 8.0]]]), spacing=4)
    >>> ramp.over(Window(0, 0, 1, 4)).tolist()
    [[[1.0, 3.0, 5.0, 7.0]]]
    """

    values: np.ndarray
    spacing: float
    origin: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def covering(cls, window: Window, spacing: float, layers: int) -> Lattice:
        """Zeros, at nodes that reach over all of a window."""
        rows, columns = (int(np.ceil(side / spacing)) + 1 for side in window.shape)
        return cls(np.zeros((layers, rows, columns)), spacing, (window.left, window.top))

    def nodes(self) -> np.ndarray:
        """The points of the nodes in reading order, as n x 2."""
        rows, columns = np.indices(self.values.shape[1:]).reshape(2, -1)
        return np.column_stack([columns, rows]) * self.spacing + self.origin

    def with_values(self, at_nodes: np.ndarray) -> Lattice:
        """The same nodes with other values, which are n x layers in reading order."""
        return replace(self, values=at_nodes.T.reshape(-1, *self.values.shape[1:]))

    def over(self, window: Window) -> np.ndarray:
        """The values at the centres of a window's pixels, as layers x rows x columns of float32."""
        above, down = self.cells(np.arange(window.top, window.bottom) + 0.5, axis=1)
        left, across = self.cells(np.arange(window.left, window.right) + 0.5, axis=2)
        near = self.values[:, above[0] : above[-1] + 2]
        node_rows = near[:, :, left] * (1 - across) + near[:, :, left + 1] * across
        node_rows = node_rows.astype(np.float32)
        result = np.diff(node_rows, axis=1).take(above - above[0], axis=1)
        result *= down.astype(np.float32)[:, None]
        result += node_rows.take(above - above[0], axis=1)
        return result

    def at(self, points: np.ndarray) -> np.ndarray:
        """The values at n x 2 points, as n x layers."""
        above, down = self.cells(points[:, 1], axis=1)
        left, across = self.cells(points[:, 0], axis=2)

        def along(row: np.ndarray) -> np.ndarray:
            return self.values[:, row, left] * (1 - across) + self.values[:, row, left + 1] * across

        return np.asarray((along(above) * (1 - down) + along(above + 1) * down).T)

    def cells(self, places: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
        """For places along an axis of `values`: the node before each, and how far on it lies."""
        count = self.values.shape[axis]
        start = self.origin[1] if axis == 1 else self.origin[0]
        in_nodes = np.clip((places - start) / self.spacing, 0, count - 1)
        before = np.minimum(in_nodes.astype(int), count - 2)
        return before, in_nodes - before

    def to_json(self) -> dict[str, Any]:
        """In types that JSON can hold."""
        return {**vars(self), "values": self.values.round(STORED_DECIMALS).tolist()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Lattice:
        """What `to_json` gave."""
        left, top = map(float, stored["origin"])
        return cls(np.array(stored["values"], float), float(stored["spacing"]), (left, top))


@dataclass(frozen=True)
class Warp:
    """From the pixels of a target image to those of the source that is to be laid on it.

    `homography` is 3 x 3, with a positive `depth` on this side of the horizon. `bending` lies over
    the target, and has the source's columns and rows that are added to what the homography gives.
    """

    homography: np.ndarray
    bending: Lattice | None = None

    def to_source(self, points: np.ndarray) -> np.ndarray:
        """Where n x 2 points of the target lie in the source."""
        projected = project(self.homography, points)
        return projected + self.bending.at(points) if self.bending else projected

    def to_target(self, points: np.ndarray) -> np.ndarray:
        """Where n x 2 points of the source lie in the target."""
        inverse = np.linalg.inv(self.homography)
        found = project(inverse, points)
        if self.bending:
            for _ in range(INVERSE_ROUNDS):
                found = project(inverse, points - self.bending.at(found))
        return found

    def places(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The source's column and row under the centre of each pixel, both as rows x columns.

        What lies beyond the horizon is placed far outside the source.
        """
        rows, columns = (axis + 0.5 for axis in np.ogrid[window.slices])
        x, y, depths = (a * columns + (b * rows + c) for a, b, c in self.homography)
        if depths.min() < NEARLY_ZERO:
            x[depths < NEARLY_ZERO] = -1
            np.maximum(depths, NEARLY_ZERO, out=depths)
        x /= depths
        y /= depths
        if self.bending:
            right, down = self.bending.over(window)
            x += right
            y += down
        return x, y

    def jacobian(self, point: np.ndarray) -> np.ndarray:
        """The 2 x 2 matrix that turns a small step at a point of the target into the source's."""
        return (project(self.homography, point + np.eye(2)) - project(self.homography, point)).T

    def magnification(self, point: np.ndarray) -> float:
        """How many of the source's pixels lie side by side in one of the target's, at a point."""
        return float(abs(np.linalg.det(self.jacobian(point))) ** 0.5)

    def rescaled(self, target: float, source: float) -> Warp:
        """The same between copies of the two images that have so many times the rows."""
        homography = scaling(source) @ self.homography @ scaling(1 / target)
        if self.bending is None:
            return Warp(homography)
        left, top = self.bending.origin
        origin = (left * target, top * target)
        bending = Lattice(self.bending.values * source, self.bending.spacing * target, origin)
        return Warp(homography, bending)

    def after(self, homography: np.ndarray) -> Warp:
        """This warp, which has no bending, with another homography applied to the target first."""
        return replace(self, homography=self.homography @ homography)

    def to_json(self) -> dict[str, Any]:
        """In types that JSON can hold."""
        bending = self.bending.to_json() if self.bending else None
        return {"homography": self.homography.tolist(), "bending": bending}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Warp:
        """What `to_json` gave."""
        homography = np.array(stored["homography"], float).reshape(3, 3)
        return cls(homography, stored["bending"] and Lattice.from_json(stored["bending"]))
