"""Mapping the whole wall in the background, as "Survey façade" does."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal, pyqtSlot
from qgis.PyQt.QtWidgets import QMessageBox, QWidget

from ..core.base.errors import format_list
from ..core.base.job import Job
from ..core.base.messages import tr
from ..core.raster.gdal_state import small_block_cache
from ..core.workflows.map_from_examples import map_from_examples, update_survey
from ..core.workflows.map_wall import WallMaps
from .lanes import Task
from .session import SWITCHES, Session


class WallMapping(QObject):
    """The user can go on editing meanwhile. Until it has succeeded, the survey stays as it was.

    `question` is the box that asks before a class would vanish from the map, while it is open.
    """

    mapped = pyqtSignal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.question: QMessageBox | None = None
        self._session = session
        self._running = Task()
        self._write: Callable[[Job], None] | None = None
        session.changed.connect(self._save)

    def start(self) -> None:
        """Map the wall from the examples as they are now, in place of any earlier run."""
        untaught = self._session.state.untaught_classes()
        if not untaught:
            self._find()
            return
        text = tr(
            "There is no example of {names}, so a new map would lack that. Map the wall anyway?",
            names=format_list(f"“{entry.label}”" for entry in untaught),
        )
        buttons = QMessageBox.StandardButton
        self.question = QMessageBox(
            QMessageBox.Icon.Warning,
            tr("Map the wall"),
            text,
            buttons.Yes | buttons.Cancel,
            self.parent(),
        )
        self.question.setTextFormat(Qt.TextFormat.PlainText)
        self.question.setDefaultButton(buttons.Cancel)
        self.question.button(buttons.Yes).clicked.connect(self._find)
        self.question.open()

    @pyqtSlot()
    def _find(self) -> None:
        session = self._session
        settings = replace(session.settings, **{name: session.choices[name] for name in SWITCHES})
        folder = tempfile.TemporaryDirectory(prefix="decaymap-")  # goes with the functions below

        def find(job: Job) -> tuple[WallMaps, str]:
            with small_block_cache():
                return map_from_examples(
                    session.wall, session.path, Path(folder.name), settings, job
                )

        def write(maps: WallMaps, fingerprint: str, job: Job) -> None:
            with folder:
                update_survey(session.path, maps, fingerprint, job)

        def found(result: tuple[WallMaps, str]) -> None:
            self._write = partial(write, *result)
            self._save()

        session.status.clear()
        self._write = None
        self._running.is_cancelled = True
        self._running = session.status.run(tr("Mapping the wall"), find, found)

    def _save(self) -> None:
        """A finished map waits for as long as a layer has unsaved edits."""
        session = self._session
        if self._write is None:
            return
        obstacle = session.layers.unsaved_edits()
        if obstacle:
            session.status.warn(tr("The new map is ready."))
            session.status.warn(obstacle)
            return
        write = self._write
        self._write = None
        session.rewrite(tr("Saving the map"), write, self.mapped.emit)
