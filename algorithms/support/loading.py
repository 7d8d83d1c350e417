"""Making styles stick: in the file, on a temporary layer, and when QGIS loads a result."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsLayerTreeLayer,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt import sip

from .layers import is_on_earth
from .styles import Style


def save_style(path: Path, style: Style) -> None:
    """Store the style inside a GeoPackage, or beside a GeoTIFF or shapefile."""
    ending = path.suffix.lower()
    if ending not in (".tif", ".tiff", ".gpkg", ".shp"):
        return
    kind, provider = (QgsRasterLayer, "gdal") if ending.startswith(".tif") else (QgsVectorLayer, "ogr")
    options = kind.LayerOptions()
    options.loadDefaultStyle, options.skipCrsValidation = False, True
    layer = kind(str(path), path.stem, provider, options)
    if ending == ".gpkg":
        style_in_place(layer, style)
    else:
        style(layer)
        layer.saveNamedStyle(str(path.with_suffix(".qml")))
    sip.delete(layer)  # the file is about to move


def style_in_place(layer: QgsMapLayer | None, style: Style) -> None:
    if layer is not None:
        style(layer)
        if layer.dataProvider().storageType() == "GPKG":
            getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)(layer.name(), "", True, "")


class _Finisher(QgsProcessingLayerPostProcessorInterface):
    """What is done to a result once QGIS has loaded it. Python must hold on to these until then."""

    waiting: ClassVar[set[_Finisher]] = set()

    def __init__(self, style: Style | None, rank: int, loaded: dict[int, QgsCoordinateReferenceSystem]) -> None:
        super().__init__()
        self._style, self._rank, self._loaded = style, rank, loaded
        self.waiting.add(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self.waiting.discard(self)
        if self._style:
            self._style(layer)
            layer.emitStyleChanged()
        if layer.crs().description().startswith("Undefined"):  # a GeoPackage's word for no CRS
            layer.setCrs(QgsCoordinateReferenceSystem())
        self._loaded[self._rank] = layer.crs()
        project = layer.project() or context.project()
        # A local CRS comes back from each format spelled a little differently, and QGIS then asks for a transformation.
        if layer.crs().isValid() and not is_on_earth(layer.crs()):
            spellings = [project.crs(), *self._loaded.values()]
            layer.setCrs(next(crs for crs in spellings if crs.description() == layer.crs().description()))
        if Qgis.QGIS_VERSION_INT < 33200:  # later versions sort by `layerSortKey`
            _move_down(project.layerTreeRoot().findLayer(layer), sum(rank > self._rank for rank in self._loaded))


def _move_down(node: QgsLayerTreeLayer | None, places: int) -> None:
    if node and places:
        group = node.parent()
        group.insertChildNode(min(group.children().index(node) + places + 1, len(group.children())), node.clone())
        group.removeChildNode(node)


def on_load(results: Sequence[tuple[QgsProcessingContext.LayerDetails, Style | None]]) -> None:
    """Have QGIS style the results when it loads them, and stack them with the first lowest."""
    loaded: dict[int, QgsCoordinateReferenceSystem] = {}
    for rank, (details, style) in enumerate(results):
        details.setPostProcessor(_Finisher(style, rank, loaded))
        details.layerSortKey = rank
