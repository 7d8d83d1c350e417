"""Perspective mappings between two planes, as 3 x 3 matrices that act on (x, y, 1)."""

from __future__ import annotations

import numpy as np
from rasterio.transform import Affine
from scipy import optimize

from ..base.errors import UnusableInput
from ..base.grid import compose
from ..base.messages import tr
from ..base.warp import NEARLY_ZERO, project

UNKNOWNS = 8  # the ninth entry is 1
RANK_TOLERANCE = 1e-4  # points that stray less than this from one line do not fix a plane
WORST_CONDITION = 1e3  # a mapping worse than this squeezes the plane into a line


def fit_homography(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The mapping of four or more (x, y) pairs with the least squared error in the target's plane.

    The search starts from the linear solution on normalised points (Hartley's normalised DLT).
    """
    source_normaliser = _normaliser(source)
    target_normaliser = _normaliser(target)
    before = project(source_normaliser, source)
    after = project(target_normaliser, target)

    def misses(entries: np.ndarray) -> np.ndarray:
        return (project(_as_matrix(entries), before) - after).ravel()

    best = optimize.least_squares(misses, _solve_linear(before, after)).x
    return np.linalg.inv(target_normaliser) @ _as_matrix(best) @ source_normaliser


def _solve_linear(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """From x' (g x + h y + 1) = a x + b y + c, and likewise for y', the entries a to h."""
    homogeneous = np.column_stack([before, np.ones(len(before))])
    zeros = np.zeros_like(homogeneous)
    equations_for_x = [homogeneous, zeros, -before * after[:, :1]]
    equations_for_y = [zeros, homogeneous, -before * after[:, 1:]]
    system = np.block([equations_for_x, equations_for_y])
    entries, _, rank, _ = np.linalg.lstsq(system, after.T.ravel(), rcond=RANK_TOLERANCE)
    if rank < UNKNOWNS or np.linalg.cond(_as_matrix(entries)) > WORST_CONDITION:
        raise UnusableInput(
            tr("The points lie on one line, or two of them coincide: spread them over the wall.")
        )
    return entries


def _normaliser(points: np.ndarray) -> np.ndarray:
    """The mapping that gives points a mean of 0 and a standard deviation of 1."""
    centre = points.mean(0)
    spread = max((points - centre).std(), NEARLY_ZERO)
    return np.reshape(compose(Affine.scale(1 / spread), Affine.translation(*-centre)), (3, 3))


def _as_matrix(entries: np.ndarray) -> np.ndarray:
    return np.append(entries, 1).reshape(3, 3)
