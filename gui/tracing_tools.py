"""The map tools that follow the photo's own edges: outlining a patch, and tracing a crack."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from qgis.gui import QgsMapMouseEvent
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QKeyEvent

from ..core.assist.crack_tracing import SNAP_PX, TracedCrack, trace_crack
from ..core.assist.outliner import Click, Outliner
from ..core.base.job import Job
from ..core.base.messages import tr
from ..core.base.windows import Window
from ..core.regions.wkb import wkb_to_geojson
from ..core.survey.examples import PaletteClass
from ..core.survey.retouching import add_crack, paint_class
from ..qgis_io.geometries import from_wkb
from .map_tools import PanelTool
from .marks import Mark
from .plane import Point
from .session import Session


@dataclass(eq=False)
class _Outline:
    """One patch while the user is clicking on it."""

    chosen: PaletteClass
    clicks: list[Click] = field(default_factory=list)


class OutlineTool(PanelTool):
    """A click saves a new patch at once. Shift-clicks and right clicks then improve that patch."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.plane)
        self.mark = Mark(session.plane)
        self._session = session
        self._lane = session.new_lane()
        self._outliner = Outliner(session.photo, Window(0, 0, *session.photo.grid.shape))
        session.new_lane().submit(self._outliner.prepare)  # or a large photo's first click is slow
        self._outline: _Outline | None = None

    def deactivate(self) -> None:
        self._outline = None
        self.mark.hide()
        super().deactivate()

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        adds = event.button() == Qt.MouseButton.LeftButton
        goes_on = not adds or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        outline = self._outline if goes_on else None
        if outline is None:
            chosen = self._session.chosen_class
            if not (adds and chosen):
                return
            outline = self._outline = _Outline(chosen)
        outline.clicks.append(Click(*self.plane.point_at(event.originalPixelPoint()), adds))
        clicks = list(outline.clicks)
        view = self.plane.window_in_view() or self._outliner.view

        def find(_job: Job) -> bytes | None:
            self._outliner = self._outliner.with_view(view)
            return self._outliner.outline(clicks)

        self._lane.submit(find, partial(self._save, outline))

    def _save(self, outline: _Outline, wkb: bytes | None) -> None:
        if wkb is None:
            self._session.status.say(tr("No outline was found there."))
            return
        self.mark.show([from_wkb(wkb)])
        self.mark.hide_when_drawn()
        photo = self._session.photo
        edit = partial(paint_class, polygon=wkb_to_geojson(wkb), chosen=outline.chosen, photo=photo)
        self._session.edit(tr("Outline"), edit, subject=outline)


class CrackTool(PanelTool):
    """Two clicks trace a crack. A right click or Esc drops the first."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.plane)
        self._session = session
        self._lane = session.new_lane()
        self._mark = Mark(session.plane)
        self._start: Point | None = None

    def deactivate(self) -> None:
        self._drop_start()
        super().deactivate()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._drop_start()

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        point = self.plane.point_at(event.originalPixelPoint())
        start = self._start
        self._drop_start()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if start is None:
            self._start = point
            self._mark.show_points([point])
        else:
            photo = self._session.photo
            snap_px = max(SNAP_PX, self.plane.click_reach_px())
            self._lane.submit(lambda _job: trace_crack(photo, start, point, snap_px), self._save)

    def _save(self, crack: TracedCrack | None) -> None:
        if crack is None:
            self._session.status.say(tr("Click the two ends of a crack."))
        else:
            self._session.edit(tr("Trace a crack"), partial(add_crack, line=crack.line))

    def _drop_start(self) -> None:
        self._start = None
        self._mark.hide()
