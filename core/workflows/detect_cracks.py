"""Detect cracks, and measure them along their centre lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..base.job import Job
from ..base.messages import tr
from ..base.tables import Table
from ..detect.cracks.detection import CRACK, CRACK_TERMS, find_cracks
from ..detect.cracks.lines import CrackLines, trace_crack_lines
from ..detect.cracks.view import View
from ..detect.examples import DetectorExamples
from ..features.dinov2 import load_network
from ..maps.classmap import ClassMap
from ..maps.totals import Totals
from ..regions.shapes import Line
from ..settings.detect import CrackSettings
from .inputs import Polygons, Wall, describe_layer, open_photo, shapes_of
from .mapping import MapOutputs, MapResult, make_map
from .open_joints import without_open_joints

LENGTH_COLUMNS = {"length_m": float, "length_px": float, "m_per_m2": float}


@dataclass(frozen=True)
class CrackResult(MapResult):
    """`lines` has a row for each branch. `length_m` is None without lines, or without a scale."""

    lines: Table | None = None
    length_m: float | None = None


def detect_cracks(
    wall: Wall,
    outputs: MapOutputs,
    with_lines: bool,
    settings: CrackSettings,
    job: Job,
    training: Polygons | None = None,
    joints: Sequence[Line] | None = None,
) -> CrackResult:
    """Map the cracks. Their lines are traced if they, or the statistics, are wanted.

    It needs no examples, and obeys those that it is given. Lines that only follow known `joints`
    are left out.
    """
    traces = with_lines or outputs.statistics
    fetching, opening, searching, sorting, mapping, tracing = job.stages(
        1, 1, 40, 6 if joints else 0, 3, 3 if traces else 0
    )
    examples = DetectorExamples.from_shapes(
        shapes_of(training), wall.grid, CRACK_TERMS, job, settings.not_decay
    )
    surface = examples.wall_within(wall.surface(job), wall.grid)
    network = load_network(fetching) if settings.network else None
    view = View.of(open_photo(wall.file, settings, surface, opening), surface, job)
    if view.reduction > 1:
        text = tr(
            "The photo has less detail than pixels, so it is searched at 1/{factor} of its size.",
            factor=view.reduction,
        )
        job.info(text)
    record = wall.record(settings, training=describe_layer(training))
    with find_cracks(view, settings, record, searching, examples, network) as pending:
        if joints:
            pending = without_open_joints(pending, view, joints, examples.sought, settings, sorting)
        mapped = make_map(
            pending, outputs, mapping, surface=surface, min_pixels=settings.min_pixels
        )
    result = CrackResult(mapped.totals, mapped.statistics, mapped.percent_decayed)
    if not traces:
        return result
    with ClassMap.open(outputs.class_map) as class_map:
        lines = trace_crack_lines(class_map, view, settings.max_width, tracing)
    return _with_lengths(result, lines, job)


def _with_lengths(result: CrackResult, lines: CrackLines, job: Job) -> CrackResult:
    totals = result.totals
    length_m = lines.length_m
    if length_m is None or totals.grid.pixel_m2 is None:
        density = None
        job.info(tr("Crack length: {length:.0f} pixels.", length=lines.length_px))
    else:
        density = length_m / (totals.surveyed * totals.grid.pixel_m2)
        job.info(
            tr(
                "Crack length: {length:.2f} m, {density:.2f} m per m².",
                length=length_m,
                density=density,
            )
        )
    statistics = result.statistics
    if statistics:
        statistics = _in_crack_row(statistics, totals, (length_m, lines.length_px, density))
    return replace(result, statistics=statistics, lines=lines.table, length_m=length_m)


def _in_crack_row(statistics: Table, totals: Totals, lengths: tuple[float | None, ...]) -> Table:
    blank = (None,) * len(LENGTH_COLUMNS)
    rows = [lengths if entry.code == CRACK else blank for entry in totals.classes]
    return statistics.extended(LENGTH_COLUMNS, rows)
