"""A layer of decay polygons, read feature by feature for export."""

from __future__ import annotations

from collections.abc import Iterator

from qgis.core import QgsFeature, QgsVectorLayer

from ..core.regions.wkb import COUNT, HEADER, LITTLE_ENDIAN, MULTIPOLYGON
from ..core.workflows.decay_layer import DecayFeature, DecayLayer
from .attributes import as_text, shown_labels
from .geometries import multipolygon_wkb
from .styles import MAP_NOTE
from .vector_reading import VectorInput

FLAT_MULTIPOLYGON = HEADER.pack(LITTLE_ENDIAN, MULTIPOLYGON, 0)[: -COUNT.size]
NUMBER_FIELDS = ("pixels", "area_m2", "drawn")


def decay_layer(
    polygons: VectorInput, class_field: str, unit_m: float | None, with_note: bool
) -> DecayLayer:
    """The layer in its own coordinates. `unit_m` is what the user has said that their unit is."""
    source = polygons.source
    field = polygons.require_field(class_field)
    class_index = source.fields().lookupField(field)
    values = source.uniqueValues(class_index)
    labels = shown_labels(polygons.layer, field, values, polygons.job)
    number_indexes = [source.fields().lookupField(name) for name in NUMBER_FIELDS]
    pixels_index, area_index, drawn_index = number_indexes
    read_indexes = [index for index in (class_index, *number_indexes) if index >= 0]

    def class_name(value: object) -> str:
        text = as_text(value)
        return labels.get(text, text)

    def wkb_of(feature: QgsFeature) -> bytes:
        wkb = feature.geometry().asWkb().data()
        if wkb.startswith(FLAT_MULTIPOLYGON):
            return wkb
        return multipolygon_wkb(polygons.polygon_of(feature))

    def read() -> Iterator[DecayFeature]:
        for feature in polygons.all_features(read_indexes):
            attributes = feature.attributes()
            yield DecayFeature(
                class_name(attributes[class_index]),
                wkb_of(feature),
                _number_at(attributes, pixels_index),
                _number_at(attributes, area_index),
                bool(_number_at(attributes, drawn_index)),
            )

    box = source.sourceExtent()
    bounds = box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()
    return DecayLayer(
        read,
        source.featureCount(),
        [class_name(value) for value in values],
        bounds if values else None,
        source.sourceCrs().toWkt(),
        unit_m,
        _note_of(polygons) if with_note else "",
    )


def _number_at(attributes: list[object], index: int) -> float | None:
    value = attributes[index] if index >= 0 else None
    return value if isinstance(value, (int, float)) else None


def _note_of(polygons: VectorInput) -> str:
    """It is stored with the layer's style, which Processing does not load for a mere path."""
    layer = polygons.layer
    if layer is None:
        return ""
    if not layer.customProperty(MAP_NOTE) and layer.providerType() == "ogr":
        options = QgsVectorLayer.LayerOptions(loadDefaultStyle=True)
        options.skipCrsValidation = True
        layer = QgsVectorLayer(layer.source(), layer.name(), "ogr", options)
    return as_text(layer.customProperty(MAP_NOTE))
