"""Take the open joints out of a crack map, where the wall's joints are known."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import spatial

from ..base.job import Job
from ..base.messages import tr
from ..base.windows import Window
from ..detect.cracks.detection import CRACK, NO_CRACK
from ..detect.cracks.lines import trace_crack_lines
from ..detect.cracks.view import View
from ..detect.stones.open_joints import judge_lines
from ..maps.classmap import ClassMap
from ..maps.writing import PendingMap, write_map
from ..regions.runs import Runs
from ..regions.shapes import Line
from ..settings.detect import CrackSettings
from .inputs import crack_lines_in


def without_open_joints(
    pending: PendingMap,
    view: View,
    joints: Sequence[Line],
    drawn: Runs,
    settings: CrackSettings,
    job: Job,
) -> PendingMap:
    """The same map, less the pixels whose nearest centre line is only an open joint.

    A line is judged as a whole, however far it runs, so the map is written and traced once first.
    What the user has `drawn` as crack stays.
    """
    grid = pending.grid
    writing, tracing = job.stages(1, 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cracks.tif"
        write_map(pending, path, writing, surface=view.surface, min_pixels=settings.min_pixels)
        with ClassMap.open(path) as class_map:
            traced = trace_crack_lines(class_map, view, settings.max_width, tracing)
    cracks = [grid.to_pixels(line.points) for line in crack_lines_in(traced.table)]
    if not cracks:
        return pending
    centres = [grid.to_pixels(joint.points) for joint in joints]
    points, is_open_joint = judge_lines(cracks, centres)
    if not is_open_joint.any():
        return pending
    job.info(
        tr("Open joints are left out: {share:.0%} of the lines found.", share=is_open_joint.mean())
    )
    tree = spatial.KDTree(points)

    def paint(window: Window, with_confidence: bool) -> np.ndarray:
        layers = pending.paint(window, with_confidence)
        rows, columns = np.nonzero((layers[0] == CRACK) & ~drawn.mask(window))
        pixels = np.column_stack([columns + window.left, rows + window.top]) + 0.5
        is_erased = is_open_joint[tree.query(pixels)[1]]
        layers[0, rows[is_erased], columns[is_erased]] = NO_CRACK
        return layers

    return replace(pending, paint=paint)
