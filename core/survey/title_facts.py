"""Site, client, author and the like: rows of a survey's table `about`, shown on its documents."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, fields
from datetime import date
from pathlib import Path

from ..base.errors import UnreadableFile
from ..base.job import Job
from ..base.messages import tr
from ..settings.title import TitleSettings
from .file import reading_survey, relative_photo
from .geopackage import GeoPackage
from .survey import Survey


@dataclass(frozen=True)
class TitleFacts:
    """The user's own words, each empty if it was never given. The names are keys of `about`."""

    site: str = ""
    client: str = ""
    elevation: str = ""
    survey_date: str = ""
    author: str = ""
    logo: Path | None = None

    @property
    def survey_day(self) -> date | None:
        """The survey date, if it is written as 2026-05-31. Any other is to be shown as typed.

        >>> TitleFacts(survey_date="2026-05-31").survey_day
        datetime.date(2026, 5, 31)
        >>> TitleFacts(survey_date="3/4/2026").survey_day  # March or April
        """
        try:
            day = date.fromisoformat(self.survey_date)
        except ValueError:
            return None
        return day if day.isoformat() == self.survey_date else None


KEYS = tuple(each.name for each in fields(TitleFacts))


def read_title_facts(path: Path) -> dict[str, str]:
    """What a survey file has for each of `KEYS`. The logo is given by its full path."""
    with reading_survey(path.name), closing(GeoPackage(path)) as file:
        stored = dict(file.database.execute("SELECT key, value FROM about"))
    texts = {key: str(stored.get(key) or "") for key in KEYS}
    if texts["logo"]:
        texts["logo"] = str((path.parent / texts["logo"]).resolve())
    return texts


def write_title_facts(path: Path, texts: Mapping[str, str]) -> None:
    """Store some of `KEYS` in a survey file. An empty text clears one. Raises `sqlite3.Error`."""
    stored = dict(texts)
    if stored.get("logo"):
        stored["logo"] = relative_photo(Path(stored["logo"]), path)
    with closing(GeoPackage(path)) as file, file.database as database:
        database.executemany("DELETE FROM about WHERE key = ?", [(key,) for key in stored])
        database.executemany("INSERT INTO about (key, value) VALUES (?, ?)", stored.items())


def title_facts(survey: Survey, settings: TitleSettings, job: Job) -> TitleFacts:
    """What is typed in the settings, and for the rest what the survey has."""
    stored = read_title_facts(survey.path) if survey.path else {"elevation": survey.elevation}
    texts = {**stored, **_typed(settings)}
    logo_text = texts.pop("logo", "")
    logo = Path(logo_text) if logo_text else None
    if logo and not logo.is_file():
        message = tr("The logo “{name}” cannot be found.", name=logo.name)
        if settings.logo:
            raise UnreadableFile(message)
        job.warn(message)
        logo = None
    return TitleFacts(**texts, logo=logo)


def stored_title_facts(survey: Survey) -> TitleFacts:
    """What the survey has, for a document that takes no logo and has no settings for them."""
    texts = read_title_facts(survey.path) if survey.path else {}
    texts.pop("logo", None)
    return TitleFacts(**texts, logo=None)


def keep_title_facts(survey: Survey, settings: TitleSettings, job: Job) -> None:
    """Store what is typed in the survey's file, if it has one. Call it once a document is made."""
    if survey.path is None:
        return
    stored = read_title_facts(survey.path)
    changed = {key: text for key, text in _typed(settings).items() if text != stored[key]}
    if not changed:
        return
    try:
        write_title_facts(survey.path, changed)
    except sqlite3.Error:
        job.warn(
            tr(
                "“{name}” cannot be changed, so what you typed for the title is not kept in it.",
                name=survey.name,
            )
        )


def _typed(settings: TitleSettings) -> dict[str, str]:
    texts = {key: getattr(settings, key).strip() for key in KEYS}
    return {key: text for key, text in texts.items() if text}
