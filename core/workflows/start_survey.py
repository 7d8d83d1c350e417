"""Start a photo's survey, before anything has been mapped, or open it again."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

from ..base.errors import UnusableInput
from ..base.messages import tr
from ..base.staging import Staging
from ..legend.legend import OWN_NAMES, Legend
from ..legend.roles import Role
from ..settings.surveys import FacadeSettings
from ..survey.examples import add_examples_layer, read_palette, write_palette
from ..survey.file import (
    EXAMPLES,
    LAYERS,
    About,
    SurveyFile,
    is_survey,
    reading_survey,
    relative_photo,
)
from ..survey.history import editing
from ..survey.same_wall import MappedWall, require_same_wall
from ..survey.working_copy import writing_survey
from ..survey.writing import envelope_of
from .inputs import Wall

NAME_ENDING = "-survey.gpkg"


def usual_survey_path(photo: Path) -> Path:
    """Where a photo's survey is kept unless the user says otherwise: beside it."""
    return photo.with_name(photo.stem + NAME_ENDING)


def read_about(path: Path) -> About:
    """What a survey says of itself. Raises for any other file."""
    if not is_survey(path):
        raise UnusableInput(tr("“{name}” is not a survey: choose another file.", name=path.name))
    with reading_survey(path.name), closing(SurveyFile(path)) as file:
        return file.read_about()


def start_survey(wall: Wall, path: Path) -> None:
    """Make an empty survey, or get the one that is there ready for this photo's examples."""
    if path.exists():
        _require_survey_of(wall, read_about(path), path)
    else:
        _create(wall, path)
    with editing(path) as file:
        add_examples_layer(file)
        write_palette(file, read_palette(file))
        file.write_value("photo", relative_photo(wall.file.path, path))


def _create(wall: Wall, path: Path) -> None:
    legend = Legend.of([(1, OWN_NAMES["sound"], Role.SOUND, "sound")])
    with (
        Staging() as staging,
        writing_survey(path),
        closing(SurveyFile(staging.path(path))) as file,
    ):
        file.create(wall.grid.crs)
        file.write_about(About(wall.grid, legend, wall.record(FacadeSettings())))
        file.set_extent([*LAYERS, EXAMPLES], envelope_of(wall.grid.corners()))
        file.database.commit()


def _require_survey_of(wall: Wall, about: About, path: Path) -> None:
    """Examples and corrections would lie in the wrong places on any other wall."""
    require_same_wall(
        MappedWall(path.name, about.grid, about.record),
        MappedWall(wall.file.path.name, wall.grid, wall.record(FacadeSettings())),
    )
