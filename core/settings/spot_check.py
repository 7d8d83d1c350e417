"""The settings of the spot check."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.messages import translatable
from .fields import Settings, number, switch

DEFAULT_SPOTS = 150  # five minutes, at two seconds a spot
SPOT_LIMITS = (20, 5000)


@dataclass(frozen=True)
class SpotCheckSettings(Settings):
    """`spots` and `seed` count only when spots are drawn: the first time, and with `redraw`."""

    tool = "spotcheck"
    tool_name = translatable("Spot-check a survey")

    spots: int = number(
        DEFAULT_SPOTS,
        SPOT_LIMITS,
        translatable("Number of spots"),
        translatable("Four times as many make the intervals about half as wide."),
    )
    redraw: bool = switch(
        False,
        translatable("Draw new spots"),
        translatable(
            "Replaces the survey's spots. If neither the survey nor the seed has changed, more "
            "spots only add to those that you have answered."
        ),
    )
    seed: int = number(
        0,
        (0, 1_000_000),
        translatable("Seed"),
        translatable("The same seed on the same survey gives the same spots."),
        advanced=True,
    )
