"""Correct: put the map right by click and by brush."""

from __future__ import annotations

from functools import partial

from qgis.PyQt.QtGui import QKeyEvent
from qgis.PyQt.QtWidgets import QPushButton

from ...core.base.messages import tr, translatable
from ...core.survey.picking import Pick
from ...core.survey.retouching import delete_picked, erase_class, paint_class, relabel_picked
from .. import widgets
from ..brush_size import BrushSize
from ..keys import KeyAction, is_plain
from ..map_tools import BrushTool, PickTool, Polygon
from ..session import Session
from ..tracing_tools import CrackTool, OutlineTool
from .page import Page

# By id: a tool's key, label, icon and hint.
TOOLS = {
    "outline": (
        "o",
        translatable("Outline"),
        "mActionSelectFreehand.svg",
        translatable(
            "Click on missed decay to outline it in the chosen class. "
            "Shift-click adds to that outline, and a right click takes away."
        ),
    ),
    "crack": (
        "c",
        translatable("Trace a crack"),
        "mActionCaptureLine.svg",
        translatable("Click the two ends of a crack."),
    ),
    "delete": (
        "d",
        translatable("Delete"),
        "mActionDeleteSelected.svg",
        translatable("Click a patch or a crack to delete it, or drag a box around several."),
    ),
    "relabel": (
        "r",
        translatable("Relabel"),
        "mActionLabel.svg",
        translatable(
            "Click a patch or a crack to give it the chosen class, or drag a box around several."
        ),
    ),
    "brush": (
        "p",
        translatable("Brush"),
        "mActionToggleEditing.svg",
        translatable("Paint the chosen class. A sound class erases all decay and cracks."),
    ),
    "erase": (
        "e",
        translatable("Eraser"),
        "mActionDeletePart.svg",
        translatable("Erase the chosen class. With a sound class, erase all decay and cracks."),
    ),
}


class CorrectPage(Page):
    """`buttons` has one for each of `TOOLS`."""

    id = "correct"
    title = translatable("Correct")
    uses_palette = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._brush = BrushTool(session.plane, self._paint)
        self.tools = {
            "outline": OutlineTool(session),
            "crack": CrackTool(session),
            "delete": PickTool(session.plane, self._delete),
            "relabel": PickTool(session.plane, self._relabel),
            "brush": self._brush,
            "erase": self._brush,
        }
        self.buttons: dict[str, QPushButton] = {}
        for tool, (key, label, icon, _) in TOOLS.items():
            text = f"{tr(label)} ({key.upper()})"
            self.buttons[tool] = widgets.choice_button(text, partial(self._take, tool), icon)
        self._hint = widgets.text()
        self._size = BrushSize(session, self._brush)
        tools = widgets.grid(2, *self.buttons.values())
        self.setLayout(widgets.column_layout(tools, self._size, self._hint))

    def enter(self) -> None:
        """No tool is in hand, so that a stray click changes nothing."""
        for button in self.buttons.values():
            button.setAutoExclusive(False)
            button.setChecked(False)
            button.setAutoExclusive(True)
        self._size.setEnabled(False)
        self._hint.setText(tr("Choose a tool."))

    def key_action(self, event: QKeyEvent) -> KeyAction | None:
        for tool, (key, *_) in TOOLS.items():
            if is_plain(event) and event.text().lower() == key:
                return self.buttons[tool].click
        return self._size.key_action(event)

    def _take(self, tool: str) -> None:
        self._brush.erases = tool == "erase"
        self._size.setEnabled(self.tools[tool] is self._brush)
        self._hint.setText(tr(TOOLS[tool][-1]))
        self.use_tool(self.tools[tool])

    def _paint(self, stroke: Polygon, erases: bool) -> None:
        chosen = self.session.chosen_class
        if chosen:
            change = erase_class if erases else paint_class
            edit = partial(change, polygon=stroke, chosen=chosen, photo=self.session.photo)
            self.session.edit(tr("Eraser") if erases else tr("Brush"), edit)

    def _delete(self, pick: Pick) -> None:
        self.session.edit_at_mouse(tr("Delete"), partial(delete_picked, pick=pick))

    def _relabel(self, pick: Pick) -> None:
        chosen = self.session.chosen_class
        if chosen:
            edit = partial(relabel_picked, pick=pick, chosen=chosen)
            self.session.edit_at_mouse(tr("Relabel"), edit)
