"""Draw the spots of a survey's spot check, and estimate areas from their answers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import UnusableInput
from ..base.job import Job
from ..base.messages import tr
from ..measure.spot_check import CheckState, SpotCheck, evaluate
from ..measure.spot_sampling import Mapped, Strata
from ..settings.spot_check import SpotCheckSettings
from ..survey.history import editing
from ..survey.spots import SpotSample, write_sample
from ..survey.survey import Survey


@dataclass(frozen=True)
class SpotCheckResult:
    """The `sample` that the survey holds now, and the `check` that its answers make."""

    sample: SpotSample
    check: SpotCheck


def file_of(survey: Survey) -> Path:
    """Where the spots are kept. Raises for a class map, which has no place for them."""
    if survey.path is None:
        raise UnusableInput(
            tr("“{name}” is not a survey: run “Make or update a survey” first.", name=survey.name)
        )
    return survey.path


def draws_spots(survey: Survey, settings: SpotCheckSettings) -> bool:
    """Whether `check_spots` will write to the survey."""
    return survey.spots is None or settings.redraw


def check_spots(survey: Survey, settings: SpotCheckSettings, job: Job) -> SpotCheckResult:
    """Evaluate a survey's spots. If need be, they are first drawn and saved in its file."""
    path = file_of(survey)
    result = plan_check(survey, settings, job)
    if draws_spots(survey, settings):
        job.check()
        with editing(path) as file:
            write_sample(file, result.sample)
    _log(result.check, job)
    return result


def plan_check(survey: Survey, settings: SpotCheckSettings, job: Job) -> SpotCheckResult:
    """The same, but nothing is saved."""
    comparing, dividing, drawing = job.stages(1, 2, 2)
    mapped = Mapped.of(survey, comparing)
    sample = survey.spots
    if sample is None or settings.redraw:
        drawn = Strata(survey, mapped, dividing).draw(settings.spots, settings.seed, drawing)
        sample = _with_answers_of(survey.spots, drawn)
    return SpotCheckResult(sample, evaluate(survey, sample, mapped))


def _with_answers_of(earlier: SpotSample | None, sample: SpotSample) -> SpotSample:
    """Spots that are drawn again keep their answers, and their places before the new ones."""
    if earlier is None or earlier.fingerprint != sample.fingerprint:
        return sample
    new = {(spot.x, spot.y): spot for spot in sample.spots}
    again = []
    for spot in earlier.spots:
        if new.pop((spot.x, spot.y), None):
            again.append(spot._replace(is_lost=False))
    return replace(sample, spots=[*again, *new.values()])


def _log(check: SpotCheck, job: Job) -> None:
    if check.state is CheckState.STALE or check.not_understood:
        job.warn(check.sentence)
    else:
        job.info(check.sentence)
    for estimate in check.estimates:
        job.info(f"{estimate.label}: {estimate.text}")
    if check.warning:
        job.warn(check.warning)
