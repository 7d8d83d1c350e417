"""Between the table of quantities and the pricing: its figures go in, and costs come back."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

import numpy as np

from ..base.job import Job
from ..base.messages import tr
from ..legend.legend import MapClass
from .money import share_out, to_cents
from .pricing import Item
from .repointing import REPOINTING
from .treatments import Treatment
from .units import METRE, SQUARE_METRE, Measure
from .zones import Zones

CENTS = 100


def with_open_rates(
    treatments: Mapping[MapClass, Sequence[Treatment]],
    classes: Sequence[MapClass],
    with_lines: Collection[MapClass],
) -> dict[MapClass, tuple[Treatment, ...]]:
    """Any decay that has no treatment gets one without a name or a rate, in m or m²."""
    completed = {}
    for entry in classes:
        if entry in treatments:
            completed[entry] = tuple(treatments[entry])
        elif entry in with_lines:
            completed[entry] = (Treatment(None, METRE),)
        elif entry.decay:
            completed[entry] = (Treatment(None, SQUARE_METRE),)
    return completed


def figures_by_class(
    figures: Mapping[str, np.ndarray], classes: Sequence[MapClass]
) -> dict[MapClass, dict[Measure, np.ndarray]]:
    """From zones x classes for each column of the quantities, what each class has in each zone."""
    return {
        entry: {
            Measure.AREA: figures["area_m2"][:, column],
            Measure.COUNT: figures["patches"][:, column],
            Measure.LENGTH: figures["joint_m" if entry == REPOINTING else "crack_m"][:, column],
        }
        for column, entry in enumerate(classes)
    }


def find_costs(
    items: Sequence[Item], classes: Sequence[MapClass], zones: Zones, overlap: bool
) -> np.ndarray:
    """Zones x classes, in whole cents. The last zone is the wall, which the others share out."""
    cents = np.zeros((len(zones.names), len(classes)), np.int64)
    for item in items:
        column = classes.index(item.entry)
        amount = to_cents(item.amount or Decimal(0))
        in_zones = item.by_zone[:-1]
        on_wall = item.by_zone[-1]
        if not on_wall:
            continue
        cents[-1, column] += amount
        if overlap:
            cents[:-1, column] += np.round(amount * (in_zones / on_wall)).astype(np.int64)
        else:
            cents[:-1, column] += share_out(amount, in_zones)
    priced = {item.entry for item in items}
    return np.where([entry in priced for entry in classes], cents / CENTS, np.nan)


def log_prices(items: Sequence[Item], job: Job) -> None:
    """Tell the user how each row of the price list was understood."""
    for item in items:
        treatment = item.treatment
        parts = [item.entry.label, treatment.name, treatment.band_label]
        job.info(
            tr(
                "Price of {name}: {amount:.10g} per {unit}.",
                name=", ".join(filter(None, parts)),
                amount=float(treatment.rate or 0),
                unit=treatment.unit.label,
            )
        )
