"""The bill as a workbook for an estimator.

Each rate stands once, on the second sheet, and everything else that is money is a formula. So a
changed rate reaches every elevation, and a changed quantity reaches every sum.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from ...base.messages import tr
from ...measure.bill import Bill, Elevation
from ...measure.money import CENT_DECIMALS, add_up, as_decimal, rounded
from ...measure.pricing import DECIMALS, Item, in_list_order
from ...measure.units import Measure
from .cells import HEADING, TITLE, TO_FILL_IN, WORDS, Cell, Look, Sheet, decimals_format, sheet_name
from .xlsx import write_workbook

# Both sheets have these columns: A number, B code, C treatment, D class, E band, F quantity,
# G unit, H rate and I amount. The bill may have two more, for the spot check.
WIDTHS = (5, 9, 34, 19, 18, 11, 8, 14, 14)
CHECK_WIDTHS = (11, 25)
MONEY = Look("#,##0.00")
SUM = replace(MONEY, bold=True, line_above=True)
SECTION = Look(bold=True, fill="F0F0F0")
CENTRED = Look(align="center")
FIRST_PRICE_ROW = 4  # under the title, a hint and the headings

Row = list[Cell]


def write_bill_workbook(bill: Bill, title: str, facts: Sequence[str], path: Path) -> None:
    """Write it in the language that is spoken. `facts` are lines to put under the title."""
    workbook = _BillWorkbook(bill)
    write_workbook([workbook.bill_sheet(title, facts), workbook.price_sheet()], path)


class _BillWorkbook:
    """The two sheets, which refer to each other."""

    def __init__(self, bill: Bill) -> None:
        self._bill = bill
        self._bill_name = sheet_name(tr("Bill of quantities"))
        self._prices_name = sheet_name(tr("Unit prices"))
        self._has_checks = any(elevation.check.by_code for elevation in bill.elevations)
        self._items_by_price: dict[object, list[Item]] = {}
        items = [item for elevation in bill.elevations for item in elevation.items]
        for item in in_list_order(items):
            self._items_by_price.setdefault(_price_key(item), []).append(item)

    def bill_sheet(self, title: str, facts: Sequence[str]) -> Sheet:
        """Each elevation's rows with a subtotal, then the total and the notes."""
        widths = WIDTHS + CHECK_WIDTHS if self._has_checks else WIDTHS
        rows: list[Row] = [[Cell(title or tr("Bill of quantities"), TITLE)]]
        rows += [[Cell(fact, WORDS, span=len(widths))] for fact in facts]
        rows += [[], self._headings()]
        if self._has_checks:
            rows[-1] += [
                Cell(tr("Mapped (m²)"), replace(HEADING, align="right")),
                Cell(tr("Spot check (95% interval)"), replace(HEADING, align="right")),
            ]
        heading_row = len(rows)
        for elevation in self._bill.elevations:
            rows.append([Cell(elevation.name, SECTION, span=len(widths))])
            section_row = len(rows)
            for item in elevation.items:
                rows.append(self._item_row(item, len(rows) + 1))
                if self._has_checks:
                    rows[-1] += _check_cells(elevation, item)
            label = tr("Subtotal, {elevation}", elevation=elevation.name)
            rows += [_sum_row(label, elevation.subtotal, section_row, len(rows)), []]
        rows += [_sum_row(tr("Total"), self._bill.total, heading_row, len(rows)), []]
        rows += [[Cell(note, WORDS, span=len(widths))] for note in self._notes()]
        return Sheet(self._bill_name, widths, rows, heading_row)

    def price_sheet(self) -> Sheet:
        """Each rate once, with its quantity and amount on all elevations together."""
        hint = tr("Enter or change the rates here: the bill follows.")
        rows: list[Row] = [[Cell(tr("Unit prices"), TITLE)], [Cell(hint)], self._headings()]
        for number, items in enumerate(self._items_by_price.values(), 1):
            rows.append(self._price_row(items, number, len(rows) + 1))
        rows.append(_sum_row(tr("Total"), self._bill.total, FIRST_PRICE_ROW - 1, len(rows)))
        return Sheet(self._prices_name, WIDTHS, rows, FIRST_PRICE_ROW - 1)

    def _headings(self) -> Row:
        currency = f" ({self._bill.currency})" if self._bill.currency else ""
        over_numbers = replace(HEADING, align="right")
        over_centred = replace(HEADING, align="center")
        return [
            Cell(tr("No."), over_centred),
            Cell(tr("Code"), HEADING),
            Cell(tr("Treatment"), HEADING),
            Cell(tr("Class"), HEADING),
            Cell(tr("Severity or size"), HEADING),
            Cell(tr("Quantity"), over_numbers),
            Cell(tr("Unit"), over_centred),
            Cell(tr("Rate") + currency, over_numbers),
            Cell(tr("Amount") + currency, over_numbers),
        ]

    def _item_row(self, item: Item, row: int) -> Row:
        index = list(self._items_by_price).index(_price_key(item))
        rate = f"'{self._prices_name}'!$H${FIRST_PRICE_ROW + index}"
        amount = f"ROUND(F{row}*H{row},{CENT_DECIMALS})"
        if item.amount is None:  # both stay empty until a rate is entered
            rate = f'IF({rate}="","",{rate})'
            amount = f'IF(H{row}="","",{amount})'
        return [
            *_labels(item, index + 1),
            Cell(item.quantity, Look(decimals_format(item.quantity))),
            Cell(item.treatment.unit.label, CENTRED),
            Cell(item.treatment.rate, _rate_look(item), rate),
            Cell(item.amount, MONEY, amount),
        ]

    def _price_row(self, items: Sequence[Item], number: int, row: int) -> Row:
        def summed(column: str) -> str:
            bill = f"'{self._bill_name}'"
            return f"SUMIF({bill}!$A:$A,A{row},{bill}!${column}:${column})"

        first = items[0]
        quantity_format = max((decimals_format(item.quantity) for item in items), key=len)
        return [
            *_labels(first, number),
            Cell(add_up(item.quantity for item in items), Look(quantity_format), summed("F")),
            Cell(first.treatment.unit.label, CENTRED),
            Cell(first.treatment.rate, replace(_rate_look(first), fill=TO_FILL_IN)),
            Cell(add_up(item.amount or Decimal(0) for item in items), MONEY, summed("I")),
        ]

    def _notes(self) -> list[str]:
        notes = [
            tr("Areas and lengths are those seen in the orthophoto, without returns or relief.")
        ]
        notes += self._bill.notes
        for elevation in self._bill.elevations:
            check = elevation.check
            notes.append(f"{elevation.name}: {check.sentence} {check.warning}".strip())
        return notes


