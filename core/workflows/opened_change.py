"""A change map opened for its documents, with the photos of both campaigns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..base.errors import UnusableInput
from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..base.windows import Window
from ..export.change.figures import ChangeFigures
from ..maps.classmap import ClassMap
from ..measure.change.stored import CHANGE_TAG, Campaign, StoredChange
from ..measure.tally import wall_totals
from ..raster.file import RasterFile
from ..raster.orthophoto import Tile
from ..raster.resampling import Picture
from ..raster.source import RasterSource
from ..settings.title import TitleSettings
from ..survey.from_maps import survey_of_map
from ..survey.survey import Survey
from ..survey.title_facts import KEYS, TitleFacts, title_facts
from .campaigns import picture_on


def is_change_map(file: RasterFile) -> bool:
    """Whether a raster is a result of `compare` from which documents can be made."""
    return CHANGE_TAG in file.tags


@dataclass(frozen=True)
class LaidPhoto:
    """A campaign's photo on the change map's grid, to be shown as an orthophoto is."""

    picture: Picture
    grid: Grid
    white: float = 1.0

    def read(self, core: Window) -> Tile:
        """A window of it. What lies beyond the grid has no data."""
        return Tile(*self.picture.read_padded(core), self.white)

    def empty(self) -> UnusableInput:
        """The error for a window in which it shows nothing."""
        return UnusableInput(tr("The photo shows nothing of this part of the wall."))


@dataclass(frozen=True)
class OpenedChange:
    """`survey` is the change map, whose classes are the kinds of change."""

    survey: Survey
    figures: ChangeFigures
    path: Path

    @classmethod
    def of(cls, file: RasterFile, job: Job) -> OpenedChange:
        """Read the map once, for its totals."""
        change_map = ClassMap(file, job.quiet())
        stored = StoredChange.read(change_map)
        survey = survey_of_map(change_map, None, job)
        return cls(survey, ChangeFigures(stored, wall_totals(survey, job)), file.path)

    def facts(self, settings: TitleSettings, job: Job) -> TitleFacts:
        """What is typed, and for the rest what the surveys had when they were compared."""
        stored = self.figures.stored
        known = dict(stored.title_facts)
        if stored.later.day:
            known["survey_date"] = stored.later.day.isoformat()
        if not Path(known.get("logo", "")).is_file():
            known.pop("logo", None)
        texts: dict[str, Any] = {
            key: getattr(settings, key).strip() or known.get(key, "") for key in KEYS
        }
        return title_facts(self.survey, replace(settings, **texts), job)

    @contextmanager
    def photos(
        self, chosen: RasterFile | None, job: Job
    ) -> Iterator[tuple[LaidPhoto | None, LaidPhoto | None]]:
        """Before and after, as far as they are found. `chosen` takes the earlier one's place."""
        stored = self.figures.stored
        grid = self.survey.grid
        with ExitStack() as files:
            earlier = later = None
            earlier_file = chosen or self._open(stored.earlier, files, job)
            if earlier_file:
                earlier = LaidPhoto(picture_on(grid, self.survey.name, earlier_file, job), grid)
            later_file = self._open(stored.later, files, job)
            if later_file:
                picture = picture_on(stored.later_grid, stored.later.name, later_file, job)
                magnification = stored.to_later.magnification(np.array(grid.shape[::-1]) / 2)
                laid = picture.warped(stored.to_later, grid.shape, magnification)
                later = LaidPhoto(stored.light.relit(laid) if stored.light else laid, grid)
            yield earlier, later

    def _open(self, campaign: Campaign, files: ExitStack, job: Job) -> RasterFile | None:
        if campaign.photo is None:
            return None
        path = campaign.photo.find(self.path)
        if path is None:
            job.warn(
                tr(
                    "The photo “{name}” has been moved or changed, and is not shown.",
                    name=campaign.photo.name,
                )
            )
            return None
        return files.enter_context(closing(RasterFile(RasterSource(path))))
