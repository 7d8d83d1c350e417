"""The parts of the panel that exist while a survey is open."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from qgis.PyQt.QtCore import QObject, pyqtSignal
from qgis.PyQt.QtGui import QKeyEvent, QKeySequence

from ..core.base.grid import Grid
from ..core.base.messages import tr
from ..core.base.windows import Window
from . import widgets
from .keys import BARE_PHOTO_KEY, KeyAction, is_plain
from .map_tools import PanelTool
from .pages.page import SURVEY_LAYERS, Page
from .palette import Palette
from .session import Session
from .totals import RunningTotals


class Workspace(QObject):
    """`body` has the palette and the pages, and `foot` what is always in view."""

    page_wanted = pyqtSignal(str)

    def __init__(self, session: Session, pages: Sequence[type[Page]]) -> None:
        super().__init__()
        self.session = session
        self.page: Page | None = None
        self._page_types = {page.id: page for page in pages}
        self._pages: dict[str, Page] = {}
        self._ticked_before_bare: set[str] | None = None
        self.palette = Palette(session)
        self.body = widgets.column(self.palette)
        self.undo_button = widgets.button(tr("Undo"), session.undo, "mActionUndo.svg")
        self.redo_button = widgets.button(tr("Redo"), session.redo, "mActionRedo.svg")
        self.totals = RunningTotals(session)
        self.behind = widgets.text(
            tr("The examples have changed since the wall was mapped: map it again under Teach.")
        )
        self.foot = widgets.column(
            widgets.grid(2, self.undo_button, self.redo_button),
            self.totals,
            self.behind,
            widgets.text(_describe_size(session.photo.grid)),
        )
        session.changed.connect(self._show_state)
        self._show_state()

    def offers(self, step: str) -> bool:
        """Whether the page with this id can be used yet."""
        page = self._page_types.get(step)
        return page is not None and (self.session.state.is_mapped or not page.needs_map)

    def resume(self) -> str:
        """Show the part of the photo that was last in view. Returns the id of the last page."""
        choices = self.session.choices
        self.session.plane.zoom_to(
            Window(*choices.get("view", (0, 0, *self.session.photo.grid.shape)))
        )
        step = choices.get("page", "correct")
        return step if self.offers(step) else next(iter(self._page_types))

    def turn_to(self, step: str | None) -> None:
        """Bring the page with this id to the front; for None, no page."""
        self._leave_page()
        self.body.setVisible(step is not None)
        if step is None:
            return
        if step not in self._pages:
            self._pages[step] = self._page_types[step](self.session)
            self._pages[step].finished.connect(self.page_wanted)
            self.body.layout().addWidget(self._pages[step])
        self.page = self._pages[step]
        self.session.choices["page"] = step
        self.session.layers.show_only(self.page.shown_layers)
        self.palette.setVisible(self.page.uses_palette)
        self.page.show()
        self.page.enter()
        self.session.canvas.setFocus()

    def key_action(self, event: QKeyEvent) -> KeyAction | None:
        """What a key does. While the user digitises with QGIS's own tools, keys are QGIS's."""
        page = self.page
        if page is None or self._is_digitising():
            return None
        if event.matches(QKeySequence.StandardKey.Undo):
            return self.undo_button.click
        if event.matches(QKeySequence.StandardKey.Redo):
            return self.redo_button.click
        if event.key() == BARE_PHOTO_KEY and is_plain(event):
            return partial(self.show_bare, True)
        by_palette = self.palette.key_action(event) if page.uses_palette else None
        return page.key_action(event) or by_palette

    def show_bare(self, is_bare: bool) -> None:
        """Take all that the survey shows off the photo, or put it back."""
        layers = self.session.layers
        ticked = self._ticked_before_bare
        if self.page is None or is_bare == (ticked is not None):
            return
        self._ticked_before_bare = layers.ticked() if is_bare else None
        layers.tick_only(ticked or ())
        self.page.show_bare(is_bare)

    def close(self) -> None:
        """End the session, and delete the widgets."""
        session = self.session
        self._leave_page()
        view = session.plane.window_in_view()
        if view:
            session.choices["view"] = list(view)
        session.close()
        if session.state.is_mapped:
            session.layers.tick_only(SURVEY_LAYERS)
        for tool in session.canvas.findChildren(PanelTool):  # the canvas would keep them for good
            tool.deleteLater()
        for widget in (self.body, self.foot):
            widget.hide()
            widget.deleteLater()

    def _leave_page(self) -> None:
        if self.page is None:
            return
        self.show_bare(False)
        tool = self.session.canvas.mapTool()
        if isinstance(tool, PanelTool):
            self.session.canvas.unsetMapTool(tool)
        self.page.leave()
        self.page.hide()
        self.page = None

    def _is_digitising(self) -> bool:
        if isinstance(self.session.canvas.mapTool(), PanelTool):
            return False
        return any(layer.isEditable() for layer in self.session.project.mapLayers().values())

    def _show_state(self) -> None:
        self.behind.setVisible(self.session.state.is_behind_examples)
        history = self.session.history
        for button, steps in ((self.undo_button, history.done), (self.redo_button, history.undone)):
            button.setEnabled(bool(steps))
            button.setToolTip(steps[-1].label if steps else "")


def _describe_size(grid: Grid) -> str:
    """Every figure rests on it, so it is always in view."""
    if grid.unit_m is None or grid.pixel_m is None:
        return tr("The photo has no scale.")
    width, height = (
        count * side * grid.unit_m for count, side in zip(grid.shape[::-1], grid.pixel_size)
    )
    return tr(
        "The photo is {width:.3g} × {height:.3g} m, at {pixel:.3g} mm a pixel.",
        width=width,
        height=height,
        pixel=1000 * grid.pixel_m,
    )
