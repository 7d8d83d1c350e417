"""Reading a row of a price list as a treatment, with its bands."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from ..base.errors import UnusableInput
from ..base.messages import tr
from ..legend.words import name_key
from ..survey.lines import names_cracks
from .bands import Band, parse_band, parse_severities
from .headings import Heading, Kind, Limit
from .prices import PriceReader
from .rate_table import RateTable
from .repointing import names_joints
from .treatments import Treatment
from .units import METRE, SQUARE_METRE, Measure, Unit, parse_unit, price_words

# What says the same as an empty cell.
ANY_BAND = ("all", "any", "other", "others", "rest", "tutte", "toutes", "alle", "todas")
WIDEST_CRACK_M = 0.1  # a limit beyond this must be meant for a crack's length


class TreatmentReader:
    """Reads the rows of one table. `prices` reads their prices."""

    def __init__(self, table: RateTable) -> None:
        self._table = table
        self.prices = PriceReader(table)
        keys = [name_key(table.cell(row, Kind.CLASS)) for _, row in table.body()]
        self._listed_once = {key for key in keys if keys.count(key) == 1}

    def read(self, row: Sequence[str], number: int, where: str) -> Treatment | None:
        """None for a row that has neither a price nor, for a class, a treatment or a band."""
        table = self._table
        name = " ".join(table.cell(row, Kind.TREATMENT).split())
        class_name = table.cell(row, Kind.CLASS)
        price = self.prices.read(row, where)
        if price is None and not class_name:
            return None
        unit = price.unit if price else self._unit_without_price(row)
        treatment = Treatment(
            price.amount if price else None,
            unit,
            name or " ".join(table.description(row).split()),
            name_key(name),
            table.cell(row, Kind.CODE),
            row_number=number,
        )
        treatment = self._with_bands(treatment, row, where)
        return treatment if price or name or treatment.has_band else None

    def _unit_without_price(self, row: Sequence[str]) -> Unit:
        """The stated one, or else the usual one: it only says what is to be measured."""
        class_name = self._table.cell(row, Kind.CLASS)
        stated = parse_unit(price_words(self._table.cell(row, Kind.UNIT)))
        if stated and stated.measure is not Measure.OTHER:
            return stated
        return METRE if names_cracks(class_name) or names_joints(class_name) else SQUARE_METRE

    def _with_bands(self, treatment: Treatment, row: Sequence[str], where: str) -> Treatment:
        """Beside a class that has just one row, a cell that spells no range is only a remark."""
        is_only_row = name_key(self._table.cell(row, Kind.CLASS)) in self._listed_once
        severity_text, _ = self._band_cell(row, Kind.SEVERITY)
        size_text, size_heading = self._band_cell(row, Kind.SIZE)
        if severity_text and (not is_only_row or parse_band(severity_text, where)):
            treatment = replace(treatment, severities=_read_severities(severity_text, where))
        if size_heading and (not is_only_row or parse_band(size_text, where)):
            size = _read_size(size_text, size_heading, treatment.unit, where)
            treatment = replace(treatment, size=size)
        return treatment

    def _band_cell(self, row: Sequence[str], kind: Kind) -> tuple[str, Heading | None]:
        """A row's band and its heading. Limits that have a column each are joined."""
        table = self._table
        filled = [n for n in table.columns(kind) if row[n] and row[n].casefold() not in ANY_BAND]
        if not filled:
            return "", None
        by_limit = {table.headings[index].limit: row[index] for index in filled}
        if len(by_limit) < len(filled) or (None in by_limit and len(filled) > 1):
            raise table.alike_columns(filled)
        heading = max((table.headings[index] for index in filled), key=_gives_unit)
        if len(by_limit) == 2:
            low = by_limit[Limit.LOW]
            high = by_limit[Limit.HIGH]
            return low if low == high else f"{low} - {high}", heading
        sign = {Limit.LOW: "≥ ", Limit.HIGH: "≤ ", None: ""}[heading.limit]
        return sign + row[filled[0]], heading


def _gives_unit(heading: Heading) -> bool:
    return bool(heading.unit_words)


def _read_severities(text: str, where: str) -> frozenset[int]:
    severities = parse_severities(text, where)
    if severities is None:
        raise UnusableInput(
            tr(
                "The severity “{text}” in {where} must be from 0 to 5: write such as 3, or 4-5.",
                text=text,
                where=where,
            )
        )
    return severities


def _read_size(text: str, heading: Heading, priced_by: Unit, where: str) -> Band:
    band = parse_band(text, where, parse_unit(heading.unit_words))
    is_line = priced_by.measure is Measure.LENGTH
    if band and band.unit and band.unit.measure is (Measure.LENGTH if is_line else Measure.AREA):
        largest = max(filter(math.isfinite, band.limits))
        if not is_line or largest <= WIDEST_CRACK_M:
            return band
    if is_line:
        raise UnusableInput(
            tr(
                "The size “{text}” in {where} must be a band of widths, such as “1-5 mm” or "
                "“> 5 mm”, since the price is by length.",
                text=text,
                where=where,
            )
        )
    raise UnusableInput(
        tr(
            "The size “{text}” in {where} must be a band of areas, such as “10-100 cm²” or "
            "“> 100 cm²”.",
            text=text,
            where=where,
        )
    )
