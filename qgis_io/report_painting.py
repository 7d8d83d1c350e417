"""Drawing a report's texts and pictures with Qt.

Lengths are dots, which are the steps of a `Picture`: the PDF is given that resolution.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QTextLayout,
    QTextOption,
    QTransform,
)

from ..core.export.plate.items import Pen
from ..core.export.reports.pictures import (
    HALO_MM,
    STEPS_PER_MM,
    Label,
    Paths,
    Photo,
    Picture,
    Region,
    Stroke,
)

MM = STEPS_PER_MM  # dots
LINE_SPACING = 1.35  # times the size of the text
FONT_FAMILY = "Arial"  # Windows and macOS have it, and Linux a stand-in of the same widths


@dataclass(frozen=True)
class TextStyle:
    """A size, weight and colour of text."""

    size_mm: float
    bold: bool = False
    colour: str = "#222222"

    @property
    def line_height(self) -> float:
        """From one line to the next, in dots."""
        return LINE_SPACING * self.size_mm * MM

    def font(self) -> QFont:
        """Its size is in dots, so that it does not depend on any screen."""
        font = QFont(FONT_FAMILY)
        font.setStyleHint(QFont.StyleHint.SansSerif)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setPixelSize(round(self.size_mm * MM))
        font.setBold(self.bold)
        return font

    def width_of(self, text: str) -> float:
        """On one line, in dots."""
        return QFontMetricsF(self.font()).horizontalAdvance(text)


class WrappedText:
    """Plain text, broken into lines that are no longer than `width`."""

    def __init__(self, text: str, style: TextStyle, width: float, to_right: bool = False) -> None:
        self._style = style
        option = QTextOption(
            Qt.AlignmentFlag.AlignRight if to_right else Qt.AlignmentFlag.AlignLeft
        )
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._layout = QTextLayout(text.replace("\n", " "), style.font())
        self._layout.setTextOption(option)
        self._layout.beginLayout()
        line = self._layout.createLine()
        while line.isValid():
            line.setLineWidth(width)
            line = self._layout.createLine()
        self._layout.endLayout()
        self.line_count: int = self._layout.lineCount()
        self.height = self.line_count * style.line_height

    def draw(self, painter: QPainter, left: float = 0, top: float = 0) -> None:
        """All its lines."""
        for index in range(self.line_count):
            self.draw_line(index, painter, left, top + index * self._style.line_height)

    def draw_line(self, index: int, painter: QPainter, left: float = 0, top: float = 0) -> None:
        """One line, in the middle of the height that a line has."""
        line = self._layout.lineAt(index)
        painter.setPen(QColor(self._style.colour))
        line.draw(painter, QPointF(left, top + (self._style.line_height - line.height()) / 2))


def draw_rule(painter: QPainter, left: float, top: float, width: float, colour: str) -> None:
    """A thin level line."""
    painter.fillRect(QRectF(left, top, width, 0.2 * MM), QColor(colour))


def draw_picture(painter: QPainter, picture: Picture, left: float, top: float) -> None:
    """The picture at its own size, with its top left corner at this place."""
    for mark in picture.marks:
        painter.save()
        painter.translate(left, top)
        if isinstance(mark, Photo):
            _draw_photo(painter, mark)
        elif isinstance(mark, Region):
            _draw_region(painter, mark)
        elif isinstance(mark, Stroke):
            _draw_stroke(painter, mark)
        else:
            _draw_label(painter, mark)
        painter.restore()


def _as_qt_path(paths: Paths) -> QPainterPath:
    path = QPainterPath()
    for first, *others in paths.in_steps():
        path.moveTo(*first)
        for x, y in others:
            path.lineTo(x, y)
    return path


def _as_qt_pen(pen: Pen) -> QPen:
    made = QPen(QColor(pen.colour), pen.width_mm * MM)
    made.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    if pen.dashes_mm:
        made.setDashPattern([length / pen.width_mm for length in pen.dashes_mm])
    return made


def _draw_photo(painter: QPainter, photo: Photo) -> None:
    _, rows, columns = photo.rgb.shape
    pixels = np.moveaxis(photo.rgb, 0, -1).tobytes()
    image = QImage(pixels, columns, rows, 3 * columns, QImage.Format.Format_RGB888)
    a, b, c, d, e, f = (value * MM for value in photo.transform[:6])
    painter.setClipPath(_as_qt_path(photo.frame))
    painter.setTransform(QTransform(a, d, b, e, c, f), combine=True)
    painter.drawImage(0, 0, image.copy())  # the copy owns its pixels


def _draw_region(painter: QPainter, region: Region) -> None:
    path = _as_qt_path(region.rings)
    if path.isEmpty():
        return
    fill = region.fill
    if fill.opacity:
        tint = QColor(fill.colour)
        tint.setAlphaF(fill.opacity)
        painter.fillPath(path, tint)
    if fill.outline:
        painter.strokePath(path, _as_qt_pen(fill.outline))
    hatching = region.hatching()
    if hatching:
        painter.setClipPath(path)
        _draw_stroke(painter, hatching)


def _draw_stroke(painter: QPainter, stroke: Stroke) -> None:
    if stroke.within:
        painter.setClipPath(_as_qt_path(stroke.within))
    path = _as_qt_path(stroke.lines)
    for pen in stroke.pens():
        painter.strokePath(path, _as_qt_pen(pen))


def _draw_label(painter: QPainter, label: Label) -> None:
    style = TextStyle(label.size_mm)
    left = label.x * MM - (style.width_of(label.text) / 2 if label.centred else 0)
    start = QPointF(left, label.y * MM)
    letters = QPainterPath()
    letters.addText(start, style.font(), label.text)
    painter.strokePath(letters, _as_qt_pen(Pen("#ffffff", 2 * HALO_MM)))
    painter.setFont(style.font())
    painter.setPen(QColor(style.colour))
    painter.drawText(start, label.text)
