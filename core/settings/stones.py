"""The settings of the tool that finds stones."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.messages import translatable
from .shared import PhotoSettings


@dataclass(frozen=True)
class StoneSettings(PhotoSettings):
    """It has none of its own: the size of the stones comes from the photo, or from traced ones."""

    tool = "findstones"
    tool_name = translatable("Find stones and joints")
