"""The settings of the tools that make what is handed in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..base.messages import translatable
from .fields import Settings, number, text
from .shared import PhotoSettings


def title_field() -> Any:
    """What heads a document."""
    return text(translatable("Title"), translatable("For example the building and the elevation."))


@dataclass(frozen=True)
class ReportSettings(PhotoSettings):
    """The user's own words in a condition report."""

    tool = "report"
    tool_name = translatable("Condition report")

    title: str = title_field()
    notes: str = text(
        translatable("Notes"), translatable("Your own text, above the map."), long=True
    )


@dataclass(frozen=True)
class DxfSettings(Settings):
    """`scale` is the 20 of 1:20."""

    tool = "dxf"
    tool_name = translatable("Export to CAD (DXF)")

    scale: int = number(
        20,
        (1, 100_000),
        translatable("Hatch spacing for the scale 1 to"),
        translatable("The scale at which the drawing will be printed."),
    )
