"""From the runs of patches to valid multipolygons that follow the pixels' edges.

The outlines are those of Kovalevsky's boundary tracing, which walks along the edges between pixels
(https://en.wikipedia.org/wiki/Boundary_tracing; the literature also says "crack following"). Here
the walk goes from run to run instead, and all its steps are found at once by sorting:

1. Each run has a left and a right *side*, one pixel high. Run n has the sides 2n and 2n + 1. Left
   sides are walked down and right sides up, so the patch always lies on the same hand.
2. On each level line between two rows, the ends of one part's sides pair off from left to right.
   The walk goes along the line from one end of a pair to the other, and so reaches the next side.
3. Following these links gives the rings. Where the walk moves along a line, it makes two corners.

An L of three pixels has two runs, and so four sides:

    column 0       1       2
    row 0  +-------+            line 0 pairs the tops of sides 0 and 1
           |0     1|
    row 1  +       +-------+    line 1 pairs the bottom of 0 with the top of 2,
           |2             3|           and the bottom of 1 with the top of 3
    row 2  +---------------+    line 2 pairs the bottoms of 2 and 3

The walk is 0, 2, 3, 1. From 0 to 2 it does not move along the line, so there is no corner.

>>> runs = Runs.from_pixels(np.array([[1, 0], [1, 1]]))
>>> outlines = trace_outlines(runs.with_values(np.array([0, 0])))  # both belong to patch 0
>>> outlines.corners.tolist()
[[0, 2], [2, 2], [2, 1], [1, 1], [1, 0], [0, 0], [0, 2]]
>>> outlines.ring_offsets.tolist(), outlines.part_offsets.tolist(), outlines.patch_offsets.tolist()
([0, 7], [0, 1], [0, 1])
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from ..base.grid import Grid
from .graphs import connected_groups, link_matrix
from .runs import Runs, label_runs
from .wkb import multipolygons_wkb


@dataclass(frozen=True)
class Outlines:
    """The outlines of patches. A patch has parts, a part has rings, and a ring has corners.

    `corners` is n x 2, as (column, row), ring after ring. A ring ends with its first corner again.
    A part's first ring is its shell, and any others are holes.

    Ring n has the corners from `ring_offsets[n]` up to, but without, `ring_offsets[n + 1]`. In the
    same way `part_offsets` points into the rings, and `patch_offsets` into the parts.
    """

    corners: np.ndarray
    ring_offsets: np.ndarray
    part_offsets: np.ndarray
    patch_offsets: np.ndarray

    def perimeters(self, grid: Grid) -> np.ndarray:
        """Each patch's perimeter in map units, holes included.

        Each corner stands for half of its two edges. A step of one pixel is cut across, since a
        diagonal border is 41% too long if measured along its steps.
        """
        first = self.ring_offsets[:-1]
        closing = self.ring_offsets[1:] - 1
        # Edges are level and upright in turn, so from the corner before to the corner after is
        # one edge across and one edge down.
        spans = np.zeros_like(self.corners)
        spans[1:-1] = self.corners[2:] - self.corners[:-2]
        spans[first] = self.corners[first + 1] - self.corners[closing - 1]
        spans[closing] = 0  # the first corner again
        columns, rows = np.abs(spans, out=spans).T

        pixel_width, pixel_height = grid.pixel_size
        across = columns * (pixel_width / 2)
        down = rows * (pixel_height / 2)
        is_step = (columns == 1) | (rows == 1)
        lengths = np.where(is_step, np.sqrt(across**2 + down**2), across + down)
        return np.add.reduceat(lengths, self._first_corners())

    def extents(self, points: np.ndarray) -> np.ndarray:
        """Patches x 2: each one's width and height. `points` is `corners` in map coordinates."""
        lowest, highest = self.bounds(points)
        return highest - lowest

    def bounds(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each patch's least x and y, and its greatest, as two arrays of patches x 2."""
        starts = self._first_corners()
        return np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)

    def wkb(self, points: np.ndarray) -> list[bytes]:
        """A multipolygon for each patch. `points` is `corners` in map coordinates."""
        return multipolygons_wkb(
            points,
            self.ring_offsets.tolist(),
            self.part_offsets.tolist(),
            self.patch_offsets.tolist(),
        )

    def _first_corners(self) -> np.ndarray:
        """The index of each patch's first corner."""
        first_parts = self.patch_offsets[:-1]
        first_rings = self.part_offsets[first_parts]
        return self.ring_offsets[first_rings]


