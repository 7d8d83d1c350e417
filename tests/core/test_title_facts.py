"""What heads a document is typed once, and kept in the survey."""

import shutil

import pytest
from surveys import painted

from decaymap.core import api
from decaymap.core.base.errors import UnreadableFile
from decaymap.core.base.job import Job
from decaymap.core.settings.title import TitleSettings
from decaymap.core.survey.history import editing
from decaymap.core.survey.reading import open_survey
from decaymap.core.survey.title_facts import TitleFacts, title_facts, write_title_facts


def type_facts(path, job=None, **typed):
    job = job or Job()
    with open_survey(path, job) as survey:
        return title_facts(survey, TitleSettings(**typed), job)


def keep_facts(path, **texts):
    with editing(path) as file:
        write_title_facts(file, texts)


@pytest.fixture
def survey(tmp_path):
    folder = tmp_path / "job"
    folder.mkdir()
    (folder / "logo.png").write_bytes(b"")
    class_map = painted(folder / "map.tif", "moss", (0, 0, 9, 9))
    api.survey([class_map], folder / "wall.gpkg", elevation="north")
    return folder / "wall.gpkg"


def test_facts_outlast_an_update_and_a_move_of_the_folder(survey, tmp_path):
    keep_facts(survey, site="Sant'Anna", client="first", logo=survey.parent / "logo.png")
    keep_facts(survey, client="second")
    api.survey([survey.parent / "map.tif"], survey)
    moved = shutil.move(survey.parent, tmp_path / "moved")
    logo = (moved / "logo.png").resolve()
    assert type_facts(moved / "wall.gpkg") == TitleFacts("Sant'Anna", "second", "north", logo=logo)


def test_a_lost_logo_stops_a_run_only_if_it_was_chosen_for_it(survey):
    logo = survey.parent / "logo.png"
    keep_facts(survey, logo=logo)
    logo.unlink()
    warnings = []
    assert type_facts(survey, Job(warn=warnings.append)).logo is None
    assert warnings == ["The logo “logo.png” cannot be found."]
    with pytest.raises(UnreadableFile, match="cannot be found"):
        type_facts(survey, logo=logo)
