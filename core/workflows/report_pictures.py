"""Reading what a report's maps and detail views show."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from ..base.errors import UnusableInput
from ..base.grid import Grid
from ..base.job import Job
from ..base.windows import Window
from ..export.reports.blocks import PAGE_WIDTH_MM
from ..export.reports.details import VIEW_HEIGHT_MM, VIEW_WIDTH_MM, Detail, Subject, choose_views
from ..export.reports.findings import WallPictures
from ..export.reports.maps import MapView
from ..export.reports.wall_map import TALLEST_MAP_MM
from ..export.sheet import Bounds
from ..export.sketch import CELL_MM, Sketch, window_grid
from ..legend.legend import MapClass
from ..raster.orthophoto import Orthophoto
from ..raster.overview import Overview, Viewable
from ..survey.survey import Survey

# Halving leaves a photo between a quarter of this and all of it: from 170 to 340 dpi.
PHOTO_PIXELS_PER_MM2 = 180
BORDER_SHARE = 0.02  # of the surveyed part's longer side, so that its boundary can be seen


def wall_pictures(
    survey: Survey,
    surveyed: Window,
    photo: Orthophoto | None,
    subjects: Mapping[MapClass, Sequence[Subject]],
    job: Job,
) -> WallPictures:
    """The map of the `surveyed` part, and detail views of some of each class's `subjects`."""
    sketching, reducing, detailing = job.stages(3, 4, 2)
    window = surveyed.grown(round(BORDER_SHARE * max(surveyed.shape))).clipped(survey.grid.shape)
    grid = window_grid(survey.grid, window)
    paper_mm2 = area_on_paper(grid, PAGE_WIDTH_MM, TALLEST_MAP_MM)
    sketch = Sketch.of(survey, math.ceil(paper_mm2 / CELL_MM**2), sketching, window)
    if photo is None:
        return WallPictures(grid, sketch, None, {})

    details = {
        entry.code: [
            _detail(survey, photo, entry, subject, shown, job.quiet())
            for subject, shown in choose_views(subjects[entry], window)
        ]
        for entry in detailing.each(list(subjects))
    }
    return WallPictures(grid, sketch, photo_under(grid, photo, paper_mm2, reducing), details)


def _detail(
    survey: Survey, photo: Orthophoto, entry: MapClass, subject: Subject, window: Window, job: Job
) -> Detail:
    grid = window_grid(survey.grid, window)
    paper_mm2 = area_on_paper(grid, VIEW_WIDTH_MM, VIEW_HEIGHT_MM)
    classes = [] if subject.line else [entry]
    sketch = Sketch.of(survey, math.ceil(paper_mm2 / CELL_MM**2), job, window, classes)
    return Detail(subject, grid, photo_under(grid, photo, paper_mm2, job), sketch)


def area_on_paper(grid: Grid, most_width_mm: float, most_height_mm: float) -> float:
    """The square millimetres of a grid that is drawn as large as this room allows."""
    view = MapView(grid, most_width_mm, most_height_mm)
    return view.width_mm * view.height_mm


def photo_under(grid: Grid, photo: Viewable, paper_mm2: float, job: Job) -> Overview | None:
    """The part of the photo that a grid covers; None if the photo shows nothing there."""
    window = Bounds.around(grid.corners()).window_in(photo.grid)
    if min(window.shape) <= 0:
        return None
    most_pixels = math.ceil(paper_mm2 * PHOTO_PIXELS_PER_MM2)
    try:
        return Overview.of_window(photo, window, most_pixels, job)
    except UnusableInput:  # all of the window is fill or nodata
        return None