def trace_outlines(runs: Runs) -> Outlines:
    """Outline the patches 0, 1, 2... that the values of these ordered runs name.

    There must be at least one run. Pixels that touch only at a corner go into separate parts of
    the multipolygon, which keeps it valid.
    """
    runs, part_of_run = _sort_into_parts(runs)
    next_side, exit_corner, entry_corner = _link_sides(runs, part_of_run)
    first_sides, walk, ring_of_step = walk_rings(next_side)

    moves_along_line = exit_corner[walk] != entry_corner[walk]
    turning = walk[moves_along_line]
    corners = np.column_stack([exit_corner[turning], entry_corner[turning]]).ravel()
    open_offsets = 2 * _group_offsets(ring_of_step[moves_along_line])

    # Close each ring with its first corner, which moves each later ring on by one.
    corners = np.insert(corners, open_offsets[1:], corners[open_offsets[:-1]])
    ring_offsets = open_offsets + np.arange(len(open_offsets))
    row, column = np.divmod(corners, runs.stride)

    # A part's first side is the left one of its top run. That lies on its shell, which so comes
    # before its holes.
    run_of_ring = first_sides // 2
    part_offsets = _group_offsets(part_of_run[run_of_ring])
    run_of_part = run_of_ring[part_offsets[:-1]]
    patch_offsets = _group_offsets(runs.value[run_of_part])
    points = np.stack([column, row], axis=1).astype(np.int32)
    return Outlines(points, ring_offsets, part_offsets, patch_offsets)


def _sort_into_parts(runs: Runs) -> tuple[Runs, np.ndarray]:
    """The runs sorted by patch, then by part, then by position; and their parts, from 0 up."""
    _, label = label_runs(runs, corners=False)
    patch_then_label = (runs.value.astype(np.int64) << 32) | label
    order = np.argsort(patch_then_label, kind="stable")
    label = label[order]
    begins_part = np.diff(label, prepend=label[0]) != 0
    return runs[order], np.cumsum(begins_part)


def _link_sides(runs: Runs, part_of_run: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Steps 1 and 2 above.

    Returns, for each side: the next side, the corner at which the walk leaves this one, and the
    corner at which it enters the next. A corner has the position of the pixel below and right of
    it; the spare column of `Runs` serves for those on the image's right edge.
    """
    stride = runs.stride
    top_corner = np.column_stack([runs.start, runs.stop]).ravel()
    side_count = len(top_corner)
    is_right = np.arange(side_count) & 1

    # Sort the ends by part, then by corner, then left before right. The last rule matters where a
    # part touches itself at a corner. It makes a hole that touches the shell, which is valid, and
    # not a ring that touches itself, which is not.
    room_for_part = int(top_corner.max()) + 2 * stride
    top_keys = 2 * (np.repeat(part_of_run, 2) * room_for_part + top_corner) + is_right
    bottom_keys = top_keys + 2 * stride
    # End n is the top of side n, and end side_count + n is its bottom.
    ends = np.argsort(np.concatenate([top_keys, bottom_keys]), kind="stable").astype(np.int32)
    partner = np.empty_like(ends)
    partner[ends[0::2]] = ends[1::2]
    partner[ends[1::2]] = ends[0::2]

    # The walk leaves a right side at its top, and a left side at its bottom.
    entry_end = np.where(is_right, partner[:side_count], partner[side_count:])
    enters_at_bottom = entry_end >= side_count
    next_side = np.where(enters_at_bottom, entry_end - side_count, entry_end)
    exit_corner = top_corner + (1 - is_right) * stride
    entry_corner = top_corner[next_side] + enters_at_bottom * stride
    return next_side, exit_corner, entry_corner


def walk_rings(next_side: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Step 3 above. Returns each ring's first side, all sides in walking order, and their rings.

    The rings are cut open and chained into one path, which scipy follows at compiled speed.

    >>> [found.tolist() for found in walk_rings(np.array([3, 2, 1, 0]))]
    [[0, 1], [0, 3, 1, 2], [0, 0, 1, 1]]
    """
    sides = np.arange(len(next_side))
    _, ring = connected_groups(len(sides), sides, next_side)
    # Rings are numbered by their first sides, so one begins wherever a higher number turns up.
    highest_so_far = np.maximum.accumulate(ring)
    first_sides = np.flatnonzero(np.diff(highest_so_far, prepend=-1))

    closes_ring = next_side == first_sides[ring]
    first_of_next_ring = np.roll(first_sides, -1)[ring]
    chain = link_matrix(len(sides), sides, np.where(closes_ring, first_of_next_ring, next_side))
    walk = csgraph.breadth_first_order(chain, 0, return_predecessors=False)
    return first_sides, walk, ring[walk]


def _group_offsets(labels: np.ndarray) -> np.ndarray:
    """Where each stretch of equal labels begins, and where the last one ends.

    >>> _group_offsets(np.array([4, 4, 7, 9, 9])).tolist()
    [0, 2, 3, 5]
    """
    changes = np.flatnonzero(np.diff(labels)) + 1
    return np.concatenate([[0], changes, [len(labels)]])
