r"""Telling open joints from cracks, where the joints are known.

A dark line on a joint is lost mortar, which is repointed. It is a crack only as part of one: where
a line climbs through the courses in steps, or leaves a joint to cross the stones on both sides.

    open joints         a stepped crack       a crack that borrows a joint
    ___ ____            ___                       \
       |    |              |___                    |
    ___|____|                  |___                 \
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, spatial
from scipy.sparse import csgraph

from ...base.windows import Window
from ...regions.runs import expand_ranges
from .courses import weighted_median

STEP_PX = 2  # lines are followed in steps of at most this
LEAST_REACH_PX = 4  # within this of a joint's centre line, a line is on the joint
REACH = 0.15  # in courses, if that is more: half a wide joint, and what straightening moves it by
LINK_PX = 3  # the ends of two branches this close are one junction
LEAST_RISE = 1.6  # in courses: a stepped crack follows two upright joints at least...
LEAST_RUN = 0.25  # ...and the bed joint between them
LEAST_DIRECTNESS = 0.75  # its rise over all that it climbs and falls: it does not double back
LEAST_PATH_SHARE = 0.6  # of all lines that hang together with it; less is a net of open joints
LEAST_CROSSING = 0.3  # in courses: a shorter line off the joints is a chipped edge
LONGEST_BORROWED = 2.5  # in courses: how far a crack follows joints between two stones that it cuts


@dataclass(frozen=True)
class _Steps:
    """Points along lines, as n x 2, with the index of each one's line."""

    points: np.ndarray
    line: np.ndarray

    @classmethod
    def along(cls, lines: Sequence[np.ndarray]) -> _Steps:
        starts = np.concatenate([line[:-1] for line in lines])
        sides = np.concatenate([np.diff(line, axis=0) for line in lines])
        line_of_side = np.repeat(np.arange(len(lines)), [len(line) - 1 for line in lines])
        counts = (np.hypot(*sides.T) // STEP_PX).astype(int) + 1
        side, nth = expand_ranges(np.zeros_like(counts), counts)
        step = (sides / counts[:, None])[side]
        return cls(starts[side] + step * (nth[:, None] + 0.5), line_of_side[side])

    def within(self, window: Window) -> _Steps:
        """The points in a window. A line that leaves it and comes back becomes two."""
        is_inside = window.holds(self.points)
        is_first = (np.diff(self.line, prepend=-1) != 0) | ~np.roll(is_inside, 1)
        return _Steps(self.points[is_inside], np.cumsum(is_first)[is_inside])


def judge_lines(
    cracks: Sequence[np.ndarray], joints: Sequence[np.ndarray], course_px: float, window: Window
) -> tuple[np.ndarray, np.ndarray]:
    """Points along the cracks in a window, as n x 2, and for each whether it is only an open joint.

    All lines are n x 2 as (column, row), and there is one crack at least.
    """
    steps = _Steps.along(cracks).within(window)
    if not joints or not len(steps.line):
        return steps.points, np.zeros(len(steps.line), bool)
    known = _Steps.along(joints)
    distances, _ = spatial.KDTree(known.points).query(steps.points)
    reach_px = max(LEAST_REACH_PX, REACH * course_px)
    is_on_joint = distances <= reach_px

    links = _link(steps)
    is_crack = np.zeros(len(is_on_joint), bool)
    for members in _groups(links, np.ones_like(is_on_joint)):
        if is_on_joint[members].any():
            own_links = links[members][:, members]
            is_crack[members] = _judge_group(
                steps.points[members], own_links, is_on_joint[members], reach_px, course_px
            )
        else:
            is_crack[members] = True
    return steps.points, ~is_crack


def course_height(joints: Iterable[np.ndarray]) -> float:
    """The usual rise of the upright joints, or of all if none is upright. They are in pixels."""
    spans = np.fromiter((span for joint in joints for span in np.ptp(joint, axis=0)), float)
    spans = spans.reshape(-1, 2)
    is_upright = spans[:, 1] > spans[:, 0]
    rises = spans[is_upright, 1] if is_upright.any() else spans.max(1)
    return weighted_median(rises, rises)


def _link(steps: _Steps) -> sparse.csr_matrix:
    """The distances from each point to the next on its line, and from a line's ends to others."""
    follows = np.flatnonzero(np.diff(steps.line) == 0)
    ends = np.flatnonzero(
        (np.diff(steps.line, prepend=-1) != 0) | (np.diff(steps.line, append=-1) != 0)
    )
    near = spatial.KDTree(steps.points[ends]).sparse_distance_matrix(
        spatial.KDTree(steps.points), LINK_PX + 2 * STEP_PX, output_type="ndarray"
    )
    is_other = steps.line[ends[near["i"]]] != steps.line[near["j"]]
    first = np.concatenate([follows, ends[near["i"]][is_other]])
    second = np.concatenate([follows + 1, near["j"][is_other]])
    lengths = np.hypot(*(steps.points[first] - steps.points[second]).T) + 1e-6
    links = sparse.csr_matrix((lengths, (first, second)), (len(steps.line),) * 2)
    return links.maximum(links.T)


def _groups(links: sparse.csr_matrix, chosen: np.ndarray) -> list[np.ndarray]:
    """The indexes of the chosen points, in groups that hang together."""
    indexes = np.flatnonzero(chosen)
    if not len(indexes):
        return []
    _, group = csgraph.connected_components(links[indexes][:, indexes], directed=False)
    return np.split(indexes[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group))[:-1])


