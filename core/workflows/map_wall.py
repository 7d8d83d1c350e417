"""Map a wall's classes, cracks and moss, and put the maps into its survey.

They are two steps, so that the panel's user can go on editing the survey during the long one.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.errors import UnusableInput
from ..base.job import Job
from ..base.messages import tr
from ..base.tables import Table
from ..detect.moss.colour_rule import GreyPhoto
from ..detect.moss.detector import GROWTH_TERMS
from ..legend.roles import Role
from ..maps.classmap import ClassMap
from ..raster.file import RasterFile
from ..raster.source import RasterSource
from ..regions.shapes import Line
from ..settings.classify import DeepSettings
from ..settings.detect import CrackSettings, MossSettings
from ..settings.surveys import FacadeSettings
from ..survey.working_copy import SurveyTarget
from .beside_lichen import LICHEN_TERM, clear_beside_lichen
from .classify_deep import classify_deep
from .cracked_wall import restore_cracked_wall
from .detect_cracks import detect_cracks
from .detect_moss import detect_moss
from .inputs import Corrections, Polygons, Wall, crack_lines_in, describe_corrections
from .learning import LearningOutputs
from .make_survey import SurveyInputs, write_findings
from .mapping import MapOutputs
from .under_growth import clear_under_growth


@dataclass(frozen=True)
class WallMaps:
    """The `paths` of class maps in order of priority, any crack `lines`, and how they were made."""

    wall: Wall
    settings: FacadeSettings
    paths: Sequence[Path]
    lines: Sequence[Line] | None


def map_wall(
    wall: Wall,
    examples: Polygons | None,
    folder: Path,
    settings: FacadeSettings,
    job: Job,
    classifies: bool = True,
    joints: Sequence[Line] | None = None,
) -> WallMaps:
    """Write the maps into a folder. Unless it `classifies`, only the detectors see the examples.

    Known `joints` keep open joints out of the cracks.
    """
    classifying, finding_cracks, finding_moss = job.stages(20, 20 * settings.cracks, settings.moss)
    shared: dict[str, Any] = {"fill": settings.fill, "not_decay": settings.not_decay}
    classes_path = None
    cracks_path = None
    moss_path = None
    drawn_terms: set[str | None] = set()
    if classifies and examples is not None:
        classes = LearningOutputs(MapOutputs(folder / "classes.tif"))
        appearance = DeepSettings(network=settings.network, **shared)
        legend = classify_deep(wall, examples, classes, appearance, classifying).totals.legend
        drawn_terms = {entry.term_id for entry in legend.decay}
        classes_path = classes.map.class_map

    lines = None
    if settings.cracks:
        cracks = MapOutputs(folder / "cracks.tif")
        search = CrackSettings(
            sensitivity=settings.crack_sensitivity, network=settings.network, **shared
        )
        found = detect_cracks(wall, cracks, True, search, finding_cracks, examples, joints)
        lines = crack_lines_in(found.lines or Table({}, []))
        cracks_path = cracks.class_map

    if settings.moss and drawn_terms.intersection(GROWTH_TERMS):
        job.warn(
            tr(
                "You have drawn examples of growth, so it is mapped from those alone. "
                "Draw each kind that the wall has, such as lichen, moss and algae."
            )
        )
    elif settings.moss:
        moss = MapOutputs(folder / "moss.tif")
        growth = MossSettings(sensitivity=settings.moss_sensitivity, **shared)
        try:
            detect_moss(wall, moss, growth, finding_moss, examples)
            moss_path = moss.class_map
        except GreyPhoto:
            job.warn(tr("The photo has no colour, so moss is not looked for."))
    if classes_path and cracks_path and _has_not_wall(classes_path):
        restored_path = folder / "classes-restored.tif"
        restore_cracked_wall(classes_path, cracks_path, restored_path, job.quiet())
        classes_path = restored_path
    if classes_path and moss_path and LICHEN_TERM in drawn_terms:
        trimmed_path = folder / "moss-trimmed.tif"
        clear_beside_lichen(moss_path, classes_path, trimmed_path, job.quiet())
        moss_path = trimmed_path
    if classes_path and moss_path and examples is not None:
        cleared_path = folder / "classes-cleared.tif"
        clear_under_growth(classes_path, moss_path, examples, cleared_path, job.quiet())
        classes_path = cleared_path

    paths = [path for path in (cracks_path, classes_path, moss_path) if path]
    if not paths:
        raise UnusableInput(tr("There is nothing to look for: paint examples of two classes."))
    return WallMaps(wall, settings, paths, lines)


def _has_not_wall(path: Path) -> bool:
    with ClassMap.open(path) as class_map:
        return bool(class_map.full_legend.with_role(Role.NOT_WALL))


def save_wall_maps(
    maps: WallMaps,
    corrections: Corrections | None,
    zones: Polygons | None,
    target: SurveyTarget,
    job: Job,
) -> None:
    """Write or update the survey's working copy."""
    with ExitStack() as files:
        opened = [
            files.enter_context(closing(RasterFile(RasterSource(path)))) for path in maps.paths
        ]
        found = SurveyInputs(
            opened, maps.wall.file, maps.lines, corrections, zones, keeps_lines=False
        )
        record = maps.wall.record(maps.settings, corrections=describe_corrections(corrections))
        write_findings(found, record, "", target, job)
