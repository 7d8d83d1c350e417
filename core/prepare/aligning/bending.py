"""The perspective and gentle bending that best join many pairs of points, of which some are wrong.

The bending is a thin plate: it follows the points, against a cost for its curvature. Pairs that
disagree with their neighbours, as on a door in its recess, lose their weight round by round.
"""

from __future__ import annotations

from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ...base.errors import UnusableInput
from ...base.warp import Lattice, Warp, project
from ..homography import fit_homography
from .first_guess import is_plausible

# Each round's stiffness, and the miss in pixels at which a pair has lost three quarters of its
# weight. The plate starts stiff and lenient, so that it cannot bend towards a wrong pair.
ROUNDS = ((100.0, 8.0), (10.0, 4.0), (1.0, 2.0), (0.2, 1.0), (0.2, 1.0))
PULL_TO_FLAT = 1e-4  # far from any pair, the bending fades away
FEWEST_FOR_PERSPECTIVE = 12  # with fewer pairs, the first guess is the better perspective


def fit_warp(
    start: Warp,
    points: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    lattice: Lattice,
    pixel: float,
) -> Warp:
    """The warp that takes n x 2 `points` to `targets`, bent at the nodes of `lattice`.

    `pixel` is the size, among the targets, of the pixels in which the pairs were measured.
    """
    blend = _blending_matrix(lattice, points)
    curvature = _curvature_cost(lattice)
    flatness = PULL_TO_FLAT * sparse.identity(curvature.shape[0])
    homography = start.homography
    trust = np.ones(len(points))
    for number, (stiffness, tolerance) in enumerate(ROUNDS):
        if number == len(ROUNDS) - 1:
            homography = _refit_perspective(homography, points, targets, weights * trust)
        misses = targets - project(homography, points)
        weighted = blend.T @ sparse.diags(weights * trust)
        system = weighted @ blend + stiffness * curvature + flatness
        at_nodes = splu(system.tocsc()).solve(weighted @ misses)
        left_over = np.hypot(*(misses - blend @ at_nodes).T) / (tolerance * pixel)
        trust = 1 / (1 + left_over**2) ** 2
    return Warp(homography, lattice.with_values(at_nodes))


def _refit_perspective(
    homography: np.ndarray, points: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The perspective of the trusted pairs. Unlike the bending, it holds beyond them too."""
    trusted = weights > weights.max() / 4
    if trusted.sum() >= FEWEST_FOR_PERSPECTIVE:
        with suppress(UnusableInput):  # they lie on one line
            refitted = fit_homography(points[trusted], targets[trusted])
            if is_plausible(Warp(refitted), points):
                return refitted
    return homography


def _blending_matrix(lattice: Lattice, points: np.ndarray) -> sparse.csr_matrix:
    """Points x nodes: the share that each node has in the value at each point."""
    _, rows, columns = lattice.values.shape
    above, down = lattice.cells(points[:, 1], axis=1)
    left, across = lattice.cells(points[:, 0], axis=2)
    first = above * columns + left
    nodes = np.concatenate([first, first + 1, first + columns, first + columns + 1])
    shares = np.concatenate(
        [(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across]
    )
    point_numbers = np.tile(np.arange(len(points)), 4)
    return sparse.csr_matrix((shares, (point_numbers, nodes)), (len(points), rows * columns))


def _curvature_cost(lattice: Lattice) -> sparse.csr_matrix:
    """Nodes x nodes: the quadratic form that sums the squares of all second differences."""
    _, rows, columns = lattice.values.shape

    def cost(count: int, order: int) -> sparse.csr_matrix:
        differences = np.diff(np.eye(count), order, axis=0)
        return sparse.csr_matrix(differences.T @ differences)

    down = sparse.kron(cost(rows, 2), cost(columns, 0))
    across = sparse.kron(cost(rows, 0), cost(columns, 2))
    twist = sparse.kron(cost(rows, 1), cost(columns, 1))
    return (down + across + 2 * twist).tocsr()
