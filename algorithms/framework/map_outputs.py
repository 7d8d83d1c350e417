"""The outputs of every algorithm that makes a class map: declared, handed over, and filled."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingOutputNumber

from ...core.base.messages import tr, translatable
from ...qgis_io import styles
from ...qgis_io.loading import Level
from . import common_parameters as common
from . import parameters as p

if TYPE_CHECKING:
    from ...core.workflows.learning import LearningOutputs
    from ...core.workflows.mapping import MapOutputs, MapResult
    from .run import Run

MODEL_FILTER = translatable("Decay Map models (*.decaymodel)")


@dataclass(frozen=True)
class MapParameters:
    """The ids of a tool's map outputs, and their untranslated labels. An empty id is no output."""

    map_label: str = translatable("Class map")
    polygons_label: str = translatable("Decay polygons")
    statistics_label: str = translatable("Statistics")
    map_id: str = "OUTPUT"
    polygons_id: str = "POLYGONS"
    statistics_id: str = "STATISTICS"
    confidence_id: str = "CONFIDENCE"

    def declare(self) -> Iterator[p.Declaration]:
        """The outputs, and the result PERCENT_DECAYED."""
        text = tr("A GeoTIFF with the class of every pixel.")
        yield p.raster_output(self.map_id, tr(self.map_label), text)
        text = tr("Each patch of decay with its area, perimeter, width and height.")
        yield p.layer_output(
            self.polygons_id, tr(self.polygons_label), text, p.POLYGONS, optional=True
        )
        text = tr("For each class its area, share of the surveyed surface and patches.")
        yield p.layer_output(
            self.statistics_id, tr(self.statistics_label), text, p.TABLE, optional=True
        )
        if self.confidence_id:
            text = tr(
                "How sure the method is of each pixel, from 0 to 100, "
                "before small patches are removed."
            )
            yield p.raster_output(
                self.confidence_id, tr("Confidence"), text, optional=True, by_default=False
            )
        yield QgsProcessingOutputNumber("PERCENT_DECAYED", tr("Share decayed (%)"))

    def outputs(self, run: Run, crs: str) -> MapOutputs:
        """Where the workflow is to write. `crs` is the map's, as WKT."""
        from ...core.workflows.mapping import MapOutputs

        outputs = run.outputs
        add_polygons = outputs.layer(self.polygons_id, "MultiPolygon", crs)
        return MapOutputs(
            class_map=outputs.path(self.map_id),
            confidence=outputs.optional_path(self.confidence_id),
            polygons=add_polygons if outputs.wants(self.polygons_id) else None,
            statistics=outputs.wants(self.statistics_id),
        )

    def deliver(self, run: Run, result: MapResult) -> dict[str, Any]:
        """Fill the statistics and style the rest. Returns the results that are not files."""
        outputs = run.outputs
        totals = result.totals
        outputs.table(self.statistics_id, result.statistics)
        outputs.show(self.map_id, Level.CLASS_MAP, styles.class_map(totals.classes))
        outputs.show(self.confidence_id, Level.CONFIDENCE, styles.confidence)
        style = styles.with_note(styles.hatched(totals.legend.decay), result.polygon_note)
        outputs.show(self.polygons_id, Level.POLYGONS, style)
        return {"PERCENT_DECAYED": result.percent_decayed}


CLASS_MAP = MapParameters()


def declare_learning_outputs() -> Iterator[p.Declaration]:
    """The outputs of a classifier: those of `CLASS_MAP`, then REPORT and MODEL."""
    yield from CLASS_MAP.declare()
    yield common.report(
        tr(
            "How well the examples separate the classes, which look mislabelled, "
            "and where more would help."
        )
    )
    text = tr("What was learned, for “Classify with saved model”.")
    yield p.file_output("MODEL", tr("Model"), text, tr(MODEL_FILTER), optional=True)


def learning_outputs(run: Run, crs: str) -> LearningOutputs:
    """Where a classifier's workflow is to write."""
    from ...core.workflows.learning import LearningOutputs

    return LearningOutputs(
        CLASS_MAP.outputs(run, crs),
        model=run.outputs.optional_path("MODEL"),
        report=run.outputs.optional_path("REPORT"),
    )
