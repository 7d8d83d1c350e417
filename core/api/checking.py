"""The spot check."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.errors import UnusableInput
from ..base.job import Job
from ..base.messages import tr
from ..settings.spot_check import SpotCheckSettings
from ..survey.file import is_survey
from ..survey.spots import write_answers
from ..survey.survey import Survey
from ..workflows.check_spots import SpotCheckResult, check_spots, not_a_survey
from .call import Call, FilePath, calling


def spot_check(
    survey: FilePath, *, unit_m: float | None = None, job: Job | None = None, **settings: Any
) -> SpotCheckResult:
    """Draw random spots into a survey that has none; once all are answered, estimate its areas.

    The settings are those of `SpotCheckSettings`.
    """
    with calling(job, unit_m) as call:
        opened = _survey_file(call, survey)
        return check_spots(opened, Path(survey), SpotCheckSettings(**settings), call.job)


def answer_spots(survey: FilePath, answers: Mapping[int, str]) -> None:
    """Save answers by the spots' numbers, which count from 1, as if typed into the layer."""
    with calling(None) as call:
        sample = _survey_file(call, survey).spots
    spots = dict(enumerate(sample.spots, 1)) if sample else {}
    for number in answers.keys() - spots.keys():
        raise UnusableInput(tr("The survey has no spot {number}.", number=number))
    answered = [spots[number]._replace(answers=(text,)) for number, text in answers.items()]
    if answered:
        write_answers(Path(survey), answered)


def _survey_file(call: Call, path: FilePath) -> Survey:
    if not is_survey(Path(path)):
        raise not_a_survey(Path(path).name)
    return call.survey(path)
