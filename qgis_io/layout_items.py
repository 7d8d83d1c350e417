"""Placing a plate's items in a QGIS layout. All lengths are millimetres on paper."""

from __future__ import annotations

from qgis.core import (
    QgsExpressionContextUtils,
    QgsLayout,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsLayoutItemPicture,
    QgsLayoutItemPolyline,
    QgsLayoutItemShape,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QPolygonF

from ..core.export.plate.items import Align, Item, MapFrame, Picture, Rectangle, Stroke, Text
from ..core.export.sheet import Box
from .plate_layers import PlateLayers
from .plate_symbols import fill_symbol, line_symbol, plate_font, text_format

ALIGNMENTS = {
    Align.LEFT: Qt.AlignmentFlag.AlignLeft,
    Align.CENTRE: Qt.AlignmentFlag.AlignHCenter,
    Align.RIGHT: Qt.AlignmentFlag.AlignRight,
}
# A label runs what follows the first as an expression, and puts today's date for the second.
LABEL_COMMANDS = ("[%", "$CURRENT_DATE")
SPARE_HEIGHT = 1.3  # a label's box is this much higher than planned, so that no font is cut off


def add_item(layout: QgsLayout, item: Item, page_top: float, layers: PlateLayers) -> None:
    """Add an item to the page that begins so far down the layout."""
    box = item.box.moved(0, page_top)
    if isinstance(item, Text):
        _add_text(layout, item, box)
    elif isinstance(item, Rectangle):
        _place(layout, QgsLayoutItemShape(layout), box).setSymbol(fill_symbol(item.fill))
    elif isinstance(item, Stroke):
        _add_stroke(layout, item, box)
    elif isinstance(item, Picture):
        picture = _place(layout, QgsLayoutItemPicture(layout), box)
        picture.setPictureAnchor(QgsLayoutItem.ReferencePoint.Middle)
        picture.setPicturePath(str(item.path))
    else:
        _add_map(layout, item, box, layers)


def _place(layout: QgsLayout, item: QgsLayoutItem, box: Box) -> QgsLayoutItem:
    layout.addLayoutItem(item)
    item.attemptSetSceneRect(QRectF(*box))
    return item


def _add_text(layout: QgsLayout, text: Text, box: Box) -> None:
    label = QgsLayoutItemLabel(layout)
    if hasattr(label, "setTextFormat"):  # since QGIS 3.24
        label.setTextFormat(text_format(text.points, text.bold))
    else:
        label.setFont(plate_font(text.points, text.bold))
    label.setHAlign(ALIGNMENTS[text.align])
    if any(command in text.words for command in LABEL_COMMANDS):
        QgsExpressionContextUtils.setLayoutItemVariable(label, "words", text.words)
        label.setText("[% @words %]")
    else:
        label.setText(text.words)  # as it is, to be easy to edit
    _place(layout, label, box._replace(height=SPARE_HEIGHT * box.height))


def _add_stroke(layout: QgsLayout, stroke: Stroke, box: Box) -> None:
    middle = box.top + box.height / 2
    ends = QPolygonF([QPointF(box.left, middle), QPointF(box.left + box.width, middle)])
    line = QgsLayoutItemPolyline(ends, layout)
    line.setSymbol(line_symbol(stroke.pen))
    layout.addLayoutItem(line)


def _add_map(layout: QgsLayout, frame: MapFrame, box: Box, layers: PlateLayers) -> None:
    shown = layers.of(frame.drawing)
    layout.project().addMapLayers(shown, False)
    item = _place(layout, QgsLayoutItemMap(layout), box)
    item.setCrs(layers.crs)
    item.setKeepLayerSet(True)
    item.setLayers(shown)
    item.setBackgroundEnabled(False)
    item.setExtent(QgsRectangle(*frame.bounds))
