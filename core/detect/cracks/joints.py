"""Telling dark joints and window bars from cracks.

Up close, a straight crack and a dark joint look the same. But joints come in numbers, level and
upright, and run dead straight for longer than a crack does.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import spatial
from skimage.measure import approximate_polygon

from .branches import Branch

STRAIGHT_WITHIN_PX = 2.2  # thinning makes a straight line waver by this much
SHORTEST_SIDE_PX = 20  # any crack is straight for less than this
LARGEST_TILT = 0.06  # the tangent of about 3 degrees
RULED_SHARE = 0.75  # of a branch's length
LONE_JOINT_PX = 250  # a doubtful branch that is ruled for so long is a joint even by itself
# So many ruled branches of this length, within this distance, are masonry.
NEIGHBOURS = 5
LONG_PX = 36
NEIGHBOURHOOD_PX = 700
MASONRY_SHARE = 0.4  # of all long branches there; in a network of cracks a few are ruled by chance


def find_joints(branches: Sequence[Branch], in_doubt: np.ndarray) -> np.ndarray:
    """For each branch, whether it is a joint. A crack that crosses or leaves a joint is not.

    `in_doubt` says for each whether the network is unsure of it.
    """
    ruled_px = np.array([_ruled_length(branch.points) for branch in branches])
    is_joint = in_doubt & (ruled_px >= LONE_JOINT_PX)
    if np.count_nonzero(ruled_px >= LONG_PX) < NEIGHBOURS:
        return is_joint
    middles = np.array([branch.points[len(branch.points) // 2] for branch in branches])

    def count_near_ruled(which: np.ndarray) -> np.ndarray:
        tree = spatial.KDTree(middles[which])
        return tree.query_ball_point(middles[ruled_px > 0], NEIGHBOURHOOD_PX, return_length=True)

    ruled = count_near_ruled(ruled_px >= LONG_PX)
    long = count_near_ruled(np.array([len(branch.points) >= LONG_PX for branch in branches]))
    is_joint[ruled_px > 0] |= (ruled >= NEIGHBOURS) & (ruled >= MASONRY_SHARE * long)
    return is_joint


def _ruled_length(points: np.ndarray) -> int:
    """The length of a branch that is mostly dead straight, level or upright, or else 0.

    It may turn corners.
    """
    corners = approximate_polygon(points, STRAIGHT_WITHIN_PX)
    across, along = np.sort(np.abs(np.diff(corners, axis=0)), axis=1).T
    is_ruled = along >= min(SHORTEST_SIDE_PX, 0.7 * along.sum())
    is_ruled &= across <= LARGEST_TILT * along + 2
    ruled = along[is_ruled].sum()
    return int(ruled) if ruled >= RULED_SHARE * along.sum() else 0
