"""The five languages: which one is spoken just now, and how each writes numbers and dates.

The interface has one language, which is QGIS's. A document may have another. It holds within
`with in_language(...)`, on that thread only, so two runs at once never disturb each other.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from enum import IntEnum
from typing import NamedTuple

UNKNOWN = "–"  # stands for a figure that is not known
NO_BREAK_SPACE = "\u00a0"


class Language(IntEnum):
    """The choices of a document's setting. Scripts know them by their numbers."""

    INTERFACE = 0
    ENGLISH = 1
    ITALIAN = 2
    FRENCH = 3
    GERMAN = 4
    SPANISH = 5


class Conventions(NamedTuple):
    """How a language writes. `code` is that of ISO 639-1, and `date_pattern` is for `strftime`."""

    code: str
    own_name: str
    decimal_sign: str
    thousands_sign: str
    percent_sign: str
    date_pattern: str


CONVENTIONS = {
    # English writes the day and the month in either order, so it gets the date of ISO 8601.
    Language.ENGLISH: Conventions("en", "English", ".", ",", "%", "%Y-%m-%d"),
    Language.ITALIAN: Conventions("it", "Italiano", ",", ".", "%", "%d/%m/%Y"),
    Language.FRENCH: Conventions("fr", "Français", ",", NO_BREAK_SPACE, "\u00a0%", "%d/%m/%Y"),
    Language.GERMAN: Conventions("de", "Deutsch", ",", ".", "\u00a0%", "%d.%m.%Y"),
    Language.SPANISH: Conventions("es", "Español", ",", ".", "\u00a0%", "%d/%m/%Y"),
}

_interface_language = Language.ENGLISH
_document_language = ContextVar("document_language", default=Language.INTERFACE)


def use_language(locale: str) -> None:
    """Let the interface speak a language such as "it" or "de_CH"; English for any we lack."""
    global _interface_language
    by_code = {each.code: language for language, each in CONVENTIONS.items()}
    _interface_language = by_code.get(locale[:2].lower(), Language.ENGLISH)


@contextmanager
def in_language(language: Language) -> Iterator[None]:
    """Within the block, texts, numbers, dates and class labels come in this language.

    So do errors and the log: measure first, and keep the block to the wording.
    """
    token = _document_language.set(language)
    try:
        yield
    finally:
        _document_language.reset(token)


def is_language_chosen() -> bool:
    """Whether a document with a language of its own is being worded."""
    return _document_language.get() != Language.INTERFACE


def conventions() -> Conventions:
    """Those of the language that is spoken just now."""
    return CONVENTIONS[_document_language.get() if is_language_chosen() else _interface_language]


def localize_number(written: str) -> str:
    """A number as Python formats it, with the signs of the language.

    >>> with in_language(Language.GERMAN):
    ...     localize_number("1,234.5")
    '1.234,5'
    """
    own = conventions()
    signs = {".": own.decimal_sign, ",": own.thousands_sign, "%": own.percent_sign}
    return "".join(signs.get(character, character) for character in written)


def format_number(value: float | None, decimals: int = 0, unit: str = "") -> str:
    """A number for people to read, with the unit right after it. None and NaN give a dash."""
    if value is None or math.isnan(value):
        return UNKNOWN
    shown_unit = conventions().percent_sign if unit == "%" else unit
    return localize_number(f"{value:,.{decimals}f}") + shown_unit


def format_date(day: date) -> str:
    """A date in figures, in the language's order."""
    return day.strftime(conventions().date_pattern)
