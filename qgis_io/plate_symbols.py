"""A plate's pens and fills as QGIS symbols, and its type as a font."""

from __future__ import annotations

from qgis.core import (
    QgsFillSymbol,
    QgsLineSymbol,
    QgsSimpleFillSymbolLayer,
    QgsSimpleLineSymbolLayer,
    QgsTextFormat,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QFont, QFontMetricsF

from ..core.export.plate.items import Fill, Pen
from ..core.export.plate.typesetting import Typesetter
from .styles import parallel_lines, with_layers

MEASURED_PIXELS = 1000  # a type size at which whole pixels are fine enough


def line_symbol(pen: Pen) -> QgsLineSymbol:
    """The pen, on its casing."""
    return with_layers(QgsLineSymbol(), _line_layers(pen))


def fill_symbol(fill: Fill) -> QgsFillSymbol:
    """Its tint, hatch and outline."""
    colour = QColor(fill.colour)
    colour.setAlphaF(fill.opacity)
    brush = Qt.BrushStyle.SolidPattern if fill.opacity else Qt.BrushStyle.NoBrush
    tint = QgsSimpleFillSymbolLayer(colour, brush)
    tint.setStrokeStyle(Qt.PenStyle.NoPen)
    layers = [tint]
    if fill.hatch and fill.hatch_pen:
        for angle in fill.hatch.angles:
            layers.append(parallel_lines(line_symbol(fill.hatch_pen), angle, fill.hatch.spacing_mm))
    pen = fill.outline
    if pen and (pen.dashes_mm or pen.casing_mm or fill.hatch):
        layers += _line_layers(pen)
    elif pen:  # as the tint's own, so that the PDF holds each outline only once
        tint.setStrokeStyle(Qt.PenStyle.SolidLine)
        tint.setStrokeColor(QColor(pen.colour))
        tint.setStrokeWidth(pen.width_mm)
        tint.setPenJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return with_layers(QgsFillSymbol(), layers)


def _line_layers(pen: Pen) -> list[QgsSimpleLineSymbolLayer]:
    line = QgsSimpleLineSymbolLayer(QColor(pen.colour), pen.width_mm)
    if pen.dashes_mm:
        line.setUseCustomDashPattern(True)
        line.setCustomDashVector(list(pen.dashes_mm))
    layers = [line]
    if pen.casing_mm:
        layers.insert(
            0, QgsSimpleLineSymbolLayer(QColor("white"), pen.width_mm + 2 * pen.casing_mm)
        )
    for layer in layers:
        layer.setPenCapStyle(Qt.PenCapStyle.FlatCap)
        layer.setPenJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return layers


def plate_font(points: float, bold: bool = False) -> QFont:
    """Arial, or the system's likeness of it."""
    font = QFont("Arial")
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setPointSizeF(points)
    font.setBold(bold)
    return font


def text_format(points: float, bold: bool = False) -> QgsTextFormat:
    """The same font, for what takes no `QFont`."""
    return QgsTextFormat.fromQFont(plate_font(points, bold))


def plate_typesetter() -> Typesetter:
    """One that measures in the plate's font. It works on any one thread."""
    metrics = {}
    for bold in (False, True):
        font = plate_font(1, bold)
        font.setPixelSize(MEASURED_PIXELS)
        metrics[bold] = QFontMetricsF(font)
    return Typesetter(lambda line, bold: metrics[bold].horizontalAdvance(line) / MEASURED_PIXELS)
