"""What every step after the start has in common."""

from __future__ import annotations

from typing import ClassVar

from qgis.gui import QgsMapTool
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QKeyEvent
from qgis.PyQt.QtWidgets import QWidget

from ...core.survey.file import EXAMPLES
from ..keys import KeyAction
from ..layers import PANEL_LAYERS
from ..session import Session

SURVEY_LAYERS = frozenset(PANEL_LAYERS) - {EXAMPLES}


class Page(QWidget):
    """One step of the panel, for one session. List it in `PAGES` of panel.py.

    `id` is stored, and `title` is translatable. While the page is in front, the survey's
    `shown_layers` are ticked and its others are not. `finished` asks for the page with that id.
    """

    id: ClassVar[str]
    title: ClassVar[str]
    needs_map: ClassVar[bool] = True
    uses_palette: ClassVar[bool] = False
    shown_layers: ClassVar[frozenset[str]] = SURVEY_LAYERS

    finished = pyqtSignal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def enter(self) -> None:
        """The page has come to the front."""

    def leave(self) -> None:
        """The page is no longer in front: take its marks off the map. Its map tool is put away."""

    def show_bare(self, is_bare: bool) -> None:
        """The key for the bare photo has gone down or up. The layers are seen to."""

    def key_action(self, event: QKeyEvent) -> KeyAction | None:
        """What a key does on this page, if anything. This must not do it yet."""
        return None

    def use_tool(self, tool: QgsMapTool) -> None:
        """Give the mouse to a tool, which the page must keep, and the keyboard to the map."""
        self.session.canvas.setMapTool(tool)
        self.session.canvas.setFocus()
