"""A survey's layer of spots in QGIS: its look, its form, and keeping it in step with the file."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsEditorWidgetSetup,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProject,
    QgsSimpleMarkerSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ..core.base.messages import tr
from ..core.legend.legend import Legend
from ..core.measure.spot_answers import possible_answers, shown_text, stored_text
from ..core.survey.file import SPOT_COLUMNS, SPOTS
from ..core.survey.history import editing
from .files import table_name
from .open_layers import layers_on
from .styles import NULL_IN_VALUE_MAP, Style, offer
from .survey_styles import style_as_qml

RING_MM = 4
# A light ring on a wider dark one shows on any wall, and leaves the spot itself bare.
RING_PENS_MM = {"#000000": 0.9, "#ffe600": 0.4}


def spot_layers(path: Path, project: QgsProject | None) -> list[QgsVectorLayer]:
    """The project's layers that show this survey's spots."""
    return [layer for layer in layers_on([path.resolve()], project) if table_name(layer) == SPOTS]


def reload_spots(path: Path, project: QgsProject | None, style: Style | None = None) -> None:
    """Show the file's spots and answers in those layers. Call it on the main thread."""
    for layer in spot_layers(path, project):
        layer.reload()
        if style:
            style(layer)
        layer.triggerRepaint()


def store_spot_style(path: Path, legend: Legend) -> Style:
    """Keep the look and the form in the survey, for any QGIS, and return them."""

    def style(layer: QgsVectorLayer) -> None:
        _draw_as_numbered_rings(layer)
        _offer_answers(layer, legend)

    with editing(path) as file:
        file.store_style(SPOTS, style_as_qml("POINT", SPOT_COLUMNS, style))
    return style


def _draw_as_numbered_rings(layer: QgsVectorLayer) -> None:
    symbol = QgsMarkerSymbol()
    symbol.deleteSymbolLayer(0)
    for colour, width_mm in RING_PENS_MM.items():
        ring = QgsSimpleMarkerSymbolLayer(size=RING_MM)
        ring.setColor(QColor(0, 0, 0, 0))
        ring.setStrokeColor(QColor(colour))
        ring.setStrokeWidth(width_mm)
        symbol.appendSymbolLayer(ring)  # in QGIS 3.22, the constructor would not take it over
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    text = QgsTextFormat()
    halo = text.buffer()
    halo.setEnabled(True)
    text.setBuffer(halo)
    labels = QgsPalLayerSettings()
    labels.fieldName = "number"
    labels.dist = RING_MM / 2
    labels.setFormat(text)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)


def _offer_answers(layer: QgsVectorLayer, legend: Legend) -> None:
    answers = {shown_text(answer): stored_text(answer) for answer in possible_answers(legend)}
    for field, label in (("answer", tr("Answer")), ("also", tr("Also"))):
        layer.setFieldAlias(offer(layer, field, {"": NULL_IN_VALUE_MAP, **answers}), label)
    number = layer.fields().indexOf("number")
    layer.setFieldAlias(number, tr("Spot"))
    layer.setEditorWidgetSetup(layer.fields().indexOf("fid"), QgsEditorWidgetSetup("Hidden", {}))
    form = layer.editFormConfig()
    form.setReadOnly(number, True)
    layer.setEditFormConfig(form)
    layer.setDisplayExpression('"number"')
