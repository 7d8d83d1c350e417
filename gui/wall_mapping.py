"""Mapping the whole wall in the background, as "Survey façade" does."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path

from ..core.base.errors import DecayMapError
from ..core.base.job import Job
from ..core.base.messages import tr
from ..core.raster.gdal_state import small_block_cache
from ..core.settings.surveys import FacadeSettings
from ..core.workflows.inputs import Wall
from ..core.workflows.map_from_examples import map_from_examples, update_survey
from ..core.workflows.map_wall import WallMaps
from ..qgis_io.open_layers import require_no_unsaved_edits
from .session import Session

SWITCHES = ("cracks", "moss", "network")


class WallMapping:
    """The user can go on editing meanwhile. Until it has succeeded, the survey stays as it was."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def start(self, done: Callable[[], object]) -> None:
        """Map the wall from the examples as they are now, in place of any earlier run."""
        session = self._session
        session.status.clear()
        if not self._has_saved_edits():
            return
        session.status.lane.cancel()
        settings = FacadeSettings(**{name: session.choices.get(name, True) for name in SWITCHES})
        folder = tempfile.TemporaryDirectory(prefix="decaymap-")  # goes with the functions below

        def find(job: Job) -> tuple[WallMaps, str]:
            wall = Wall(session.photo.file)
            with small_block_cache():
                return map_from_examples(wall, session.path, Path(folder.name), settings, job)

        def save(found: tuple[WallMaps, str]) -> None:
            def write(job: Job) -> None:
                with folder:
                    update_survey(session.path, *found, job)

            if self._has_saved_edits():
                session.rewrite(tr("Saving the map"), write, done)

        session.status.run(tr("Mapping the wall"), find, save)

    def _has_saved_edits(self) -> bool:
        try:
            require_no_unsaved_edits(self._session.layers.by_table().values())
        except DecayMapError as error:
            self._session.status.warn(str(error))
            return False
        return True
