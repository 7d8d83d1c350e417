"""An earlier photo to the left of a line that the mouse drags, and the map to its right."""

from __future__ import annotations

from qgis.core import QgsMapRendererParallelJob, QgsMapSettings, QgsRasterLayer
from qgis.gui import QgsMapMouseEvent
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QCursor, QImage, QPainter, QPen, QPixmap
from qgis.PyQt.QtWidgets import QGraphicsPixmapItem

from .map_tools import PanelTool
from .marks import MARK_COLOUR, MARK_WIDTH_PX, PICTURE_LEVEL
from .plane import Plane

CAPTION_MARGIN_PX = 6
CAPTION_GROUND = QColor(0, 0, 0, 170)


class SwipeTool(PanelTool):
    """While it is in use, `earlier` shows. `share` is how much of the map's width that takes.

    QGIS draws the earlier photo, so that both sides are resampled alike.
    """

    def __init__(self, plane: Plane, earlier: QgsRasterLayer, captions: tuple[str, str]) -> None:
        super().__init__(plane)
        self.setCursor(QCursor(Qt.CursorShape.SplitHCursor))
        self.share = 0.5
        self._earlier = earlier
        self._captions = captions
        self._image: QImage | None = None
        self._job: QgsMapRendererParallelJob | None = None
        self._item = QGraphicsPixmapItem()
        self._item.setZValue(PICTURE_LEVEL)
        self._item.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        self._is_in_use = False

    @property
    def is_drawn(self) -> bool:
        """Whether the earlier photo shows for the present view."""
        return self._image is not None

    def activate(self) -> None:
        super().activate()
        if not self._is_in_use:
            self._is_in_use = True
            self.plane.canvas.scene().addItem(self._item)
            self.plane.canvas.extentsChanged.connect(self._forget)
            self.plane.canvas.mapCanvasRefreshed.connect(self._render)
            self._render()

    def deactivate(self) -> None:
        if self._is_in_use:
            self._is_in_use = False
            self._forget()
            self.plane.canvas.extentsChanged.disconnect(self._forget)
            self.plane.canvas.mapCanvasRefreshed.disconnect(self._render)
            self.plane.canvas.scene().removeItem(self._item)
        super().deactivate()

    def canvasPressEvent(self, event: QgsMapMouseEvent) -> None:
        self.canvasMoveEvent(event)

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            width = self.plane.canvas.mapSettings().outputSize().width()
            self.share = min(max(event.originalPixelPoint().x() / width, 0), 1)
            self._paint()

    def _forget(self) -> None:
        """What is drawn, or being drawn, is of another view."""
        if self._job:
            self._job.finished.disconnect(self._take_image)
            self._job.cancel()
        self._job = None
        self._image = None
        self._item.setPixmap(QPixmap())

    def _render(self) -> None:
        if self._job is None:
            settings = QgsMapSettings(self.plane.canvas.mapSettings())
            settings.setLayers([self._earlier])
            self._job = QgsMapRendererParallelJob(settings)
            self._job.finished.connect(self._take_image)
            self._job.start()

    def _take_image(self) -> None:
        if self._job:
            self._image = self._job.renderedImage()
            self._paint()

    def _paint(self) -> None:
        if self._image is None:
            return
        size = self.plane.canvas.mapSettings().outputSize()
        split = round(self.share * size.width())
        pixmap = QPixmap(self._image.size())
        pixmap.setDevicePixelRatio(self._image.devicePixelRatio())
        pixmap.fill(Qt.GlobalColor.transparent)
        painter = QPainter(pixmap)
        painter.setClipRect(0, 0, split, size.height())
        painter.drawImage(0, 0, self._image)
        painter.setClipping(False)
        painter.setPen(QPen(MARK_COLOUR, MARK_WIDTH_PX))
        painter.drawLine(split, 0, split, size.height())
        before, after = self._captions
        margin = CAPTION_MARGIN_PX
        _caption(
            painter, before, split - painter.fontMetrics().horizontalAdvance(before) - 3 * margin
        )
        _caption(painter, after, split + margin)
        painter.end()
        self._item.setPixmap(pixmap)


def _caption(painter: QPainter, words: str, left: int) -> None:
    metrics = painter.fontMetrics()
    margin = CAPTION_MARGIN_PX
    width = metrics.horizontalAdvance(words) + 2 * margin
    painter.fillRect(left, margin, width, metrics.height() + margin, CAPTION_GROUND)
    painter.drawText(left + margin, margin + margin // 2 + metrics.ascent(), words)
