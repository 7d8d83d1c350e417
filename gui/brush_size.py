"""The slider for the size of a brush."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QKeyEvent, QShowEvent
from qgis.PyQt.QtWidgets import QLabel, QSlider, QWidget

from ..core.base.messages import tr
from . import widgets
from .keys import KeyAction, is_plain
from .map_tools import BRUSH_RADII_PX, BrushTool
from .palette import chosen_colour
from .session import Session

USUAL_RADIUS_PX = 8
SIZE_KEYS = {"+": 1.25, "-": 0.8}  # factors


class BrushSize(QWidget):
    """Keeps a brush at the chosen size, and in the colour of the chosen class."""

    def __init__(self, session: Session, brush: BrushTool) -> None:
        super().__init__()
        self._session = session
        self._brush = brush
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setRange(*BRUSH_RADII_PX)
        self.slider.valueChanged.connect(self._resize)
        self.setLayout(widgets.column_layout(widgets.row(QLabel(tr("Brush size")), self.slider)))
        session.class_chosen.connect(self._recolour)
        session.changed.connect(self._recolour)
        self._recolour()

    def key_action(self, event: QKeyEvent) -> KeyAction | None:
        """Plus and minus change the size."""
        factor = SIZE_KEYS.get(event.text())
        if factor is None or not is_plain(event):
            return None
        radius = self.slider.value()
        return lambda: self.slider.setValue(round(radius * factor + (factor - 1) * 2))

    def showEvent(self, event: QShowEvent) -> None:
        self.slider.setValue(self._session.choices.get("brush", USUAL_RADIUS_PX))
        self._brush.set_radius(self.slider.value())

    def _resize(self, radius_px: int) -> None:
        self._session.choices["brush"] = radius_px
        self._brush.set_radius(radius_px)

    def _recolour(self) -> None:
        self._brush.colour = chosen_colour(self._session)
