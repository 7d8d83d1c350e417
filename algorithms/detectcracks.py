"""decaymap:detectcracks"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ..core.base.messages import tr, translatable
from ..core.base.tables import Table
from ..core.settings.detect import CrackSettings
from ..qgis_io import styles
from ..qgis_io.loading import Level
from .framework import common_parameters as common
from .framework import parameters as p
from .framework.algorithm import Algorithm, Group, Results
from .framework.map_outputs import MapParameters

if TYPE_CHECKING:
    from .framework.run import Run

CRACK_MAP = MapParameters(
    translatable("Crack map"), translatable("Crack polygons"), translatable("Crack statistics")
)
EXAMPLES_HELP = translatable(
    "Polygons with a class. Lines that look like those in your sound examples are not cracks, and "
    "those that look like your crack examples are. Sky and windows are not surveyed."
)


class DetectCracks(Algorithm):
    settings_type = CrackSettings
    toolbox_group = Group.DETECT
    needs = (*Algorithm.needs, "skimage")
    keywords = translatable("crack, fracture, fissure, centre line, length, width")
    help_text = translatable(
        "Finds cracks, and measures their length and width. It needs no examples.\n"
        "It leaves out joints, window bars, shadows, and most carving and painted lines. Where a "
        "line is still taken for a crack, draw a thin sound example along it: whatever looks like "
        "it is then left out too.\n"
        "A crack narrower than two pixels may be found, but its width is only an upper limit, "
        "and is flagged as unresolved."
    )

    def declare(self) -> Iterator[p.Declaration]:
        yield common.photo()
        yield from common.training(optional=True, text=tr(EXAMPLES_HELP))
        text = tr(
            "From “Find stones and joints”. Open joints are then not counted as cracks, "
            "but a crack that follows the joints in steps is."
        )
        yield p.features("JOINTS", tr("Joints"), text, p.LINES, optional=True)
        yield from p.settings(CrackSettings)
        yield from common.extent()
        yield common.units()
        yield from CRACK_MAP.declare()
        yield declare_lines("LINES", optional=True)
        yield QgsProcessingOutputNumber("LENGTH_M", tr("Total crack length (m)"))

    def perform(self, run: Run) -> Results:
        from ..core.workflows.detect_cracks import detect_cracks

        settings = run.values.settings(CrackSettings)
        wall = run.inputs.wall()
        training = run.inputs.optional_labelled("TRAINING", wall.grid)
        joints = run.inputs.crack_lines(wall.grid, "JOINTS")
        outputs = CRACK_MAP.outputs(run, wall.grid.crs)
        with_lines = run.outputs.wants("LINES")
        result = detect_cracks(wall, outputs, with_lines, settings, run.job, training, joints)
        deliver_lines(run, "LINES", result.lines, wall.grid.crs)
        return {**CRACK_MAP.deliver(run, result), "LENGTH_M": result.length_m}


def declare_lines(name: str, optional: bool) -> p.Declaration:
    """The output for crack lines."""
    text = tr("Each branch with its length, width, direction and crack id.")
    return p.layer_output(name, tr("Crack lines"), text, p.LINES, optional)


def deliver_lines(run: Run, name: str, lines: Table | None, crs: str) -> None:
    """Fill and style that output."""
    run.outputs.table(name, lines, "LineString", crs)
    run.outputs.show(name, Level.LINES, styles.crack_lines)
