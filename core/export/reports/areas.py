"""How the condition report writes areas and lengths."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...base.languages import NO_BREAK_SPACE, format_number
from ...base.messages import tr
from ...measure.figures import CM2_PER_M2
from .findings import Findings

SURFACE_DIGITS = 5  # finer than any survey is accurate, yet a small patch is not shown as 0
LEAST_DECIMALS = 2
MOST_DECIMALS = 4  # of a square metre: a square centimetre
LENGTH_DECIMALS = 2
SMALL_PATCH_M2 = 0.1  # a smaller one is easier to picture in cm²


@dataclass(frozen=True)
class Units:
    """Metres where the scale is known, and otherwise pixels. `surveyed` is the whole area."""

    has_scale: bool
    surveyed: float

    @classmethod
    def of(cls, elevations: Sequence[Findings]) -> Units:
        """For a report on these, which all have a scale unless there is only one."""
        surveyed = sum(each.area(each.totals.surveyed) for each in elevations)
        return cls(elevations[0].survey.grid.unit_m is not None, surveyed)

    @property
    def of_area(self) -> str:
        """The unit's sign."""
        return "m²" if self.has_scale else tr("pixels")

    @property
    def of_length(self) -> str:
        """The unit's sign."""
        return "m" if self.has_scale else tr("pixels")

    def area(self, value: float) -> str:
        """Without its unit, and with as many decimals as the whole surface gets.

        >>> units = Units(has_scale=True, surveyed=250)
        >>> units.area(12.3456), units.area(0.001), units.area(0)
        ('12.35', '< 0.01', '0.00')
        """
        if not self.has_scale:
            return format_number(value)
        decimals = int(SURFACE_DIGITS - math.log10(max(self.surveyed, 1)))
        return format_visibly(value, min(max(decimals, LEAST_DECIMALS), MOST_DECIMALS))

    def length(self, value: float) -> str:
        """Without its unit."""
        return format_visibly(value, LENGTH_DECIMALS if self.has_scale else 0)

    def area_with_unit(self, value: float) -> str:
        """The `area` and its unit."""
        return f"{self.area(value)}{NO_BREAK_SPACE}{self.of_area}"

    def length_with_unit(self, value: float) -> str:
        """The `length` and its unit."""
        return f"{self.length(value)}{NO_BREAK_SPACE}{self.of_length}"

    def patch_size(self, value: float) -> str:
        """The area of one patch, with a unit that suits it."""
        if not self.has_scale or value >= SMALL_PATCH_M2:
            return self.area_with_unit(value)
        return f"{format_visibly(value * CM2_PER_M2, 1)}{NO_BREAK_SPACE}cm²"


def format_visibly(value: float, decimals: int, unit: str = "") -> str:
    """As `format_number`, but what is there at all never reads as nothing."""
    least = 10.0**-decimals
    if 0 < value <= least / 2:
        return "< " + format_number(least, decimals, unit)
    return format_number(value, decimals, unit)
