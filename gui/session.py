"""One photo and its survey while the panel has them open. Pages do all their work through it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from qgis.core import QgsProject, QgsRasterLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ..core.base.job import Job
from ..core.base.messages import tr
from ..core.raster.orthophoto import Orthophoto
from ..core.settings.surveys import FacadeSettings
from ..core.survey.examples import PaletteClass
from ..core.survey.history import Edit, History, Step, editing
from ..core.survey.reading import open_survey
from ..core.survey.state import SurveyState, write_choices
from ..core.survey.survey import Survey
from ..core.survey.working_copy import writing_survey
from ..core.workflows.inputs import Wall
from ..qgis_io.styles import Style
from ..qgis_io.survey_reading import edited_layers, unsaved_rows
from ..qgis_io.survey_styles import store_survey_styles
from .lanes import Lane
from .layers import SurveyLayers
from .plane import Plane
from .status import Status, background_job

Result = TypeVar("Result")

SWITCHES = ("cracks", "moss", "network")  # the settings among the choices
OUTSIDE_EDIT_DELAY_MS = 150  # QGIS signals one edit several times


@dataclass(frozen=True)
class Opened:
    """A photo that is ready to be read, and its survey. Whoever takes it closes its file."""

    photo: Orthophoto
    path: Path
    state: SurveyState
    wall: Wall
    settings: FacadeSettings


@dataclass(frozen=True)
class _Change:
    """`tables` is None where any may have changed, and `style` is set if the classes have."""

    state: SurveyState
    tables: set[str] | None
    style: Style | None


class Session(QObject):
    """`changed` is emitted after the survey has changed, with the `Tables` concerned.

    `choices` is for whatever a page wants to find as it was left, in types that JSON can hold.
    `open_requested` asks the panel for another photo layer and survey path.
    """

    changed = pyqtSignal(object)
    class_chosen = pyqtSignal()
    open_requested = pyqtSignal(object, object)

    def __init__(
        self,
        opened: Opened,
        photo_layer: QgsRasterLayer,
        canvas: QgsMapCanvas,
        project: QgsProject,
        status: Status,
    ) -> None:
        super().__init__()
        self.photo = opened.photo
        self.path = opened.path
        self.state = opened.state
        self.wall = opened.wall
        self.settings = opened.settings
        switches = {name: getattr(opened.settings, name) for name in SWITCHES}
        self.choices: dict[str, Any] = {**switches, **opened.state.choices}
        self.photo_layer_id = photo_layer.id()
        self.canvas = canvas
        self.project = project
        self.status = status
        self.plane = Plane(canvas, self.photo.grid)
        self.layers = SurveyLayers(project, self.path, photo_layer.crs())
        self.history = History(self.path)
        self._writing = threading.Lock()  # for the file, the history and `_styled`
        self._styled = opened.state
        self._lanes: list[Lane] = []
        self._edits = Lane(self._fail_edit, background_job())
        self._outside_edit = QTimer(self, singleShot=True, interval=OUTSIDE_EDIT_DELAY_MS)
        self._outside_edit.timeout.connect(self.reread)
        self.layers.edited.connect(self._outside_edit.start)
        self.layers.uncover(photo_layer)
        self._undrawn: list[_Change] = []
        self._edits.emptied.connect(self._redraw)

    @property
    def chosen_class(self) -> PaletteClass | None:
        """The class whose button is down; None if the palette is empty."""
        by_name = {each.name: each for each in self.state.palette}
        return by_name.get(self.choices.get("class", ""), next(iter(by_name.values()), None))

    def choose_class(self, name: str) -> None:
        """Make this the class that is painted."""
        self.choices["class"] = name
        self.class_chosen.emit()

    @property
    def is_busy(self) -> bool:
        """Whether anything is going on in the background."""
        lanes = (*self._lanes, self._edits, self.status.lane)
        return self.layers.is_loading or any(lane.is_busy for lane in lanes)

    def new_lane(self, failed: Callable[[str], None] | None = None) -> Lane:
        """A lane for quick work, which is closed with the session. For long work, see `status`."""
        self._lanes.append(Lane(failed or self.status.warn, background_job()))
        return self._lanes[-1]

    def edit(
        self,
        label: str,
        edit: Edit,
        done: Callable[[Step | None], object] | None = None,
        subject: object = None,
    ) -> None:
        """Save an edit as a step of the `History`. `done` gets None if it changed nothing."""
        self._make_step(lambda: self.history.edit(label, edit, subject), done)

    def edit_at_mouse(self, label: str, edit: Edit) -> None:
        """An edit of whatever the mouse has pointed at. The user is told if that was nothing."""

        def done(step: Step | None) -> None:
            if step is None:
                self.status.say(tr("There is nothing to change there."))

        self.edit(label, edit, done)

    def after_edits(self, call: Callable[[], object]) -> None:
        """Call a function once the edits that were made so far are in the file."""
        self._edits.submit(lambda _job: None, lambda _: call())

    def undo(self) -> None:
        """Take back the last step."""
        self._make_step(self.history.undo, None)

    def redo(self) -> None:
        """Make the step that was last undone again."""
        self._make_step(self.history.redo, None)

    def rewrite(
        self, label: str, write: Callable[[Job], object], done: Callable[[], object]
    ) -> None:
        """Change the survey's file by long work, which no step can undo. Edits wait for it."""

        def work(job: Job) -> _Change:
            with self._writing:
                write(job)
                self.history.forget()
                return self._read_change(None, restyles=True)

        def finish(change: _Change) -> None:
            self._show(change)
            self._redraw()
            done()

        self.canvas.stopRendering()
        self.status.run(label, work, finish)

    def reread(self) -> None:
        """Take note of whatever something else has done to the survey's file."""

        def read(_job: Job) -> _Change:
            with self._writing:
                return self._read_change(None)

        self._edits.submit(read, self._show)

    def reader(self, read: Callable[[Survey, Job], Result]) -> Callable[[Job], Result]:
        """Work for a lane, on the survey with any edits that are not yet saved in QGIS."""
        edited = edited_layers(self.path, self.project)

        def work(job: Job) -> Result:
            with open_survey(self.path, job, unsaved_rows(self.path, edited, job)) as survey:
                return read(survey, job)

        return work

    def save_choices(self) -> None:
        """Keep `choices` in the survey. Closing does that too."""
        choices = dict(self.choices)

        def save(_job: Job) -> None:
            with self._writing, editing(self.path) as file:
                write_choices(file, choices)

        self._edits.submit(save)

    def close(self) -> None:
        """Every edit is saved when this returns. All other work stops soon after."""
        self._outside_edit.stop()
        self.layers.close()
        ending = [*self._lanes, self.status.abandon_work()]
        for lane in ending:
            lane.close()
        self.canvas.stopRendering()
        self.save_choices()
        self._edits.close(finishes_work=True)
        self.layers.reload()
        threading.Thread(target=_close_after, args=(ending, self.photo)).start()

    def _make_step(
        self, make: Callable[[], Step | None], done: Callable[[Step | None], object] | None
    ) -> None:
        def work(_job: Job) -> tuple[Step | None, _Change]:
            with self._writing:
                step = make()
                return step, self._read_change(step.tables if step else set())

        def finish(result: tuple[Step | None, _Change]) -> None:
            step, change = result
            self._show(change)
            if done:
                done(step)

        self.status.clear()
        obstacle = self.layers.unsaved_edits()
        if obstacle:
            self._fail_edit(obstacle)
            return
        self.canvas.stopRendering()  # nothing can be written while a layer is being read
        self._edits.submit(work, finish)

    def _read_change(self, tables: set[str] | None, restyles: bool = False) -> _Change:
        state = SurveyState.read(self.path)
        before = self._styled
        self._styled = state
        if restyles or (state.palette, state.legend) != (before.palette, before.legend):
            with writing_survey(self.path):
                return _Change(state, tables, store_survey_styles(self.path, Job()))
        return _Change(state, tables, None)

    def _show(self, change: _Change) -> None:
        self.state = change.state
        self._undrawn.append(change)
        self.changed.emit(Tables(change.tables))

    def _redraw(self) -> None:
        """Only once no edit is waiting, since a layer that is being drawn would hold it up."""
        changes = self._undrawn
        self._undrawn = []
        for change in changes:
            self.layers.reload(change.tables, change.style)
        self.canvas.refresh()

    def _fail_edit(self, sentence: str) -> None:
        self.status.warn(sentence)
        self.canvas.refresh()
        self.changed.emit(Tables(set()))


@dataclass(frozen=True)
class Tables:
    """The tables that a change concerns, to be asked with `in`. `names` is None for all."""

    names: set[str] | None

    def __contains__(self, table: str) -> bool:
        return self.names is None or table in self.names


def _close_after(lanes: list[Lane], photo: Orthophoto) -> None:
    for lane in lanes:
        lane.join()
    photo.file.close()
