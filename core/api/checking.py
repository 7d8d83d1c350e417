"""The spot check."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..base.errors import UnusableInput
from ..base.job import Job
from ..base.messages import tr
from ..settings.spot_check import SpotCheckSettings
from ..survey.history import editing
from ..survey.spots import write_answers
from ..workflows.check_spots import SpotCheckResult, check_spots, file_of
from .call import FilePath, calling


def spot_check(
    survey: FilePath, *, unit_m: float | None = None, job: Job | None = None, **settings: Any
) -> SpotCheckResult:
    """Draw random spots into a survey that has none; once all are answered, estimate its areas.

    The settings are those of `SpotCheckSettings`.
    """
    with calling(job, unit_m) as call:
        return check_spots(call.survey(survey), SpotCheckSettings(**settings), call.job)


def answer_spots(survey: FilePath, answers: Mapping[int, str]) -> None:
    """Save answers by the spots' numbers, which count from 1, as if typed into the layer."""
    with calling(None) as call:
        opened = call.survey(survey)
    path = file_of(opened)
    spots = opened.spots.spots if opened.spots else ()
    answered = []
    for number, text in answers.items():
        if not 1 <= number <= len(spots):
            raise UnusableInput(tr("The survey has no spot {number}.", number=number))
        answered.append(spots[number - 1]._replace(answers=(text,)))
    if answered:
        with editing(path) as file:
            write_answers(file, answered)
