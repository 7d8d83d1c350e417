"""Reading a row's price, with its unit and its currency."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from ..base.errors import UnusableInput, format_list
from ..base.messages import tr
from ..base.tables import parse_number
from ..legend.vocabulary import term_id
from ..legend.words import Words
from .headings import Heading, Kind
from .money import as_decimal, currency_code, mentioned_currencies, one_currency
from .rate_table import RateTable
from .repointing import names_repointing
from .units import CURRENCY, SQUARE_METRE, Measure, Unit, mentioned_units, parse_unit, price_words

# As in "EUR 1 250,50", "900,-" and "9 €/dm²".
PRICE_CELL = re.compile(
    r"""
    (?P<before> [^\d.,+-]* | [Ff]r\.\s* )
    (?P<number> [-+]? [.,]? \d ([\d\s.,'’]*\d)? ([eE][-+]?\d+)? ) ([.,][-–—]*)?
    (?P<after> .* )
    """,
    re.VERBOSE | re.DOTALL,
)
MAYBE_CANADIAN_DOLLARS = re.compile(r"(?!.*(€|EUR)).*\bCAD\b.*")  # or Italian for "each"
HIGHEST_PRICE = 1e12  # beyond it, a table's floats could not hold the cents


class Price(NamedTuple):
    """An amount of money for one unit."""

    amount: Decimal
    unit: Unit


class PriceReader:
    """Reads a row's price, with the unit from its heading, its column of units or its own cell."""

    def __init__(self, table: RateTable) -> None:
        self._table = table
        self._columns = table.columns(Kind.PRICE)
        self._other_unit = self._find_other_unit()

    def read(self, row: Sequence[str], where: str) -> Price | None:
        """None for a row without a price. There may be a column for each unit."""
        filled = [index for index in self._columns if row[index]]
        if not filled:
            return None
        if len(filled) > 1:
            raise self._table.alike_columns(filled)
        heading = self._table.headings[filled[0]]
        amount, unit_in_cell = _split_price(row[filled[0]], where)

        units = set()
        for text in (unit_in_cell, self._table.cell(row, Kind.UNIT)):
            if text:
                units.add(_require_unit(price_words(text), text, where))
        if heading.unit_words and not (heading.is_vague and units):
            units.add(_require_unit(heading.unit_words, heading.text, where))
        for text in (heading.text, unit_in_cell):
            if MAYBE_CANADIAN_DOLLARS.fullmatch(text):
                raise _unusable_unit(text, where)
        if len(units) > 1:
            raise UnusableInput(
                tr(
                    "The price in {where} is given two units ({units}): keep one.",
                    where=where,
                    units=format_list(sorted(unit.label for unit in units)),
                )
            )
        if not units and amount:
            self._check_square_metres_meant(row, heading, where)
        return Price(as_decimal(amount), units.pop() if units else SQUARE_METRE)

    def currency(self) -> str:
        """The one that the prices, their headings or a column of currencies give, if any."""
        table = self._table
        texts = []
        stated = []
        for _, row in table.body():
            for index in self._columns:
                if row[index]:
                    texts += [table.headings[index].text, row[index], table.cell(row, Kind.UNIT)]
                    stated.append(currency_code(table.cell(row, Kind.CURRENCY)))
        mentioned = [code for text in texts for code in mentioned_currencies(text)]
        return one_currency([*stated, *mentioned])

    def _check_square_metres_meant(self, row: Sequence[str], heading: Heading, where: str) -> None:
        """A price without a unit is per m², provided that nothing in the table says otherwise."""
        name = self._table.cell(row, Kind.CLASS)
        remarks = [row[index] for index in self._table.unread_columns()]
        hint = _first_with_other_unit([*remarks, name]) or self._other_unit
        if hint:
            raise UnusableInput(
                tr(
                    "The price in {where} has no unit, but “{text}” seems to give a unit: "
                    "state it for each price, in a column “unit”.",
                    where=where,
                    text=hint,
                )
            )
        if heading.is_vague or names_repointing(name):
            raise UnusableInput(
                tr("Say which unit the price in {where} is for, in a column “unit”.", where=where)
            )
        if term_id(name) == "crack":
            raise UnusableInput(
                tr(
                    "Say whether cracks are priced per m or per m2, in a column “unit” in {where}.",
                    where=where,
                )
            )

    def _find_other_unit(self) -> str | None:
        """A title, note or heading that gives a unit for the whole table, other than m²."""
        table = self._table
        texts = [cell for row in table.rows[: table.heading_row] for cell in row]
        for heading in table.headings:
            if heading.kind in (Kind.QUANTITY, Kind.UNKNOWN) and len(heading.text) > 1:
                texts.append(heading.text)
        for _, row in table.body():
            unit_text = table.cell(row, Kind.UNIT)
            unit = parse_unit(price_words(unit_text))
            if not any(row[index] for index in self._columns):
                texts += [row[index] for index in table.unread_columns()]
                texts.append(table.cell(row, Kind.CLASS))
            elif unit and unit.measure is Measure.AREA:  # its cell may be merged with those below
                texts.append(unit_text)
        return _first_with_other_unit(texts)


def _first_with_other_unit(texts: Sequence[str]) -> str | None:
    return next((text for text in texts if mentioned_units(text) - {SQUARE_METRE}), None)


def _split_price(text: str, where: str) -> tuple[float, str]:
    """A price cell's amount, and the rest of it if that is more than a currency."""
    cell = PRICE_CELL.fullmatch(text)
    if (
        cell is None
        or set(price_words(cell["before"])) - {CURRENCY}  # as in "about 10"
        or re.match(r"[^\w/]*\d", cell["after"])  # as in "10-12"
    ):
        raise UnusableInput(tr("“{text}” in {where} is not a number.", text=text, where=where))
    amount = parse_number(cell["number"], where)
    if amount >= HIGHEST_PRICE:
        raise UnusableInput(tr("“{text}” in {where} is not a number.", text=text, where=where))
    if amount < 0 or re.search("[(−–]", cell["before"]):
        raise UnusableInput(tr("The price in {where} must not be negative.", where=where))
    rest = cell["after"].strip()
    is_only_money = set(price_words(rest)) <= {CURRENCY} and "%" not in rest
    return amount, "" if is_only_money else rest


def _require_unit(words: Words, text: str, where: str) -> Unit:
    unit = parse_unit(words)
    if unit is None or unit.measure is Measure.OTHER:
        raise _unusable_unit(text, where)
    return unit


def _unusable_unit(text: str, where: str) -> UnusableInput:
    return UnusableInput(
        tr(
            "“{text}” does not give the price in {where} a unit that can be measured on a map: "
            "use m2, dm2, cm2, m (for cracks and joints), patch or stone.",
            text=text,
            where=where,
        )
    )
