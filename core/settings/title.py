"""The facts that head every document of a survey. The panel keeps them in its file."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.messages import translatable
from .fields import file, text
from .shared import PhotoSettings

KEPT = translatable("Leave it empty to use what you typed under “Hand in” in the panel.")
LOGO_FILES = "PNG, JPEG (*.png *.jpg *.jpeg)"


@dataclass(frozen=True)
class TitleSettings(PhotoSettings):
    """For any tool that writes a document. An empty field stands for what the survey has."""

    site: str = text(translatable("Site"), KEPT)
    client: str = text(translatable("Client"), KEPT)
    elevation: str = text(translatable("Elevation"), KEPT)
    survey_date: str = text(
        translatable("Survey date"),
        translatable(
            "As 2026-05-31, it is written in the document's language; other text stays as typed."
        ),
    )
    author: str = text(translatable("Surveyed by"), KEPT)
    logo: str = file(translatable("Logo"), KEPT, LOGO_FILES)
