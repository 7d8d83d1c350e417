"""A survey as a class map, with the polygons and statistics of its classes in full."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ..base.job import Job
from ..base.tables import Table
from ..base.windows import tile_windows
from ..maps.totals import empty_polygon_table, polygon_table
from ..maps.writing import write_tiles
from ..measure.tally import all_classes
from ..raster.writer import BLOCK_SIDE
from ..regions.vast_patches import WholePatches
from ..survey.survey import Survey
from ..survey.views import FlatView
from .lines_on_polygons import note_for_polygons
from .mapping import MapOutputs, MapResult
from .origins import log_origins, with_origins
from .survey_counts import SurveyCounts, count_survey


def flatten_survey(survey: Survey, outputs: MapOutputs, job: Job) -> tuple[MapResult, SurveyCounts]:
    """Where classes overlap, the map shows the one that comes first in the legend.

    Returns the result, and what was counted on the way.
    """
    writing, measuring = job.stages(1, 2)
    _write_map(survey, outputs.class_map, writing)
    send_polygons = _polygon_sender(survey, outputs.polygons) if outputs.polygons else None
    counts = count_survey(survey, all_classes(survey), measuring, send_polygons)
    totals = counts.totals
    totals.log(job)
    log_origins(totals, counts.drawn_pixels, job)
    statistics = None
    if outputs.statistics:
        statistics = with_origins(totals.table(), totals, counts.drawn_pixels)
    note = note_for_polygons(survey.grid, survey.legend, {})
    return MapResult(totals, statistics, totals.percent_decayed, polygon_note=note), counts


def _write_map(survey: Survey, path: Path, job: Job) -> None:
    """In whole rows, as a survey is read. Tiles would each read them all again."""
    grid = survey.grid
    view = FlatView(survey, survey.legend.decay)
    strips = tile_windows(grid.shape, BLOCK_SIDE, grid.shape[1])
    with closing(job.map(view.read, strips)) as codes:
        write_tiles(zip(strips, codes), path, grid, survey.legend, survey.record)


def _polygon_sender(
    survey: Survey, send: Callable[[Table], None]
) -> Callable[[WholePatches], None]:
    """Send the columns now, and return what sends each batch of patches, numbered from 1."""
    names = {entry.code: entry.name for entry in survey.legend.decay}
    drawn = {code: survey.drawn_as(code) for code in names}
    next_id = 1

    def send_polygons(patches: WholePatches) -> None:
        nonlocal next_id
        for piece, seam_px in patches.pieces_with_seams():
            send(polygon_table(piece, seam_px, next_id, survey.grid, names, drawn[patches.code]))
            next_id += len(piece)

    send(empty_polygon_table(with_drawn=True))
    return send_polygons
