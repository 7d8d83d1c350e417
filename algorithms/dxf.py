"""decaymap:dxf"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from qgis.core import QgsProcessingContext, QgsProcessingFeedback, QgsRasterLayer

from ..core.base.errors import UnusableInput
from ..core.base.messages import tr, translatable
from ..core.settings.export import DxfSettings
from .framework import common_parameters as common
from .framework import parameters as p
from .framework.algorithm import Algorithm, Group, Results

if TYPE_CHECKING:
    from .framework.run import Run


class Dxf(Algorithm):
    settings_type = DxfSettings
    toolbox_group = Group.DELIVER
    keywords = translatable("dxf, cad, autocad, export, hatch, architect")
    help_text = translatable(
        "Exports a survey, or decay polygons and crack lines, for CAD.\n"
        "Each class gets a layer in its colour, with smooth outlines and real hatches that have "
        "the measured areas. A survey also brings its stones with their names, its boundary, a "
        "legend and its photo. Coordinates stay as they are, and the file states their unit."
    )

    def declare(self) -> Iterator[p.Declaration]:
        text = tr("A survey, or polygons from a tool that makes a map, or drawn by hand.")
        yield p.features("INPUT", tr("Survey or decay polygons"), text, p.POLYGONS, True)
        text = tr("In place of a survey: the result of “Compare two surveys”.")
        yield p.raster("CHANGE", tr("Change map"), text, optional=True)
        yield common.class_field("INPUT")
        yield common.crack_lines()
        yield common.background()
        yield from common.zones(tr("They are drawn on the map with their names."))
        yield from p.settings(DxfSettings)
        yield common.units()
        text = tr("In the format of AutoCAD 2004.")
        yield p.file_output("OUTPUT", tr("DXF"), text, tr("DXF files (*.dxf)"))

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        return super().checkParameterValues(_with_raster_as_change(parameters), context)

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> Results:
        return super().processAlgorithm(_with_raster_as_change(parameters), context, feedback)

    def perform(self, run: Run) -> Results:
        from ..core.base.grid import Grid
        from ..core.workflows.change_dxf import export_change_dxf
        from ..core.workflows.export_dxf import DxfExtras, export_dxf, export_survey_dxf
        from ..core.workflows.inputs import shapes_of, with_crack_lines
        from ..core.workflows.opened_change import OpenedChange
        from ..qgis_io.decay_layer import decay_layer
        from ..qgis_io.survey_reading import survey_file

        values = run.values
        settings = values.settings(DxfSettings)
        output = run.outputs.path("OUTPUT")
        change_map = run.inputs.optional_raster("CHANGE")
        if bool(change_map) == values.is_given("INPUT"):
            raise UnusableInput(tr("Choose either a survey or polygons, or a change map."))
        if change_map:
            opening, exporting = run.job.stages(1, 6)
            export_change_dxf(OpenedChange.of(change_map, opening), output, settings, exporting)
            return {}
        polygons = run.inputs.vector("INPUT")
        survey_path = survey_file(polygons.layer) if polygons.is_whole else None
        photo = run.inputs.optional_raster("PHOTO")
        if survey_path:
            survey = run.inputs.open_survey(survey_path)
            survey = with_crack_lines(survey, run.inputs.crack_lines(survey.grid), run.job)
            extras = DxfExtras(photo, shapes_of(run.inputs.zones(survey.grid)))
            export_survey_dxf(survey, output, settings, run.job, extras)
        else:
            class_field = values.text("CLASS_FIELD")
            layer = decay_layer(polygons, class_field, values.unit_m(), values.is_given("LINES"))
            plane = Grid((1, 1), crs=layer.crs)
            extras = DxfExtras(photo, shapes_of(run.inputs.zones(plane)))
            lines = run.inputs.crack_lines(plane) or []
            export_dxf(layer, lines, output, settings, run.job, extras)
        return {}


def _with_raster_as_change(parameters: dict[str, Any]) -> dict[str, Any]:
    """A script may give a change map as INPUT, as it does to the report and the plate."""
    given = parameters.get("INPUT")
    is_tiff = isinstance(given, str) and given.lower().endswith((".tif", ".tiff"))
    if is_tiff or isinstance(given, QgsRasterLayer):
        return {**parameters, "INPUT": None, "CHANGE": given}
    return parameters
