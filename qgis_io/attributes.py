"""Attribute values as the user reads them in the attribute table."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import QgsApplication, QgsFeature, QgsVectorLayer
from qgis.PyQt.QtCore import QVariant

from ..core.base.job import Job
from ..core.legend.vocabulary import is_translation
from .main_thread import on_main_thread

# The form widgets that store a code and show a label.
VALUE_MAP = "ValueMap"
RELATION_WIDGETS = ("ValueRelation", "RelationReference")


def as_text(value: object) -> str:
    """A value as text: empty for null and NaN, and 7 for 7.0."""
    is_null = value is None or (isinstance(value, QVariant) and value.isNull())
    if is_null or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def as_texts(feature: QgsFeature) -> dict[str, str]:
    """All of a feature's stored values as text, by field name."""
    return dict(zip(feature.fields().names(), map(as_text, feature.attributes())))


def shown_labels(
    layer: QgsVectorLayer | None, field: str, values: Iterable[object], job: Job
) -> dict[str, str]:
    """For a field that stores codes, the labels that these values have, by each value's text."""
    if layer is None:
        return {}
    index = layer.fields().lookupField(field)
    widget = layer.editorWidgetSetup(index)
    if widget.type() not in (VALUE_MAP, *RELATION_WIDGETS):
        return {}
    codes = {as_text(value): value for value in values if as_text(value)}

    def look_up() -> dict[str, str]:
        formatter = QgsApplication.fieldFormatterRegistry().fieldFormatter(widget.type())
        config = widget.config()
        return {
            code: formatter.representValue(layer, index, config, None, value)
            for code, value in codes.items()
        }

    # A relation reads another layer of the project, which only the main thread may do.
    labels = look_up() if widget.type() == VALUE_MAP else on_main_thread(look_up, job)
    # QGIS shows a code without a label in brackets. The plugin's own lists show a class's name in
    # the language of the day, which must not become its name.
    return {
        code: label
        for code, label in labels.items()
        if label and label != f"({code})" and not is_translation(label, code)
    }
