"""Map a wall from the examples in its own survey, and bring that survey up to date."""

from __future__ import annotations

from pathlib import Path

from ..base.job import Job
from ..base.staging import Staging
from ..maps.labelled import LabelledPolygons
from ..settings.surveys import FacadeSettings
from ..survey.file import EXAMPLES
from ..survey.history import editing
from ..survey.state import MAPPED_EXAMPLES, SurveyState
from ..survey.working_copy import stage_survey
from .find_stones import known_joints
from .inputs import Polygons, Wall
from .map_wall import WallMaps, map_wall, save_wall_maps


def map_from_examples(
    wall: Wall, survey: Path, folder: Path, settings: FacadeSettings, job: Job
) -> tuple[WallMaps, str]:
    """Write the maps into a folder. Returns them, and the fingerprint of their examples.

    With no example, or only some of one class that is not decay, the detectors work alone.
    """
    state = SurveyState.read(survey)
    examples = Polygons(state.examples, EXAMPLES) if state.examples else None
    classifies = False
    if examples:
        legend = LabelledPolygons.of(examples.shapes, wall.grid, Job(), "training").legend
        classifies = len(legend) > 1 or bool(legend.decay)
    joints = known_joints(survey)
    maps = map_wall(wall, examples, folder, settings, job.without_repeats(), classifies, joints)
    return maps, state.fingerprint


def update_survey(survey: Path, maps: WallMaps, fingerprint: str, job: Job) -> None:
    """Put the maps into the survey, wholly or not at all. All hand work stays."""
    with Staging() as staging:
        target = stage_survey(survey, staging)
        save_wall_maps(maps, None, None, target, job)
        with editing(target.working_copy) as file:
            file.write_value(MAPPED_EXAMPLES, fingerprint)
        job.check()
