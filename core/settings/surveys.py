"""The settings of the tools that run several others in one go."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.messages import translatable
from .classify import DeepSettings
from .detect import CrackSettings, MossSettings
from .export import title_field
from .fields import like, switch
from .prepare import DehazeMode, dehaze_mode_field
from .shared import LearningSettings, PhotoSettings, not_decay_field


@dataclass(frozen=True)
class LacunaSettings(LearningSettings):
    """Murals are mostly photographed indoors, so by default the photo is brightened."""

    tool = "maplacunae"
    tool_name = translatable("Map mural lacunae")

    mode: DehazeMode = dehaze_mode_field(DehazeMode.LOW_LIGHT)


@dataclass(frozen=True)
class FacadeSettings(PhotoSettings):
    """`title` heads the report. The other settings go to the classifier and the detectors."""

    tool = "surveyfacade"
    tool_name = translatable("Survey façade")

    title: str = title_field()
    cracks: bool = switch(
        True, translatable("Look for cracks"), translatable("They need no examples.")
    )
    crack_sensitivity: int = like(
        CrackSettings, "sensitivity", translatable("Sensitivity to cracks")
    )
    moss: bool = switch(
        True,
        translatable("Look for moss and green growth"),
        translatable("If you have drawn moss, algae or plants, they are mapped from that."),
    )
    moss_sensitivity: int = like(MossSettings, "sensitivity", translatable("Sensitivity to moss"))
    stones: bool = switch(
        False,
        translatable("Find the stones"),
        translatable(
            "If you give no zones, each stone becomes one, and open joints are no cracks."
        ),
    )
    network: bool = like(DeepSettings, "network")
    not_decay: tuple[str, ...] = not_decay_field()
