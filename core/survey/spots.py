"""The spots of a spot check in a survey file: how they were drawn, and the answers given so far.

The layer `spots` shows nothing of what the map says, and anyone may type answers into it. How the
spots were drawn is in the table `about`. An answer belongs to the spot that lies exactly under it,
so moving, adding or deleting points cannot bias the sample.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..regions.wkb import point_wkb
from .file import SPOT_COLUMNS, SPOTS, SurveyFile, Unsaved
from .geopackage import Row

DESIGN_KEY = "spot_check"  # in the table `about`
SEPARATOR = ";"  # between several answers in one field


class Stratum(NamedTuple):
    """A part of the surface that is sampled by itself. `decay` is the `name_key` of the class that
    is mapped there, or empty."""

    pixels: int
    decay: str


class Spot(NamedTuple):
    """The centre of a pixel on the map, and the index of its stratum.

    `answers` are the names that the user has given. A spot `is_lost` if its point was moved or
    deleted.
    """

    x: float
    y: float
    stratum: int
    answers: tuple[str, ...] = ()
    is_lost: bool = False

    @property
    def is_open(self) -> bool:
        """Whether it waits for an answer."""
        return not self.answers and not self.is_lost


@dataclass(frozen=True)
class SpotSample:
    """The spots in the order in which they are shown, drawn from a survey of this `fingerprint`."""

    spots: Sequence[Spot]
    strata: Sequence[Stratum]
    fingerprint: str
    seed: int


def read_sample(file: SurveyFile, unsaved: Unsaved) -> SpotSample | None:
    """The sample with its answers, saved or not. None if the survey has no spots."""
    stored = file.read_value(DESIGN_KEY)
    if not stored or SPOTS not in file.tables():
        return None
    design = json.loads(stored)
    answers_at: dict[bytes, tuple[str, ...]] = {}
    for row in unsaved[SPOTS] if SPOTS in unsaved else file.rows(SPOTS):
        answers_at[row.wkb] = answers_at.get(row.wkb) or _answers_in(row)
    spots = []
    for x, y, stratum in design["spots"]:
        answers = answers_at.get(point_wkb(x, y))
        spots.append(Spot(x, y, stratum, answers or (), is_lost=answers is None))
    if all(spot.is_lost for spot in spots):
        return None
    strata = [Stratum(*each) for each in design["strata"]]
    return SpotSample(spots, strata, design["fingerprint"], design["seed"])


def write_sample(file: SurveyFile, sample: SpotSample) -> None:
    """Put a sample into a survey in the place of any earlier one, without committing."""
    design = {
        "spots": [(spot.x, spot.y, spot.stratum) for spot in sample.spots],
        "strata": sample.strata,
        "fingerprint": sample.fingerprint,
        "seed": sample.seed,
    }
    features = [
        (
            point_wkb(spot.x, spot.y),
            (spot.x, spot.x, spot.y, spot.y),
            (number, *_as_fields(spot.answers)),
        )
        for number, spot in enumerate(sample.spots, 1)
    ]
    all_x = [spot.x for spot in sample.spots]
    all_y = [spot.y for spot in sample.spots]
    if SPOTS not in file.tables():
        file.add_table(SPOTS, SPOT_COLUMNS, "POINT")
    file.write_value(DESIGN_KEY, json.dumps(design))
    file.database.execute("DELETE FROM spots")
    file.insert(SPOTS, SPOT_COLUMNS, features)
    file.set_extent([SPOTS], (min(all_x), max(all_x), min(all_y), max(all_y)))


def write_answers(file: SurveyFile, answered: Iterable[Spot]) -> None:
    """Put the answers of these spots into a survey, without committing."""
    fields_at = {point_wkb(spot.x, spot.y): _as_fields(spot.answers) for spot in answered}
    rows = [row for row in file.rows(SPOTS) if row.wkb in fields_at]
    file.database.executemany(
        "UPDATE spots SET answer = ?, also = ? WHERE fid = ?",
        [(*fields_at[row.wkb], row.fid) for row in rows],
    )


def _answers_in(row: Row) -> tuple[str, ...]:
    texts = [str(row.values[field] or "").strip() for field in ("answer", "also")]
    return tuple(text for text in texts if text)


def _as_fields(answers: Sequence[str]) -> tuple[str | None, str | None]:
    """The values of `answer` and `also`."""
    first = answers[0] if answers else None
    return first, f"{SEPARATOR} ".join(answers[1:]) or None
