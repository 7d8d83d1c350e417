"""A run's outputs: filled in safety, then put in their places, styled and handed to QGIS."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsProcessingUtils

from ...core.base.messages import tr
from ...core.base.staging import Staging, cannot_write
from ...core.base.tables import Table
from ...core.maps.photo_link import PhotoLink
from ...core.survey.working_copy import SurveyTarget, stage_survey, start_as_copy, writing_survey
from ...qgis_io.layer_groups import GroupPlace
from ...qgis_io.loading import Level, prepare_loading
from ...qgis_io.main_thread import is_main_thread, on_main_thread
from ...qgis_io.open_layers import layers_on, replace_files, require_no_unsaved_edits
from ...qgis_io.stored_styles import save_style, style_in_place
from ...qgis_io.styles import Style, hidden
from ...qgis_io.survey_styles import store_survey_styles
from ...qgis_io.vector_writing import BulkGeoPackage, LayerSchema, VectorFile, new_vector_file
from .destinations import Destination, checked_destinations
from .held_rows import HeldRows
from .survey_output import SurveyPlace
from .values import Values


@dataclass
class _Output:
    """One that was asked for. `result` is what QGIS is told: a path, or a layer's id.

    A file is written at `staged`. A sink has none: opening it would replace what is there, so its
    rows are held until the run has succeeded.
    """

    destination: Destination
    result: str = ""
    staged: Path | None = None
    rows: VectorFile | BulkGeoPackage | HeldRows | None = None
    style: Style | None = None
    level: Level = Level.TOP


class Outputs:
    """The outputs by their parameters' names. What is given for one not asked for is dropped."""

    def __init__(self, values: Values, staging: Staging) -> None:
        self._values = values
        self._staging = staging
        self._outputs: dict[str, _Output] = {}
        self._survey: SurveyPlace | None = None
        algorithm = values.algorithm
        for destination in checked_destinations(values):
            name = destination.definition.name()
            output = self._outputs[name] = _Output(destination)
            if destination.is_sink or destination.is_survey:
                continue
            is_layer = destination.definition.type() != "fileDestination"
            resolve = (
                algorithm.parameterAsOutputLayer if is_layer else algorithm.parameterAsFileOutput
            )
            output.result = resolve(values.parameters, name, values.context)
            output.staged = staging.path(output.result)
        require_no_unsaved_edits(layers_on(staging.destinations, values.context.project()))

    def wants(self, name: str) -> bool:
        """Whether the user has asked for this output."""
        return name in self._outputs

    def path(self, name: str) -> Path:
        """Where to write a raster or another file that the tool always makes."""
        path = self.optional_path(name)
        if path is None:
            raise cannot_write(Path(self._values.label(name)))
        return path

    def destination(self, name: str) -> Path:
        """Where such a file will be once the run has succeeded."""
        return Path(self._outputs[name].result)

    def optional_path(self, name: str) -> Path | None:
        """The same, or None if it was not asked for."""
        return self._outputs[name].staged if self.wants(name) else None

    def survey(self, name: str, wall_name: str, photo: PhotoLink | None) -> SurveyTarget:
        """Where to write or update a survey. All results will be loaded into its group."""
        output = self._outputs[name]
        self._survey = SurveyPlace.of(output.destination, wall_name, photo, self._values)
        path = self._survey.path
        start_from = self._survey.start_from
        in_use = [(start_from or path).resolve()]
        require_no_unsaved_edits(layers_on(in_use, self._values.context.project()))
        target = stage_survey(path, self._staging)
        if start_from:
            self._values.job.info(tr("The new file takes over your edits to the temporary survey."))
            start_as_copy(target, start_from)
        output.result = str(path)
        output.staged = target.working_copy
        return target

    def layer(
        self, name: str, geometry: str = "NoGeometry", crs: str = ""
    ) -> Callable[[Table], None]:
        """A function that adds a table's rows to a vector output. The first gives the columns."""

        def add(table: Table) -> None:
            if not self.wants(name):
                return
            output = self._outputs[name]
            if output.rows is None:
                schema = LayerSchema(table.columns, geometry, crs)
                job = self._values.job
                if output.staged:
                    output.rows = new_vector_file(output.staged, schema, table, job)
                else:
                    output.rows = HeldRows(name, schema, job)
            output.rows.add(table)

        return add

    def table(
        self, name: str, table: Table | None, geometry: str = "NoGeometry", crs: str = ""
    ) -> None:
        """Fill a vector output in one go."""
        if table is not None:
            self.layer(name, geometry, crs)(table)

    def show(self, name: str, level: Level, style: Style | None = None) -> None:
        """Say where an output lies among the layers, and how it looks now and whenever opened."""
        if self.wants(name):
            self._outputs[name].level = level
            self._outputs[name].style = style

    def untick(self, *names: str) -> None:
        """Have these outputs, which have their styles already, loaded switched off."""
        for name in filter(self.wants, names):
            output = self._outputs[name]
            output.style = hidden(output.style) if output.style else None

    def abandon(self) -> None:
        """Let go of any file that is still being written."""
        for output in self._outputs.values():
            if output.rows:
                output.rows.abandon()

    def finish_files(self) -> None:
        """Close and check the staged files, and store their styles with them."""
        for output in self._outputs.values():
            if output.rows:
                output.rows.finish()
            if output.staged and output.destination.is_survey:
                with writing_survey(Path(output.result)):
                    output.style = store_survey_styles(output.staged, self._values.job)
            elif output.staged and output.style and output.staged.exists():
                save_style(output.staged, output.style)
        self._staging.require_complete()

    def deliver(self) -> dict[str, str]:
        """Put everything in its place, and return the results by name."""
        for name, output in self._outputs.items():
            if isinstance(output.rows, HeldRows):
                self._fill_sink(name, output, output.rows)
        refreshed = self._commit()
        context = self._values.context
        delivered = {name: output for name, output in self._outputs.items() if output.result}
        for output in delivered.values():
            if not context.willLoadLayerOnCompletion(output.result):
                continue
            if output.staged and Path(output.result).resolve() in refreshed:
                to_load = context.layersToLoadOnCompletion()
                del to_load[output.result]  # it is in the project already
                context.setLayersToLoadOnCompletion(to_load)
        for name, output in delivered.items():
            if self._survey and output.destination.is_survey:
                self._survey.load_on_completion(name, output.style, context)
            elif context.willLoadLayerOnCompletion(output.result):
                details = context.layerToLoadOnCompletionDetails(output.result)
                place = GroupPlace(self._survey.group, name) if self._survey else None
                prepare_loading(details, output.style, output.level, place)
        return {name: output.result for name, output in delivered.items()}

    def _commit(self) -> set[Path]:
        """Move the files into place. Returns those that the project's layers show."""
        project = self._values.context.project()
        destinations = self._staging.destinations
        if not is_main_thread() and not layers_on(destinations, project):
            self._staging.commit()
            return set()
        styles = {
            Path(output.result).resolve(): output.style
            for output in self._outputs.values()
            if output.staged and output.style
        }

        survey = self._survey.path.resolve() if self._survey else None

        def commit_and_refresh() -> set[Path]:
            layers = layers_on(destinations, project)
            replace_files(self._staging.commit, layers, styles, survey)
            return set(layers.values())

        return on_main_thread(commit_and_refresh, self._values.job)

    def _fill_sink(self, name: str, output: _Output, rows: HeldRows) -> None:
        values = self._values
        schema = rows.schema
        sink, output.result = values.algorithm.parameterAsSink(
            values.parameters, name, values.context, schema.fields, schema.wkb_type, schema.qgis_crs
        )
        temporary = values.context.temporaryLayerStore().mapLayer(output.result)
        is_in_memory = temporary is not None and temporary.providerType() == "memory"
        stays_on_disk = rows.is_on_disk and is_in_memory and not output.destination.appends
        if sink is None or not (stays_on_disk or rows.fill(sink)):
            raise cannot_write(Path(output.result or name))
        del sink  # which closes it
        if stays_on_disk:
            rows.show_in(temporary)
        if temporary is not None:
            temporary.setCrs(schema.qgis_crs)  # QGIS 3.22 puts one without a CRS in WGS 84
        if output.style and stays_on_disk:
            output.style(temporary)  # QGIS 3.22 loses the file if a style is written into it now
        elif output.style:
            layer = QgsProcessingUtils.mapLayerFromString(output.result, values.context)
            if layer is not None:
                style_in_place(layer, output.style)
