"""Survey a façade: map its classes, cracks and moss into a survey, measure that and report."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from ..base.job import Job
from ..base.spool import LazyList
from ..base.tables import Table
from ..maps.labelled import LabelledPolygons
from ..measure.quantities import require_scale_for
from ..measure.rates import Rates
from ..measure.zones import Zones
from ..settings.export import ReportSettings
from ..settings.surveys import FacadeSettings
from ..survey.corrections import usable_corrections
from ..survey.history import editing
from ..survey.lines import line_table
from ..survey.reading import open_survey
from ..survey.same_wall import MappedWall
from ..survey.stones import save_stones
from ..survey.survey import Survey
from ..survey.title_facts import stored_title_facts
from ..survey.working_copy import SurveyTarget, require_updatable
from .find_stones import find_stones, known_joints
from .flatten_survey import flatten_survey
from .inputs import (
    Corrections,
    Polygons,
    Wall,
)
from .map_wall import map_wall, save_wall_maps
from .mapping import MapOutputs, MapResult
from .measure_quantities import QuantitiesResult, measure_quantities
from .write_report import ReportInputs, write_report


@dataclass(frozen=True)
class FacadeInputs:
    """The wall and its examples, and whatever corrects, divides and prices its survey."""

    wall: Wall
    training: Polygons
    corrections: Corrections | None = None
    zones: Polygons | None = None
    rates: Rates = field(default_factory=Rates)


@dataclass(frozen=True)
class FacadeOutputs:
    """Where the results go. Without `survey`, one is made only to be measured."""

    map: MapOutputs
    report: Path
    survey: SurveyTarget | None = None


@dataclass(frozen=True)
class FacadeResult:
    """The survey's figures, its crack lines, and its quantities by zone."""

    map: MapResult
    lines: Table
    quantities: QuantitiesResult


def survey_facade(
    inputs: FacadeInputs, outputs: FacadeOutputs, settings: FacadeSettings, job: Job
) -> FacadeResult:
    """Make or update the survey, and derive all other results from it."""
    job = job.without_repeats()
    finds_stones = settings.stones and inputs.zones is None
    searching, mapping, surveying, flattening, measuring, reporting = job.stages(
        5 if finds_stones else 0, 40, 4, 3, 1, 2
    )
    wall = inputs.wall
    with ExitStack() as resources:
        folder = Path(resources.enter_context(tempfile.TemporaryDirectory()))
        target = outputs.survey or SurveyTarget(folder / "survey.gpkg", folder / "survey.gpkg")
        _check_before_mapping(inputs, target, settings)
        stones = None
        if finds_stones:
            stones = find_stones(wall, None, settings, searching)
        joints = stones.joint_lines() if stones else known_joints(target.working_copy)
        maps = map_wall(wall, inputs.training, folder, settings, mapping, joints=joints)
        save_wall_maps(maps, inputs.corrections, inputs.zones, target, surveying)
        if stones and stones.stones.rows:
            with editing(target.working_copy) as file:
                save_stones(file, stones.zones(), job)
        survey = resources.enter_context(open_survey(target.working_copy, job))

        flat, counts = flatten_survey(survey, outputs.map, flattening)
        quantities = measure_quantities(survey, None, inputs.rates, measuring)
        title = settings.title or _default_title(survey, wall)
        write_report(
            ReportInputs(
                survey, wall.file, rates=inputs.rates, counts=counts, measured=quantities.measured
            ),
            outputs.report,
            ReportSettings(fill=settings.fill, title=title),
            reporting,
        )
        return FacadeResult(
            flat, _as_result(line_table(survey.cracks or (), survey.grid)), quantities
        )


def _default_title(survey: Survey, wall: Wall) -> str:
    """The photo's name for a temporary survey; else nothing, since the report finds a better."""
    facts = stored_title_facts(survey)
    is_unnamed = survey.path is not None and survey.path.stem.casefold() == "survey"
    return wall.file.path.stem if is_unnamed and not (facts.site or facts.elevation) else ""


def _check_before_mapping(
    inputs: FacadeInputs, target: SurveyTarget, settings: FacadeSettings
) -> None:
    """Refuse now what would otherwise be refused after minutes. Warnings come in their turn."""
    wall = inputs.wall
    silent = Job()
    require_updatable(target, MappedWall(wall.file.path.name, wall.grid, wall.record(settings)))
    corrections = inputs.corrections.features if inputs.corrections else ()
    usable_corrections(corrections, wall.grid, silent)
    if inputs.zones:
        Zones.of(inputs.zones.shapes, wall.grid, silent)
    require_scale_for(inputs.rates.prices, wall.grid)
    shapes = inputs.training.shapes
    taught = LabelledPolygons.of(shapes, wall.grid, silent, "training", settings.not_decay)
    inputs.rates.require_rows_for(list(taught.legend.wall))


def _as_result(lines: Table) -> Table:
    """Drawn lines are copies here. Marked so, they do not stop a later run from replacing them."""
    rows = LazyList(range(len(lines.rows)), lambda index: (*lines.rows[index], 1))
    return Table({**lines.columns, "generated": int}, rows, lines.shapes)
