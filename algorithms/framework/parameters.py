"""Short ways to declare parameters, each with its help. All texts come in translated."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Union

from qgis.core import (
    QgsProcessing,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

from ...core.base.messages import tr
from ...core.settings.fields import Setting, Settings

Declaration = Union[Parameter, QgsProcessingOutputDefinition]

RASTER = QgsProcessing.SourceType.TypeRaster
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
LINES = QgsProcessing.SourceType.TypeVectorLine
POINTS = QgsProcessing.SourceType.TypeVectorPoint
TABLE = QgsProcessing.SourceType.TypeVector
ANY_LAYER = QgsProcessing.SourceType.TypeMapLayer
DECIMALS = 4


def with_help(parameter: Parameter, text: str) -> Parameter:
    """The parameter, with its help set."""
    parameter.setHelp(text)
    return parameter


def advanced(parameter: Parameter) -> Parameter:
    """The parameter, moved to the dialog's advanced part."""
    parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return parameter


def settings(settings_type: type[Settings], *names: str) -> Iterator[Parameter]:
    """A parameter for each of the named settings, or for all of them."""
    declared = settings_type.declared()
    for name in names or declared:
        setting = declared[name]
        parameter = with_help(_parameter_for(name.upper(), setting), tr(setting.help))
        yield advanced(parameter) if setting.advanced else parameter


def _parameter_for(name: str, setting: Setting) -> Parameter:
    label = tr(setting.label)
    if setting.options is not None:
        options = [tr(setting.options[member]) for member in sorted(setting.options)]
        return QgsProcessingParameterEnum(name, label, options, defaultValue=int(setting.default))
    if setting.kind is bool:
        return QgsProcessingParameterBoolean(name, label, setting.default)
    if setting.file_filter:
        return QgsProcessingParameterFile(
            name, label, optional=True, fileFilter=setting.file_filter
        )
    if setting.limits is None:
        return QgsProcessingParameterString(name, label, multiLine=setting.long, optional=True)
    kinds = QgsProcessingParameterNumber.Type
    kind = kinds.Integer if setting.kind is int else kinds.Double
    is_optional = setting.default is None
    number = QgsProcessingParameterNumber(
        name, label, kind, setting.default, is_optional, *setting.limits
    )
    if kind == kinds.Double:
        number.setMetadata({"widget_wrapper": {"decimals": DECIMALS}})
    return number


def raster(name: str, label: str, text: str, optional: bool = False) -> Parameter:
    """A raster layer to read."""
    return with_help(QgsProcessingParameterRasterLayer(name, label, optional=optional), text)


def features(name: str, label: str, text: str, kind: Any, optional: bool = False) -> Parameter:
    """A vector layer to read. Closed lines serve as polygons, as CAD drawings have them."""
    kinds = [POLYGONS, LINES] if kind == POLYGONS else [kind]
    source = QgsProcessingParameterFeatureSource(name, label, kinds, optional=optional)
    return with_help(source, text)


def field(name: str, label: str, text: str, layer: str, optional: bool = True) -> Parameter:
    """A field of the layer that another parameter gives."""
    choice = QgsProcessingParameterField(
        name, label, parentLayerParameterName=layer, optional=optional
    )
    return with_help(choice, text)


def folder(name: str, label: str, text: str) -> Parameter:
    """An optional folder."""
    behaviour = QgsProcessingParameterFile.Behavior.Folder
    return with_help(QgsProcessingParameterFile(name, label, behaviour, optional=True), text)


def raster_output(
    name: str, label: str, text: str, optional: bool = False, by_default: bool = True
) -> Parameter:
    """A GeoTIFF to write. `by_default` says whether the dialog offers to make an optional one."""
    destination = QgsProcessingParameterRasterDestination(name, label, None, optional, by_default)
    return with_help(destination, text)


def layer_output(
    name: str, label: str, text: str, kind: Any, optional: bool = False, by_default: bool = True
) -> Parameter:
    """A vector layer or table to write."""
    sink = QgsProcessingParameterFeatureSink(name, label, kind, None, optional, by_default)
    return with_help(sink, text)


def file_output(
    name: str, label: str, text: str, file_filter: str, optional: bool = False
) -> Parameter:
    """Any other file to write. The dialog leaves out an optional one by default."""
    destination = QgsProcessingParameterFileDestination(
        name, label, file_filter, None, optional, not optional
    )
    return with_help(destination, text)
