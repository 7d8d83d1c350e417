"""From crack pixels to centre lines: thinning, pruning spurs, and bridging small gaps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage, spatial
from skimage.morphology import skeletonize

from ...regions.graphs import connected_groups

SHORTEST_SPUR_PX = 8  # on top of the crack's own width; a shorter dead end is a bump of its outline
WIDEST_GAP_PX = 14  # on top of the widths of both ends; grit or a lit spot hides about this much
LEAST_BRIDGE_COSINE = 0.7  # a bridge may turn by 45 degrees from the end that it leaves
KNOT_POINTS = 4  # a branch of no more points, between two junctions, may be part of a knot
HEADING_PX = 10  # the stretch over which an end's direction is taken


@dataclass(frozen=True)
class Skeleton:
    """The pixels along the middle of cracks, as a graph.

    `points` is pixels x (column, row), `radius` the crack's half width at each in pixels, and
    `links` lists for each the indexes of those that it touches. An end has one link, and a
    junction three or more.
    """

    points: np.ndarray
    radius: np.ndarray
    links: list[list[int]]

    @classmethod
    def of(cls, cracks: np.ndarray) -> Skeleton:
        """Thin a mask of cracks (Zhang and Suen, 1984), then prune and bridge it."""
        # Rows and columns without cracks are dear to thin, and one of them parts as well as many.
        used_rows = _used_rows(cracks)
        used_columns = _used_rows(cracks.T)
        padded = np.pad(cracks[used_rows][:, used_columns], 1)
        rows, columns = pixels_of(skeletonize(padded)[1:-1, 1:-1])
        radius = ndimage.distance_transform_cdt(padded)[rows + 1, columns + 1]
        rows = used_rows[rows]
        columns = used_columns[columns]
        stride = cracks.shape[1] + 1
        links = _link_neighbours(rows * stride + columns, stride)
        skeleton = cls(np.column_stack([columns, rows]), radius, links)
        skeleton._untie_knots()
        skeleton._prune_spurs()
        skeleton._prune_spurs()  # a forked spur becomes a plain one in the first round
        skeleton._bridge_gaps()
        return skeleton

    def is_end(self, point: int) -> bool:
        """Whether a crack ends at the point with this index."""
        return len(self.links[point]) == 1

    def branches(self) -> Iterator[list[int]]:
        """The paths between ends and junctions, then the closed loops, as indexes of points.

        A "T" has three branches, each of which holds the junction. A loop ends on its first point.
        """
        walked = [False] * len(self.links)
        ends_and_junctions = [point for point, others in enumerate(self.links) if len(others) != 2]
        for start in (*ends_and_junctions, *range(len(self.links))):
            if walked[start]:
                continue
            for second in self.links[start]:
                if not walked[second]:
                    yield self._walk(start, second, walked)
            walked[start] = True

    def networks(self) -> np.ndarray:
        """For each point a number from 0, which those share that hang together."""
        first = np.repeat(np.arange(len(self.links)), [len(others) for others in self.links])
        second = np.array([other for others in self.links for other in others], int)
        return connected_groups(len(self.links), first, second)[1]

    def _walk(self, start: int, point: int, walked: list[bool]) -> list[int]:
        """Follow the line from `start` through `point` to the next end or junction."""
        links = self.links
        path = [start, point]
        while len(links[point]) == 2 and point != start:
            walked[point] = True
            one, other = links[point]
            point = other if one == path[-2] else one
            path.append(point)
        return path

    def _untie_knots(self) -> None:
        """Cut the tiny branches that close a ring, which thinning leaves around a pinhole."""
        knot_of: dict[int, set[int]] = {}  # for a junction, those that tiny branches join it to
        for path in sorted(self.branches(), key=len):
            if len(path) > KNOT_POINTS:
                return
            first = knot_of.setdefault(path[0], {path[0]})
            last = knot_of.setdefault(path[-1], {path[-1]})
            if first is last:
                self._cut(path)
            else:
                first |= last
                knot_of.update(dict.fromkeys(last, first))

    def _prune_spurs(self) -> None:
        """Cut short dead ends, which thinning grows from every bump. A fork keeps two branches."""
        for branch in sorted(self.branches(), key=len):
            path = branch if self.is_end(branch[0]) else branch[::-1]
            root = path[-1]
            leads_nowhere = self.is_end(path[0]) or path[0] == root
            is_short = len(path) < SHORTEST_SPUR_PX + 2 * self.radius[root]
            if leads_nowhere and is_short and len(self.links[root]) > 2:
                self._cut(path)

    def _cut(self, path: list[int]) -> None:
        for point, following in zip(path, path[1:]):
            self.links[point].remove(following)
            self.links[following].remove(point)

    def _bridge_gaps(self) -> None:
        """Join ends that lie close and point at each other, the nearest first."""
        tips = []
        for branch in self.branches():
            tips += [path[:HEADING_PX] for path in (branch, branch[::-1]) if self.is_end(path[0])]
        if len(tips) < 2:
            return
        ends = np.array([tip[0] for tip in tips])
        places = self.points[ends]
        headings = places - self.points[[tip[-1] for tip in tips]]
        headings = headings / np.hypot(*headings.T)[:, None]
        radius = np.array([self.radius[tip].max() for tip in tips])

        reach = WIDEST_GAP_PX + 4 * radius.max()
        first, second = spatial.KDTree(places).query_pairs(reach, output_type="ndarray").T
        gaps = places[second] - places[first]
        spans = np.hypot(*gaps.T)
        ahead = np.minimum((headings[first] * gaps).sum(1), -(headings[second] * gaps).sum(1))
        can_bridge = ahead > LEAST_BRIDGE_COSINE * spans
        can_bridge &= spans <= WIDEST_GAP_PX + 2 * (radius[first] + radius[second])

        pairs = np.column_stack([ends[first], ends[second]])[can_bridge].tolist()
        for _, (one, other) in sorted(zip(spans[can_bridge].tolist(), pairs)):
            if self.is_end(one) and self.is_end(other):
                self.links[one].append(other)
                self.links[other].append(one)


def pixels_of(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of a mask's pixels, as from `np.nonzero`, but many times as fast."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])


def _used_rows(mask: np.ndarray) -> np.ndarray:
    """The indexes of the first row, of the rows with pixels, and of those right after them."""
    is_used = np.asarray(mask.any(1))
    return np.flatnonzero(is_used | np.append(True, is_used[:-1]))


def _link_neighbours(positions: np.ndarray, stride: int) -> list[list[int]]:
    """Each pixel's neighbours, given sorted positions (row * stride + column).

    A diagonal link is left out where the way round its corner exists, or every step of a
    staircase would be a junction.
    """
    padded = np.append(positions, -2 * stride)
    neighbour = {}
    exists = {}
    for step in (-1, 1, stride - 1, stride, stride + 1):
        neighbour[step] = np.searchsorted(positions, positions + step)
        exists[step] = padded[neighbour[step]] == positions + step
    for side in (-1, 1):
        exists[stride + side] &= ~exists[stride] & ~exists[side]
    links: list[list[int]] = [[] for _ in positions]
    for step in (1, stride - 1, stride, stride + 1):
        linked = np.flatnonzero(exists[step])
        for one, other in zip(linked.tolist(), neighbour[step][linked].tolist()):
            links[one].append(other)
            links[other].append(one)
    return links
