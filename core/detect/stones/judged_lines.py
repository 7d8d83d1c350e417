"""Which parts of a whole wall's crack lines are open joints, worked out square by square."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import spatial

from ...base.grid import Grid
from ...base.job import Job
from ...base.spool import Spool
from ...base.windows import Window, tile_windows, window_around
from ...regions.line_spool import LineSpool, lines_near
from ...regions.shapes import Line
from .open_joints import course_height, judge_lines

MARGIN_COURSES = 6  # around a square: enough to see whether a line climbs in steps
SQUARE_COURSES = 24
LEAST_SQUARE_PX = 2048
JUDGED_POINT = np.dtype([("place", np.float32, 2), ("is_open_joint", bool)])


@dataclass(frozen=True)
class JudgedLines:
    """`points` has the `JUDGED_POINT`s of each of the `squares`, as (column, row).

    `open_share` is the share of the lines' length that is only an open joint.
    """

    squares: list[Window]
    points: Spool
    open_share: float

    @classmethod
    def of(
        cls, cracks: Sequence[Line], joints: Sequence[Line], grid: Grid, job: Job
    ) -> JudgedLines:
        """There must be a joint."""
        cracks = LineSpool.of(cracks)
        joints = LineSpool.of(joints)
        course_px = course_height(grid.to_pixels(joint.points) for joint in joints)
        side = max(LEAST_SQUARE_PX, round(SQUARE_COURSES * course_px))
        squares = tile_windows(grid.shape, side, side)
        points = Spool()
        count = 0
        open_count = 0
        for square in job.each(squares):
            judged = _judge_square(cracks, joints, grid, square, course_px)
            points.append(judged.tobytes())
            count += len(judged)
            open_count += int(judged["is_open_joint"].sum())
        return cls(squares, points, open_count / max(count, 1))

    def are_open_joint(self, rows: np.ndarray, columns: np.ndarray, reach_px: int) -> np.ndarray:
        """For one or more pixels, whether the nearest line within reach is only an open joint."""
        around = window_around(rows, columns).grown(reach_px)
        stored = [self.points.read(n) for n, each in enumerate(self.squares) if each.meets(around)]
        judged = np.frombuffer(b"".join(stored), JUDGED_POINT)
        judged = judged[around.holds(judged["place"])]
        middles = np.column_stack([columns, rows]) + 0.5
        _, nearest = spatial.KDTree(judged["place"]).query(middles, distance_upper_bound=reach_px)
        return np.append(judged["is_open_joint"], False)[nearest]  # the last is "none in reach"


def _judge_square(
    cracks: LineSpool, joints: LineSpool, grid: Grid, square: Window, course_px: float
) -> np.ndarray:
    """The `JUDGED_POINT`s in one square."""

    def near(lines: LineSpool, window: Window) -> list[np.ndarray]:
        outline = Line(grid.corners(window))
        return [grid.to_pixels(line.points) for line in lines_near(lines, [outline], 0)]

    around = square.grown(round(MARGIN_COURSES * course_px))
    cracks_near = near(cracks, around)
    if not cracks_near:
        return np.zeros(0, JUDGED_POINT)
    joints_near = near(joints, around.grown(round(course_px)))
    places, is_open_joint = judge_lines(cracks_near, joints_near, course_px, around)
    return np.rec.fromarrays([places, is_open_joint], JUDGED_POINT)[square.holds(places)]
