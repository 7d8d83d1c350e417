"""What is done to a class of decay, at which rate, and to which part of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from ..base.languages import localize_number
from ..base.messages import tr
from .bands import Band, describe_severities
from .units import Measure, Unit


@dataclass(frozen=True)
class Treatment:
    """One row of a price list. `rate` is the price of one `unit`, or None where it is left open.

    `severities` and `size` narrow it to a part of its class. Rows of one class with the same
    `group` are the bands of one treatment: they share the class out, and the one without any band
    takes what the others leave. `code` is the estimator's own reference, and `row_number` its
    place in the list.
    """

    rate: Decimal | None
    unit: Unit
    name: str = ""
    group: str = ""
    code: str = ""
    severities: frozenset[int] | None = None
    size: Band | None = None
    row_number: int = field(default=0, compare=False)

    @property
    def has_band(self) -> bool:
        """Whether it is for certain severities or sizes only."""
        return self.severities is not None or self.size is not None

    @property
    def band_label(self) -> str:
        """Its bands for the user, such as "severity 4–5, > 10 cm²"; empty if it has none."""
        parts = []
        if self.severities is not None:
            parts.append(tr("severity {band}", band=describe_severities(self.severities)))
        if self.size is not None:
            parts.append(self.size.describe(localize_number))
        return ", ".join(parts)

    def clashes_with(self, other: Treatment) -> bool:
        """Whether both are bands of one treatment, and would charge the same decay."""
        if self.group != other.group or self.has_band != other.has_band:
            return False
        if self.severities and other.severities and not self.severities & other.severities:
            return False
        if self.size and other.size and sized_by(self.unit.measure) is sized_by(other.unit.measure):
            return self.size.overlaps(other.size)
        return True


def sized_by(measure: Measure) -> Measure:
    """Whose size a band means: a patch's area (AREA), a line's width (LENGTH) or a stone's area."""
    return Measure.AREA if measure is Measure.COUNT else measure


def in_groups(treatments: Iterable[Treatment]) -> list[list[Treatment]]:
    """The rows of each treatment, in the order of the price list."""
    groups: dict[str, list[Treatment]] = {}
    for treatment in treatments:
        groups.setdefault(treatment.group, []).append(treatment)
    return list(groups.values())
