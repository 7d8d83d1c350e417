"""Clicking the same spots on two photos: the later one in the panel, the earlier one on the map."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import QgsRasterLayer
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QWidget

from ..core.base.grid import Grid
from ..core.base.messages import tr
from ..core.prepare.aligning.first_guess import FEWEST_PAIRS
from ..core.workflows.align import PointPair
from . import widgets
from .map_tools import ClickTool
from .marks import Mark
from .plane import Plane, Point

VIEW_HEIGHT_PX = 230


class PointPairs(QWidget):
    """`earlier_tool` is for the map. `align` is called with the pairs when the user has enough."""

    def __init__(
        self,
        earlier: Plane,
        later_layer: QgsRasterLayer,
        later_grid: Grid,
        align: Callable[[list[PointPair]], object],
    ) -> None:
        super().__init__()
        self._layer = later_layer  # the canvas does not keep it alive
        self.view = QgsMapCanvas()
        self.view.setFixedHeight(VIEW_HEIGHT_PX)
        self.view.setDestinationCrs(later_layer.crs())
        self.view.setLayers([later_layer])
        self.view.setExtent(later_layer.extent())
        self.later = Plane(self.view, later_grid)
        self._on_later: list[Point] = []
        self._on_earlier: list[Point] = []
        self._marks = (Mark(self.later), Mark(earlier))
        self.earlier_tool = ClickTool(earlier, self._click_earlier)
        self._later_tool = ClickTool(self.later, self._click_later)
        self.view.setMapTool(self._later_tool)
        self.prompt = widgets.text()
        self.back_button = widgets.button(tr("Take back the last point"), self._take_back)
        self.align_button = widgets.main_button(
            tr("Align by these points"), lambda: align(self.pairs)
        )
        self.setLayout(
            widgets.column_layout(self.prompt, self.view, self.back_button, self.align_button)
        )
        self.show_points()

    @property
    def pairs(self) -> list[PointPair]:
        """Those that are complete."""
        return list(map(PointPair, self._on_later, self._on_earlier))

    def show_points(self) -> None:
        """Mark the points on both photos, and say what to do next."""
        for mark, points in zip(self._marks, (self._on_later, self._on_earlier)):
            mark.show_points(points)
        number = len(self.pairs) + 1
        if self._awaits_earlier():
            self.prompt.setText(tr("Pair {number}: click the same spot on the map.", number=number))
        else:
            self.prompt.setText(
                tr(
                    "Pair {number}: click a spot on the later photo below; the wheel zooms. "
                    "Four pairs, far apart, are best.",
                    number=number,
                )
            )
        self.back_button.setEnabled(bool(self._on_later))
        self.align_button.setEnabled(len(self.pairs) >= FEWEST_PAIRS)

    def hide_points(self) -> None:
        """Take the marks off both photos, and stop drawing the later one."""
        for mark in self._marks:
            mark.hide()
        self.view.stopRendering()

    def _awaits_earlier(self) -> bool:
        return len(self._on_later) > len(self._on_earlier)

    def _click_later(self, point: Point, event: QgsMapMouseEvent) -> None:
        """A second click moves the point that has no partner yet."""
        if event.button() == Qt.MouseButton.LeftButton:
            self._on_later[len(self._on_earlier) :] = [point]
            self.show_points()

    def _click_earlier(self, point: Point, event: QgsMapMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._awaits_earlier():
            self._on_earlier.append(point)
            self.show_points()

    def _take_back(self) -> None:
        (self._on_later if self._awaits_earlier() else self._on_earlier).pop()
        self.show_points()
