"""Take the open joints out of a crack map, where the wall's joints are known."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.job import Job
from ..base.messages import tr
from ..base.windows import Window
from ..detect.cracks.detection import CRACK, NO_CRACK
from ..detect.cracks.lines import trace_crack_lines
from ..detect.cracks.view import View
from ..detect.stones.judged_lines import JudgedLines
from ..maps.classmap import ClassMap
from ..maps.writing import PendingMap, write_map
from ..regions.runs import Runs
from ..regions.shapes import Line
from ..settings.detect import CrackSettings
from .inputs import crack_lines_in

STRAY_PX = 32  # how far beyond its width a crack reaches from its line, in spurs that were pruned


def without_open_joints(
    pending: PendingMap,
    view: View,
    joints: Sequence[Line],
    drawn: Runs,
    settings: CrackSettings,
    job: Job,
) -> PendingMap:
    """The same map, less the pixels whose nearest centre line is only an open joint.

    A line is judged with those that it hangs on, so the map is written and traced once first.
    What the user has `drawn` as crack stays.
    """
    writing, tracing, judging = job.stages(2, 2, 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cracks.tif"
        write_map(pending, path, writing, surface=view.surface, min_pixels=settings.min_pixels)
        with ClassMap.open(path) as class_map:
            traced = trace_crack_lines(class_map, view, settings.max_width, tracing)
    judged = JudgedLines.of(crack_lines_in(traced.table), joints, pending.grid, judging)
    if not judged.open_share:
        return pending
    job.info(
        tr("Open joints are left out: {share:.0%} of the lines found.", share=judged.open_share)
    )
    reach_px = math.ceil(settings.max_width) + STRAY_PX

    def paint(window: Window, with_confidence: bool) -> np.ndarray:
        layers = pending.paint(window, with_confidence)
        rows, columns = np.nonzero((layers[0] == CRACK) & ~drawn.mask(window))
        if len(rows):
            is_erased = judged.are_open_joint(rows + window.top, columns + window.left, reach_px)
            layers[0, rows[is_erased], columns[is_erased]] = NO_CRACK
        return layers

    return replace(pending, paint=paint)
