"""decaymap:findstones"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ..core.base.messages import tr, translatable
from ..core.settings.stones import StoneSettings
from ..qgis_io import styles
from ..qgis_io.loading import Level
from .framework import common_parameters as common
from .framework import parameters as p
from .framework.algorithm import Algorithm, Group, Results

if TYPE_CHECKING:
    from .framework.run import Run


class FindStones(Algorithm):
    settings_type = StoneSettings
    toolbox_group = Group.DETECT
    needs = (*Algorithm.needs, "skimage")
    keywords = translatable("stone, brick, ashlar, rubble, masonry, joint, mortar, repointing")
    help_text = translatable(
        "Outlines and names each stone or brick, and measures the joints. It needs no examples.\n"
        "Each stone reaches to the middle of its joints, so that as zones the stones leave no "
        "gaps. C2 is the second stone from the left in the third course from the top.\n"
        "The courses must be about level, and at least 12 pixels high."
    )

    def declare(self) -> Iterator[p.Declaration]:
        yield common.photo()
        text = tr("One or a few whole stones of the usual size. They show what size to look for.")
        yield p.features("EXAMPLES", tr("Traced stones"), text, p.POLYGONS, optional=True)
        yield from p.settings(StoneSettings)
        yield from common.extent()
        yield common.units()
        text = tr("Each stone with its name, width, height and area.")
        yield p.layer_output("OUTPUT", tr("Stones"), text, p.POLYGONS, False)
        text = tr("The centre line between each two stones, with its length and width.")
        yield p.layer_output("JOINTS", tr("Joints"), text, p.LINES, True)
        yield QgsProcessingOutputNumber("STONE_COUNT", tr("Number of stones"))
        yield QgsProcessingOutputNumber("JOINT_LENGTH_M", tr("Total joint length (m)"))

    def perform(self, run: Run) -> Results:
        from ..core.workflows.find_stones import find_stones

        wall = run.inputs.wall()
        examples = run.inputs.polygons("EXAMPLES", wall.grid)
        result = find_stones(wall, examples, run.values.settings(StoneSettings), run.job)
        run.outputs.table("OUTPUT", result.stones, "Polygon", wall.grid.crs)
        run.outputs.show("OUTPUT", Level.OUTLINES, styles.outlined(styles.STONE_COLOUR))
        run.outputs.table("JOINTS", result.joints, "LineString", wall.grid.crs)
        run.outputs.show("JOINTS", Level.LINES, styles.cased_lines(styles.JOINT_COLOUR))
        return {"STONE_COUNT": len(result.stones.rows), "JOINT_LENGTH_M": result.joint_length_m}
