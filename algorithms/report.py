"""decaymap:report"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..core.base.messages import tr, translatable
from ..core.settings.export import ReportSettings
from ..qgis_io.attributes import as_texts
from .framework import common_parameters as common
from .framework import parameters as p
from .framework.algorithm import Algorithm, Group, Results

if TYPE_CHECKING:
    from ..core.raster.file import RasterFile
    from .framework.run import Run


class Report(Algorithm):
    settings_type = ReportSettings
    toolbox_group = Group.DELIVER
    keywords = translatable("report, html, pdf, condition, client, print")
    help_text = translatable(
        "Writes the condition report on one elevation or several, as a web page and as a PDF.\n"
        "It has a summary and the cost, the map, each kind of decay with detail views from the "
        "photo, the zones, how sure the figures are, and a place to sign.\n"
        "Given a change map from “Compare two surveys”, it shows before and after."
    )

    def declare(self) -> Iterator[p.Declaration]:
        yield common.surveys()
        yield common.background()
        yield from p.settings(ReportSettings)
        text = tr(
            "The table from “Quantities and damage index by zone”, for the section on zones. "
            "A survey with zones needs none."
        )
        yield p.features("QUANTITIES", tr("Quantities"), text, p.TABLE, optional=True)
        yield from common.zones(tr("They are drawn on the map with their names."))
        yield common.crack_lines()
        yield common.rates()
        yield common.units()
        yield common.report(tr("A page that needs no other file."), "OUTPUT", optional=False)
        text = tr("The same report on numbered A4 pages.")
        yield p.file_output("PDF", tr("Report as PDF"), text, tr("PDF files (*.pdf)"), True)

    def perform(self, run: Run) -> Results:
        from ..core.workflows.inputs import shapes_of
        from ..core.workflows.write_report import ReportInputs, write_report
        from ..qgis_io.report_pdf import write_pdf

        settings = run.values.settings(ReportSettings)
        change_map = run.inputs.change_map()
        if change_map:
            _report_change(run, change_map, settings)
            return {}
        survey, *others = run.inputs.surveys()
        quantities = None
        if run.values.is_given("QUANTITIES"):
            quantities = list(map(as_texts, run.inputs.vector("QUANTITIES").all_features()))
        inputs = ReportInputs(
            survey,
            photo=run.inputs.optional_raster("PHOTO"),
            zones=shapes_of(run.inputs.zones(survey.grid)),
            rates=run.inputs.rates(),
            quantities=quantities,
            others=others,
        )
        writing, printing = run.job.stages(4, 1)
        document = write_report(inputs, run.outputs.path("OUTPUT"), settings, writing).document
        if run.outputs.wants("PDF"):
            write_pdf(document, run.outputs.path("PDF"), printing)
        return {}


def _report_change(run: Run, change_map: RasterFile, settings: ReportSettings) -> None:
    from ..core.workflows.change_documents import write_change_report
    from ..core.workflows.opened_change import OpenedChange
    from ..qgis_io.report_pdf import write_pdf

    opening, writing, printing = run.job.stages(1, 6, 2)
    change = OpenedChange.of(change_map, opening)
    photo = run.inputs.optional_raster("PHOTO")
    document = write_change_report(change, photo, run.outputs.path("OUTPUT"), settings, writing)
    if run.outputs.wants("PDF"):
        write_pdf(document, run.outputs.path("PDF"), printing)
