"""The photo that is shown under a map, in a report or on a plate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..maps.aligned import pixel_transform
from ..raster.file import RasterFile
from ..raster.orthophoto import Orthophoto
from ..raster.source import RasterSource
from ..settings.shared import PhotoSettings
from ..survey.survey import Survey
from .inputs import open_photo


@contextmanager
def open_background(
    chosen: RasterFile | None, survey: Survey, settings: PhotoSettings, job: Job
) -> Iterator[Orthophoto | None]:
    """The chosen photo, or else any that the survey names, for the length of a `with` block."""
    with ExitStack() as files:
        file = chosen
        if file is None and survey.photo and _is_still_there(survey.photo, job):
            file = files.enter_context(closing(RasterFile(RasterSource(survey.photo))))
        if file:
            require_photo_of(survey.grid, survey.name, file)
        yield open_photo(file, settings, None, job) if file else None


def require_photo_of(grid: Grid, name: str, photo: RasterFile) -> None:
    """Raise if the photo shows another wall than the map with this grid and name."""
    # The map may have been given a unit that the photo's file does not state.
    pixel_transform(grid, name, replace(photo.grid, unit_m=None), photo.path.name)


def _is_still_there(photo: Path, job: Job) -> bool:
    if photo.is_file():
        return True
    job.warn(
        tr(
            "The survey's photo “{name}” is no longer where it was, and is not shown: "
            "choose it under “Orthophoto” (PHOTO).",
            name=photo.name,
        )
    )
    return False
