"""The settings of the tools that make what is handed in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..base.languages import Language
from ..base.messages import translatable
from .fields import number, switch, text
from .language import language_field
from .shared import PhotoSettings
from .title import TitleSettings


def title_field() -> Any:
    """What heads a document."""
    return text(translatable("Title"), translatable("For example the building and the elevation."))


def currency_field() -> Any:
    """It only labels amounts: nothing is converted."""
    return text(
        translatable("Currency"),
        translatable("Such as EUR or CHF. If empty, the one that the price list names."),
    )


@dataclass(frozen=True)
class ReportSettings(TitleSettings):
    """The user's own words in a condition report, and its language."""

    tool = "report"
    tool_name = translatable("Condition report")

    title: str = title_field()
    notes: str = text(
        translatable("Notes"), translatable("Your own text, above the map."), long=True
    )
    language: Language = language_field()
    currency: str = currency_field()


@dataclass(frozen=True)
class DxfSettings(PhotoSettings):
    """`scale` is the 20 of 1:20."""

    tool = "dxf"
    tool_name = translatable("Export to CAD (DXF)")

    scale: int = number(
        20,
        (1, 100_000),
        translatable("Hatch spacing for the scale 1 to"),
        translatable("The scale at which the drawing will be printed."),
    )
    smoothing: float = number(
        2.5,
        (0.0, 10.0),
        translatable("Smoothing (pixels)"),
        translatable("Smaller steps are left out, and areas stay. 0 keeps the pixels' edges."),
        advanced=True,
    )
    underlay: bool = switch(
        True,
        translatable("Photo as an underlay"),
        translatable("It is saved beside the drawing: send the two files together."),
    )
    language: Language = language_field()
