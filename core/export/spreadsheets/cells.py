"""A workbook as plain data: sheets of cells, each with a value, a look and perhaps a formula."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

TEXT_FORMAT = "@"  # keeps what is typed as it is, so that "1-2" does not become a date
LONGEST_SHEET_NAME = 31  # Excel's limit
FORBIDDEN_IN_SHEET_NAMES = str.maketrans(dict.fromkeys("[]:*?/\\'", " "))


@dataclass(frozen=True)
class Look:
    """`number_format` is a spreadsheet's, such as "0.00". `fill` is a colour as "RRGGBB"."""

    number_format: str = "General"
    bold: bool = False
    points: int = 10
    fill: str = ""
    line_above: bool = False
    wraps: bool = False
    align: str = "general"


HEADING = Look(bold=True, fill="D9D9D9", wraps=True)
TITLE = Look(bold=True, points=14)
WORDS = Look(wraps=True)
TO_FILL_IN = "FFF9DB"


@dataclass(frozen=True)
class Cell:
    """A text is always text, whatever it begins with. With a `formula`, the value is its result.

    `span` is the number of columns that the cell takes.
    """

    value: str | int | Decimal | None = None
    look: Look = Look()
    formula: str = ""
    span: int = 1


@dataclass(frozen=True)
class Sheet:
    """`widths` are in characters. The `heading_row`, from 1, stays in view and tops every page.

    `choices` has, by a column's index, the texts that its cells offer in a list.
    """

    name: str
    widths: Sequence[float]
    rows: Sequence[Sequence[Cell]]
    heading_row: int = 0
    choices: Mapping[int, Sequence[str]] = field(default_factory=dict)


def sheet_name(text: str) -> str:
    """The text as far as a sheet can be called so. In a formula it goes between apostrophes."""
    return text.translate(FORBIDDEN_IN_SHEET_NAMES)[:LONGEST_SHEET_NAME].strip()


def column_letter(index: int) -> str:
    """That of one of the first 26 columns, counted from 0."""
    return chr(ord("A") + index)


def decimals_format(value: Decimal, least: int = 0) -> str:
    """The number format that shows all of a value's decimals, and at least so many.

    >>> decimals_format(Decimal("12.5"), 2), decimals_format(Decimal("3"))
    ('#,##0.00', '#,##0')
    """
    decimals = max(len(f"{value:f}".partition(".")[2]), least)
    return "#,##0." + "0" * decimals if decimals else "#,##0"
