"""One run of an algorithm: its parameters, read into the types of `core`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeature,
    QgsFeatureRequest,
    QgsFields,
    QgsGeometry,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProcessingParameterEnum,
    QgsRasterLayer,
    QgsWkbTypes,
)

from ...core.errors import Cancelled, UnreadableFile, UnusableInput, listed
from ...core.geometry.shapes import Shape
from ...core.job import Job
from ...core.maps.classmap import LEGEND_TAG, ClassMap, Record
from ...core.raster.file import RasterFile
from ...core.raster.grid import Grid
from ...core.raster.orthophoto import Orthophoto
from ...core.staging import Staging
from .layers import as_text, is_on_earth, source_file
from .outputs import Outputs
from .parameters import UNITS_M


class Run:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        resources: ExitStack,
    ) -> None:
        self.algorithm, self.parameters, self.context, self._resources = algorithm, parameters, context, resources
        self.job = Job(
            feedback.pushInfo, feedback.pushWarning, lambda done: feedback.setProgress(100 * done), feedback.isCanceled
        )
        self._staging = resources.enter_context(Staging())
        self.outputs = Outputs(algorithm, parameters, context, self._staging, self.job)
        self.results = self.outputs.results

    @classmethod
    @contextmanager
    def started(
        cls,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> Iterator[Run]:
        """Outputs take their places when the block ends well, and only then."""
        with ExitStack() as resources:
            run = cls(algorithm, parameters, context, feedback, resources)
            try:
                yield run
                run.job.advance(1)
            except Cancelled:
                names = listed(f"“{path.name}”" for path in run._staging.destinations) or "the result"
                raise Cancelled(f"Cancelled before {names} could be saved; earlier results are untouched.") from None
            run.outputs.fill_sinks()
        run.outputs.announce()

    def given(self, name: str) -> bool:
        return bool(as_text(self.parameters.get(name)))

    def integer(self, name: str) -> int:
        return self.algorithm.parameterAsInt(self.parameters, name, self.context)

    def real(self, name: str) -> float:
        return self.algorithm.parameterAsDouble(self.parameters, name, self.context)

    def choice(self, name: str) -> int:
        return self.algorithm.parameterAsEnum(self.parameters, name, self.context)

    def switch(self, name: str) -> bool:
        return self.algorithm.parameterAsBoolean(self.parameters, name, self.context)

    def text(self, name: str) -> str:
        return self.algorithm.parameterAsString(self.parameters, name, self.context).strip()

    def label(self, name: str) -> str:
        return f"“{self.algorithm.parameterDefinition(name).description()}”"

    def raster(self, name: str = "INPUT") -> RasterFile:
        """The file's header; no pixel is read yet."""
        layer = self.algorithm.parameterAsRasterLayer(self.parameters, name, self.context)
        if layer is None:
            raise UnreadableFile(f"“{Path(self.text(name)).name}” cannot be opened as a raster for {self.label(name)}.")
        return self.open(layer)

    def class_map(self, name: str = "INPUT", to_measure: bool = True) -> ClassMap:
        return self.as_class_map(self.raster(name), to_measure)

    def as_class_map(self, file: RasterFile, to_measure: bool = True) -> ClassMap:
        class_map = ClassMap(file, self.job.part(0, 0))
        if to_measure and class_map.record.by_patch:
            raise UnusableInput(
                f"“{class_map.name}” names patches and does not outline decay, so it cannot be measured or priced. "
                "Map the decay with a classifier or a detector."
            )
        return class_map

    def reopened(self, name: str) -> ClassMap:
        """A class map that this run has just written."""
        return self._resources.enter_context(ClassMap.open(self.outputs.path(name)))

    def protect(self, inputs: Iterable[str | Path]) -> None:
        self._staging.protect(inputs)

    def open(self, layer: QgsRasterLayer) -> RasterFile:
        path = source_file(layer)
        if layer.providerType() != "gdal" or path is None:
            raise UnreadableFile(f"“{layer.name()}” is not a file: save it with Export > Save As, as a GeoTIFF.")
        unit_m = list(UNITS_M.values())[self.choice("UNITS")] if self.algorithm.parameterDefinition("UNITS") else None
        # QGIS knows a CRS assigned in the project, and EPSG codes better than a rasterio wheel; not local units.
        crs = (
            layer.crs().toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL)
            if is_on_earth(layer.crs())
            else ""
        )
        file = self._resources.enter_context(closing(RasterFile(layer.source(), unit_m, crs)))
        self.protect(file.files)
        return file

    def photo(self, file: RasterFile, job: Job) -> Orthophoto:
        if LEGEND_TAG in file.tags:
            raise UnusableInput(f"“{file.path.name}” is a class map: choose the photo itself.")
        return Orthophoto(file, job, self.switch("FILL"))

    def source(self, name: str) -> QgsProcessingFeatureSource | None:
        source = self.algorithm.parameterAsSource(self.parameters, name, self.context) if self.given(name) else None
        if source is None and self.given(name):
            raise UnreadableFile(f"The layer for {self.label(name)} cannot be opened.")
        return source

    def features(self, name: str, grid: Grid) -> list[QgsFeature] | None:
        """The layer's features in the image's coordinates, with straight edges; None where no layer is given."""
        source = self.source(name)
        if source is None:
            return None
        transform = self._into(grid, source.sourceCrs())
        features = list(
            source.getFeatures(QgsFeatureRequest(), QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks)
        )
        for feature in features if transform or QgsWkbTypes.isCurvedType(source.wkbType()) else ():
            geometry = feature.geometry()
            geometry.convertToStraightSegment()
            try:
                if transform:
                    geometry.transform(transform)
            except QgsCsException:
                geometry = QgsGeometry()
            feature.setGeometry(geometry)
        self.job.check()
        return features

    def points(self, names: Sequence[str], grid: Grid) -> np.ndarray:
        """Clicked points in the image's coordinates."""
        points = []
        for name in names:
            point = self.algorithm.parameterAsPoint(self.parameters, name, self.context)
            transform = self._into(grid, self.algorithm.parameterAsPointCrs(self.parameters, name, self.context))
            points.append(transform.transform(point) if transform else point)
        return np.array([(point.x(), point.y()) for point in points])

    def _into(self, grid: Grid, crs: QgsCoordinateReferenceSystem) -> QgsCoordinateTransform | None:
        target = QgsCoordinateReferenceSystem.fromWkt(grid.crs)
        moves = grid.georeferenced and is_on_earth(target) and is_on_earth(crs) and target != crs
        return QgsCoordinateTransform(crs, target, self.context.transformContext()) if moves else None

    def field_index(self, layer: str, name: str) -> int:
        """Where the field that the parameter `name` chooses is, in any letter case."""
        source = self.source(layer)
        fields = source.fields() if source else QgsFields()
        if (index := fields.lookupField(self.text(name))) < 0:
            raise UnusableInput(
                f"The layer for {self.label(layer)} has no field “{self.text(name)}”; it has: {listed(fields.names())}."
            )
        return index

    def shapes(self, name: str, grid: Grid, name_field: str = "") -> list[Shape] | None:
        """The layer's polygons, named by the field that the parameter `name_field` chooses."""
        features = self.features(name, grid)
        return None if features is None else self.as_shapes(features, name, name_field)

    def as_shapes(self, features: list[QgsFeature], name: str, name_field: str = "") -> list[Shape]:
        index = self.field_index(name, name_field) if name_field and self.given(name_field) else None
        geometries = [json.loads(feature.geometry().asJson()) or {} for feature in features]
        if any("Polygon" not in geometry.get("type", "Polygon") for geometry in geometries):
            raise UnusableInput(f"The layer for {self.label(name)} must hold polygons.")
        return [Shape(g, "" if index is None else as_text(f[index]), f.id()) for f, g in zip(features, geometries)]

    def record(self) -> Record:
        """The method and every setting, in the words of the dialog."""
        settings: dict[str, Any] = {}
        for definition in self.algorithm.parameterDefinitions():
            name, kind, label = definition.name(), definition.type(), definition.description()
            if isinstance(definition, QgsProcessingParameterEnum):
                settings[label] = definition.options()[self.choice(name)]
            elif kind == "boolean":
                settings[label] = "yes" if self.switch(name) else "no"
            elif kind == "number" and (self.given(name) or definition.defaultValue() is not None):
                settings[label] = as_text(self.real(name))
            elif kind == "source" and (source := self.source(name)):
                settings[label] = f"{Path(source.sourceName()).name} ({source.featureCount()} features)"
            elif kind == "raster" and self.given(name):
                settings[label] = Path(
                    self.algorithm.parameterAsRasterLayer(self.parameters, name, self.context).source()
                ).name
            elif kind in ("field", "string", "file") and self.text(name):
                settings[label] = Path(self.text(name)).name if kind == "file" else self.text(name)
        return Record(self.algorithm.displayName(), settings)
