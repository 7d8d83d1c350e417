"""An algorithm's destinations: checked before any work, filled in safety, then named, styled and handed to QGIS."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsDataSourceUri,
    QgsFeature,
    QgsFields,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsWkbTypes,
)

from ...core.errors import UnwritableFile, listed
from ...core.job import Job
from ...core.staging import Staging, cannot_write, same_file
from ...core.tables import Table
from . import loading
from .layers import as_text, source_file, table_name
from .styles import Style
from .vectors import as_features, as_fields, vector_file

TEMPORARY = "TEMPORARY_OUTPUT"
NOT_FILES = (TEMPORARY, "memory:", "ogr:", "postgis:", "postgres:", "spatialite:", "mssql:", "oracle:", "hana:")


class Outputs:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        staging: Staging,
        job: Job,
    ) -> None:
        self._algorithm, self._parameters, self._context, self._job = algorithm, parameters, context, job
        self.results: dict[str, Any] = {}
        self._staged: dict[str, Path] = {}
        self._held: dict[str, tuple[QgsFields, Any, QgsCoordinateReferenceSystem, list[QgsFeature]] | None] = {}
        self._styles: dict[str, Style] = {}
        inputs = list(self._input_layers())
        staging.protect(path for path, _ in inputs)
        for definition in algorithm.destinationParameterDefinitions():
            name, is_sink = definition.name(), definition.type() == "sink"
            asked, appends = self._destination(name)
            if not asked:
                continue
            if is_sink and (appends or asked.startswith(NOT_FILES)):
                _refuse_input_table(asked, inputs)
                self._held[name] = None
                continue
            resolve = (
                algorithm.parameterAsFileOutput
                if definition.type() == "fileDestination"
                else algorithm.parameterAsOutputLayer
            )
            self.results[name] = destination = resolve(parameters, name, context)
            path = Path(
                destination if Path(destination).suffix else f"{destination}.{definition.defaultFileExtension()}"
            )
            self._staged[name] = staging.path(path)
            self.results[name] = str(path)
            if definition.type() == "rasterDestination" and path.suffix.lower() not in (".tif", ".tiff"):
                raise UnwritableFile(f"“{path.name}” would be a GeoTIFF: give it the ending .tif.")
            if path.suffix.lower() == ".gpkg" and path.exists():
                _refuse_shared_geopackage(path)

    def wants(self, name: str) -> bool:
        return name in self._staged or name in self._held

    def path(self, name: str) -> Path:
        """Where to write a raster or another file."""
        return self._staged[name]

    def style(self, name: str, style: Style) -> None:
        """Give a written file its look, now and whenever it is opened."""
        if self.wants(name):
            self._styles[name] = style
            if name in self._staged:
                loading.save_style(self._staged[name], style)

    @contextmanager
    def layer(
        self,
        name: str,
        columns: Mapping[str, type] | QgsFields,
        geometry: str = "NoGeometry",
        crs: str = "",
        style: Style | None = None,
    ) -> Iterator[Callable[[Table], None]]:
        """A vector output, to which tables are added batch by batch."""
        fields = columns if isinstance(columns, QgsFields) else as_fields(columns)
        kind, reference = getattr(QgsWkbTypes.Type, geometry), QgsCoordinateReferenceSystem.fromWkt(crs)
        if name in self._staged:
            with vector_file(self._staged[name], fields, kind, reference, self._job) as add:
                yield add
        else:  # opening a sink replaces what was there, so it waits until the run has succeeded
            features: list[QgsFeature] = []
            self._held[name] = fields, kind, reference, features
            yield lambda table: features.extend(as_features(table, self._job))
        if style:
            self.style(name, style)

    def table(
        self, name: str, table: Table, geometry: str = "NoGeometry", crs: str = "", style: Style | None = None
    ) -> None:
        if self.wants(name):
            with self.layer(name, table.columns, geometry, crs, style) as add:
                add(table)

    def fill_sinks(self) -> None:
        for name, held in self._held.items():
            if held:
                fields, kind, crs, features = held
                arguments = (self._parameters, name, self._context, fields, kind, crs)
                sink, self.results[name] = self._algorithm.parameterAsSink(*arguments)
                if sink is None or not (sink.addFeatures(features) and sink.flushBuffer()):
                    raise cannot_write(Path(self._destination(name)[0]))
                if layer := self._context.temporaryLayerStore().mapLayer(self.results[name]):
                    layer.setCrs(crs)  # QGIS 3.22 puts a temporary layer without CRS in WGS 84

    def announce(self) -> None:
        """The files are in place: see that QGIS loads them styled, and in the order declared."""
        context, results = self._context, self.results
        for name in self._held.keys() & self._styles.keys():
            loading.style_in_place(QgsProcessingUtils.mapLayerFromString(results[name], context), self._styles[name])
        names = [definition.name() for definition in self._algorithm.destinationParameterDefinitions()]
        loaded = [name for name in names if context.willLoadLayerOnCompletion(results.get(name, ""))]
        loading.on_load([(context.layerToLoadOnCompletionDetails(results[n]), self._styles.get(n)) for n in loaded])

    def _destination(self, name: str) -> tuple[str, bool]:
        """What the user asked for, and whether features are to be appended to it."""
        value, appends = self._parameters.get(name), False
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            value, appends = value.sink, value.useRemapping()
        if isinstance(value, QgsProperty):
            value = value.valueAsString(self._context.expressionContext())[0]
        return as_text(value), appends

    def _input_layers(self) -> Iterator[tuple[Path, str]]:
        """The file of every input, and its table if it names one."""
        algorithm, parameters, context = self._algorithm, self._parameters, self._context
        for definition in algorithm.parameterDefinitions():
            name, kind = definition.name(), definition.type()
            value = parameters.get(name)
            if not as_text(value):
                continue
            if kind == "file":
                yield Path(algorithm.parameterAsFile(parameters, name, context)), ""
            elif kind in ("raster", "source", "layer", "multilayer"):
                plain = {name: getattr(value, "source", value) if hasattr(value, "selectedFeaturesOnly") else value}
                layers = (
                    algorithm.parameterAsLayerList(plain, name, context)
                    if kind == "multilayer"
                    else [algorithm.parameterAsLayer(plain, name, context)]
                )
                yield from ((path, table_name(layer)) for layer in layers if layer and (path := source_file(layer)))


def _refuse_input_table(destination: str, inputs: list[tuple[Path, str]]) -> None:
    """A new table may join an input's GeoPackage, but not take the input's place."""
    if destination.startswith("ogr:"):
        uri = QgsDataSourceUri(destination[len("ogr:") :])
        path = Path(uri.database() or destination[len("ogr:") :])
        for source, table in inputs:
            if same_file(path, source) and uri.table().casefold() in ("", (table or _tables(source)[0]).casefold()):
                raise UnwritableFile(
                    f"“{uri.table()}” in “{path.name}” is an input of this run: choose another layer name."
                )


def _refuse_shared_geopackage(path: Path) -> None:
    if len(tables := _tables(path)) > 1:
        raise UnwritableFile(
            f"Saving as “{path.name}” would erase its layers {listed(tables)}: "
            "choose another file, or “Save to GeoPackage” to add a layer to it."
        )


def _tables(path: Path) -> list[str]:
    """The layers of a GeoPackage; a single unnamed one for any other file."""
    try:
        with closing(sqlite3.connect(os.fspath(path), timeout=0.5)) as database:
            database.execute("BEGIN IMMEDIATE")
            return [
                name for (name,) in database.execute("SELECT table_name FROM gpkg_contents") if name != "layer_styles"
            ] or [""]
    except sqlite3.DatabaseError as error:
        if "locked" in str(error):
            raise cannot_write(path, "it is in use") from error
        return [""]
