"""Bands that a price list has in its wording, where they would not be read.

"Filling up to 100 cm²" and "Filling over 100 cm²" are two treatments by their names, so each would
be charged on every patch.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations

from ..base.errors import UnusableInput
from ..base.messages import tr
from ..legend.words import name_key
from .bands import mentioned_band, parse_band, parse_severities
from .headings import Kind
from .rate_table import RateTable

WORDING = (Kind.TREATMENT, Kind.UNKNOWN, Kind.QUANTITY, Kind.CLASS)


def refuse_stray_bands(table: RateTable) -> None:
    """Raise if two rows of a class name bands that exclude each other, but in no band's column."""
    band_columns = table.columns(Kind.SEVERITY) + table.columns(Kind.SIZE)
    rows_by_class: dict[str, list[tuple[int, Sequence[str]]]] = {}
    for number, row in table.body():
        key = name_key(table.cell(row, Kind.CLASS))
        if key and not any(row[index] for index in band_columns):
            rows_by_class.setdefault(key, []).append((number, row))

    columns = [index for index in table.unread_columns() if table.headings[index].kind in WORDING]
    for rows in rows_by_class.values():
        for (first, one), (second, other) in combinations(rows, 2):
            if any(_are_separate_bands(one[index], other[index]) for index in columns):
                raise UnusableInput(
                    tr(
                        "Rows {first} and {second} of “{source}” look like bands, but each would "
                        "be charged in full: write the band in a column “severity” or “size”, or "
                        "“all” if that is meant.",
                        first=first,
                        second=second,
                        source=table.source,
                    )
                )


def _are_separate_bands(one: str, other: str) -> bool:
    sizes = mentioned_band(one)
    other_sizes = mentioned_band(other) if sizes else None
    if sizes and other_sizes and sizes.unit and other_sizes.unit:
        return sizes.unit.measure is other_sizes.unit.measure and not sizes.overlaps(other_sizes)
    with suppress(UnusableInput):  # a number that can be read in two ways
        if parse_band(one, "") or parse_band(other, ""):  # a mere 1 and 2 may be phases of work
            severities = parse_severities(one, "")
            other_severities = parse_severities(other, "")
            return bool(severities and other_severities and not severities & other_severities)
    return False
