"""A window with a real map canvas and the panel, worked with real mouse and key events.

The panel's tests and its benchmark start here. Places on the photo are (column, row).
"""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import headless
import numpy as np

headless.start()

from qgis.core import QgsProject  # noqa: E402
from qgis.gui import QgsLayerTreeMapCanvasBridge, QgsMapCanvas  # noqa: E402
from qgis.PyQt.QtCore import QCoreApplication, QEvent, QPoint, Qt, QThreadPool  # noqa: E402
from qgis.PyQt.QtTest import QTest  # noqa: E402
from qgis.PyQt.QtWidgets import QMainWindow, QScrollArea, QWidget  # noqa: E402

from decaymap.gui.panel import Panel  # noqa: E402

LEFT = Qt.MouseButton.LeftButton
RIGHT = Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
CONTROL = Qt.KeyboardModifier.ControlModifier
DRAWING_STAGES = 3  # layers, labels, and tidying up
PATIENCE_S = 300
QUIET_S = 0.2  # longer than any of the panel's timers

Place = tuple[float, float]


class Desk:
    """`clicks` counts those on the panel's widgets."""

    def __init__(self, width: int = 1100, height: int = 900) -> None:
        self.clicks = 0
        self.project = QgsProject.instance()
        self.project.clear()
        self.window = QMainWindow()
        self.canvas = QgsMapCanvas()
        self.canvas.setCachingEnabled(True)
        self.canvas.setParallelRenderingEnabled(True)
        self._bridge = QgsLayerTreeMapCanvasBridge(self.project.layerTreeRoot(), self.canvas)
        self._bridge.setAutoSetupOnFirstLayer(False)
        self.project.crsChanged.connect(self._follow_crs)
        self.window.setCentralWidget(self.canvas)
        self.panel = Panel(self.canvas, self.project)
        self.window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
        self.window.resize(width, height)
        self.window.show()
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)

    @property
    def session(self) -> Any:
        return self.panel.workspace.session

    @property
    def page(self) -> Any:
        return self.panel.workspace.page

    @property
    def message(self) -> str:
        """What the foot of the panel says."""
        return self.panel.status.message.text()

    def open(self, photo: Path, **choices: object) -> None:
        """Load a photo and click Start. `choices` are set as if the user had left them so."""
        self.panel.start_page.add_photo(photo)
        self.press(self.panel.start_page.start_button)
        self.settle()
        for name, is_on in choices.items():
            self.page.switches[name].setChecked(is_on)

    def turn_to(self, step: str) -> Any:
        """Click a step's button. Returns its page."""
        self.press(self.panel.steps[step])
        self.settle()
        return self.page

    def press(self, widget: QWidget) -> None:
        """Click a button or a tick box, which must be on show."""
        QCoreApplication.processEvents()
        if not (widget.isVisible() and widget.isEnabled()):
            raise AssertionError(f"“{widget.text()}” cannot be clicked. {self.message}")
        scroller = self.panel.findChild(QScrollArea)
        if scroller.isAncestorOf(widget):
            scroller.ensureWidgetVisible(widget, 0, 0)
        top = widget.window()
        place = widget.mapTo(top, QPoint(10, widget.height() // 2))
        self.clicks += 1
        QTest.mouseClick(top.windowHandle(), LEFT, PLAIN, place)

    def key(self, key: str | Qt.Key, modifier: Qt.KeyboardModifier = PLAIN) -> None:
        """Press and release a key, which goes to whatever has the keyboard."""
        QTest.keyClick(self.window.windowHandle(), key, modifier)

    def click(
        self, place: Place, button: Qt.MouseButton = LEFT, modifier: Qt.KeyboardModifier = PLAIN
    ) -> None:
        """Click on the photo."""
        QTest.mouseClick(self.window.windowHandle(), button, modifier, self._on_screen(place))

    def drag(self, *places: Place, button: Qt.MouseButton = LEFT) -> None:
        """Drag over the photo."""
        handle = self.window.windowHandle()
        first, *others = map(self._on_screen, places)
        QTest.mousePress(handle, button, PLAIN, first)
        for point in others:
            QTest.mouseMove(handle, point)
        QTest.mouseRelease(handle, button, PLAIN, others[-1] if others else first)

    def wait_until(self, holds: Callable[[], object]) -> float:
        """Let QGIS run until something is true. Returns the seconds that it took."""
        start = time.perf_counter()
        while not holds():
            if time.perf_counter() - start > PATIENCE_S:
                raise TimeoutError(self.message)
            QCoreApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            time.sleep(0.002)
        return time.perf_counter() - start

    def settle(self) -> None:
        """Wait until nothing has been going on for a moment."""
        last_busy = time.perf_counter()

        def is_quiet() -> bool:
            nonlocal last_busy
            is_working = self.session.is_busy if self.panel.workspace else False
            if is_working or self.panel.status.lane.is_busy or self.canvas.isDrawing():
                last_busy = time.perf_counter()
            return time.perf_counter() - last_busy > QUIET_S

        self.wait_until(is_quiet)

    def screenshot(self, path: Path | str) -> None:
        self.window.grab().save(str(path))

    def close(self) -> None:
        """As when the plugin is unloaded, and the project closed."""
        self.panel.shut_down()
        self.project.crsChanged.disconnect(self._follow_crs)
        self.canvas.freeze()
        self.canvas.stopRendering()
        # A stopped drawing goes on for a moment, and QGIS 3.22 crashes if its canvas has gone.
        for _ in range(DRAWING_STAGES):
            QThreadPool.globalInstance().waitForDone()
            QTest.qWait(20)
        self.project.clear()
        self._bridge.deleteLater()
        self.window.close()
        self.window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _on_screen(self, place: Place) -> QPoint:
        plane = self.session.plane if self.panel.workspace else self.canvas.mapTool().plane
        on_canvas = plane.place_of(tuple(plane.grid.to_map(np.array(place)))).toPoint()
        if not self.canvas.viewport().rect().contains(on_canvas):
            raise AssertionError(f"{place} is not in view.")
        return self.canvas.viewport().mapTo(self.window, on_canvas)

    def _follow_crs(self) -> None:
        self.canvas.setDestinationCrs(self.project.crs())