def _price_key(item: Item) -> object:
    """Rows with the same key take their rate from the same cell."""
    return item.entry.name, item.treatment


def _labels(item: Item, number: int) -> Row:
    treatment = item.treatment
    texts = [treatment.code, treatment.name, item.entry.label, treatment.band_label]
    return [Cell(number, CENTRED), *(Cell(text, WORDS) for text in texts)]


def _rate_look(item: Item) -> Look:
    return Look(decimals_format(item.treatment.rate or Decimal(0), CENT_DECIMALS))


def _check_cells(elevation: Elevation, item: Item) -> Row:
    """The whole class's mapped area, and what the spot check makes of it."""
    estimate = elevation.check.by_code.get(item.entry.code)
    mapped_m2 = elevation.areas_m2(item.entry)[0]
    if estimate is None or mapped_m2 is None:
        return []
    mapped = rounded(as_decimal(mapped_m2), DECIMALS[Measure.AREA])
    return [
        Cell(mapped, Look(decimals_format(mapped))),
        Cell(estimate.text, replace(WORDS, align="right")),
    ]


def _sum_row(label: str, amount: Decimal | None, first_row: int, last_row: int) -> Row:
    """SUBTOTAL passes over the subtotals in its range, so the total counts each row once."""
    formula = f"SUBTOTAL(9,I{first_row}:I{last_row})"
    empty = [Cell(None, SUM)] * (len(WIDTHS) - 2)
    return [Cell(label, SUM, span=len(WIDTHS) - 1), *empty, Cell(amount or 0, SUM, formula)]