def _judge_group(
    points: np.ndarray,
    links: sparse.csr_matrix,
    is_on_joint: np.ndarray,
    reach_px: float,
    course_px: float,
) -> np.ndarray:
    """Which of the points of some lines that hang together are crack."""
    crossings = [
        members
        for members in _groups(links, ~is_on_joint)
        if np.hypot(*np.ptp(points[members], axis=0)) >= LEAST_CROSSING * course_px
    ]
    is_crack = np.zeros(len(points), bool)
    for members in crossings:
        is_crack[members] = True
    cuts_stone = is_crack.copy()
    for members in crossings:
        distances, before, _ = csgraph.dijkstra(
            links,
            indices=members,
            min_only=True,
            return_predecessors=True,
            limit=LONGEST_BORROWED * course_px,
        )
        is_crack |= distances <= 1.5 * reach_px  # it goes on into the middle of the joint
        is_reached = cuts_stone & (distances > 0) & np.isfinite(distances)
        for arrival in np.flatnonzero(is_reached & ~cuts_stone[np.maximum(before, 0)]):
            is_crack[_walk_back(before, int(arrival))] = True

    path = _longest_path(links)
    run_px, rise_px = np.ptp(points[path], axis=0)
    is_stepped = rise_px >= LEAST_RISE * course_px and run_px >= LEAST_RUN * course_px
    is_stepped = is_stepped and len(path) >= LEAST_PATH_SHARE * len(points)
    climbed_px = np.abs(np.diff(points[path[::5], 1])).sum()
    if is_stepped and rise_px >= LEAST_DIRECTNESS * climbed_px:
        is_crack[path] = True
        is_crack |= csgraph.dijkstra(links, indices=path, min_only=True) <= reach_px
    return is_crack


def _longest_path(links: sparse.csr_matrix) -> list[int]:
    """The points between the two that are farthest apart along the lines."""
    start = csgraph.dijkstra(links, indices=0).argmax()
    distances, before = csgraph.dijkstra(links, indices=start, return_predecessors=True)
    return _walk_back(before, int(distances.argmax()))


def _walk_back(before: np.ndarray, last: int) -> list[int]:
    """The points of a shortest path, from its last to its first."""
    path = [last]
    while before[path[-1]] >= 0:
        path.append(before[path[-1]])
    return path
