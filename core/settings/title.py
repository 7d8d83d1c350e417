"""The facts that head every document of a survey. They are typed once, and kept in its file."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.messages import translatable
from .fields import file, text
from .shared import PhotoSettings

KEPT = translatable("It is kept in the survey: next time, leave it empty.")


@dataclass(frozen=True)
class TitleSettings(PhotoSettings):
    """For any tool that writes a document. An empty field stands for what the survey has."""

    site: str = text(translatable("Site"), KEPT)
    client: str = text(translatable("Client"), KEPT)
    elevation: str = text(translatable("Elevation"), KEPT)
    survey_date: str = text(
        translatable("Survey date"),
        translatable(
            "As 2026-05-31, it is written in the document's language; other text stays as typed. "
            "It is kept in the survey."
        ),
    )
    author: str = text(translatable("Surveyed by"), KEPT)
    logo: str = file(translatable("Logo"), KEPT, "PNG, JPEG (*.png *.jpg *.jpeg)")
