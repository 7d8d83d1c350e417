"""The condition report's section on cost. Its rows are those of the bill of quantities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ...base.languages import NO_BREAK_SPACE, UNKNOWN, localize_number
from ...base.messages import tr
from ...measure.bill import Bill, Elevation
from ...measure.money import CENT_DECIMALS, as_decimal, rounded
from ...measure.pricing import Item
from ...measure.quantities import Quantities
from .blocks import Block, Heading, Listing, Paragraph
from .findings import Findings


@dataclass(frozen=True)
class Cost:
    """A `bill`, which is empty where the costs come from a table of `quantities` instead."""

    bill: Bill
    quantities: Quantities | None

    @classmethod
    def of(cls, elevations: Sequence[Findings], currency: str) -> Cost:
        """Of all the elevations together. Only a report on one can have a table."""
        priced = [Elevation(each.name, each.wall, each.check) for each in elevations if each.wall]
        return cls(Bill(priced, currency), None if priced else elevations[0].by_zone)

    @property
    def total(self) -> Decimal | None:
        """None without prices."""
        table = self.quantities
        if table is None or "cost" not in table.figures:
            return self.bill.total
        total = table.sums()["cost"].sum() if table.wall_cost is None else table.wall_cost
        return rounded(as_decimal(total))

    def with_currency(self, amount: Decimal) -> str:
        """An amount, and the currency if one is named."""
        return f"{_format_decimal(amount)}{NO_BREAK_SPACE}{self.bill.currency}".strip()

    def section(self) -> Iterator[Block]:
        """Nothing without prices."""
        if self.total is None:
            return
        yield Heading(tr("Cost"))
        if self.quantities is not None:
            yield self._table_by_class(self.quantities, self.total)
        elif len(self.bill.elevations) == 1:
            yield self._table_of_items(self.bill.elevations[0], tr("Total"))
        else:
            yield self._table_by_elevation(self.total)
            for elevation in self.bill.elevations:
                yield Heading(elevation.name, minor=True)
                yield self._table_of_items(elevation, tr("Subtotal"))
        yield from (Paragraph(text, note=True) for text in self.bill.notes)
        text = tr("This is the mapped decay at the rates of the price list, and nothing besides.")
        yield Paragraph(text, note=True)

    def _titled(self, title: str) -> str:
        return f"{title} ({self.bill.currency})" if self.bill.currency else title

    def _table_by_elevation(self, total: Decimal) -> Listing:
        rows = [[each.name, _format_decimal(each.subtotal)] for each in self.bill.elevations]
        rows.append([tr("Total"), _format_decimal(total)])
        return Listing([tr("Elevation"), self._titled(tr("Amount"))], rows, total=True)

    def _table_of_items(self, elevation: Elevation, total_label: str) -> Listing:
        header = [
            tr("Class"),
            tr("Treatment"),
            tr("Quantity"),
            self._titled(tr("Rate")),
            self._titled(tr("Amount")),
        ]
        rows = [_item_row(item) for item in elevation.items]
        rows.append([total_label, "", "", "", _format_decimal(elevation.subtotal)])
        return Listing(header, rows, labels=2, total=True)

    def _table_by_class(self, quantities: Quantities, total: Decimal) -> Listing:
        """Where zones overlap, their costs would count a spot twice, so only the total is known."""
        rows = []
        if quantities.wall_cost is None:
            costs = np.nansum(quantities.figures["cost"], axis=0)
            for entry, cost in zip(quantities.classes, costs):
                if cost:
                    rows.append([entry.label, _format_decimal(rounded(as_decimal(cost)))])
        rows.append([tr("Total"), _format_decimal(total)])
        return Listing([tr("Class"), self._titled(tr("Amount"))], rows, total=True)


def _item_row(item: Item) -> list[str]:
    treatment = item.treatment
    rate = treatment.rate
    if rate is not None and rounded(rate) == rate:
        rate = rounded(rate, CENT_DECIMALS)  # 40 is shown as 40.00, and 0.125 as it is
    return [
        item.entry.label,
        ", ".join(filter(None, [treatment.name, treatment.band_label])),
        f"{_format_decimal(item.quantity)} {treatment.unit.label}",
        _format_decimal(rate),
        _format_decimal(item.amount),
    ]


def _format_decimal(value: Decimal | None) -> str:
    """With all its decimals, so that whoever multiplies a row out gets the same."""
    return UNKNOWN if value is None else localize_number(f"{value:,f}")
