"""The one way by which text reaches a user, with or without QGIS.

Write `tr("“{name}” is empty.", name=name)`. The first argument is a literal and a whole sentence,
so that `make messages` finds it and a translator can reorder it. `languages` says which language
is spoken.
"""

from __future__ import annotations

from numbers import Number
from string import Formatter
from typing import Any

from .catalogues import catalogue
from .languages import conventions, localize_number


class _LocalFormatter(Formatter):
    """Fills in placeholders as `str.format` does, but writes numbers as the language does."""

    def format_field(self, value: Any, format_spec: str) -> str:
        written = format(value, format_spec)
        return localize_number(written) if isinstance(value, Number) else written


def tr(text: str, /, **values: object) -> str:
    """The text in the language that is spoken, with its {placeholders} filled in."""
    translated = catalogue(conventions().code).get(text, text)
    return _LocalFormatter().vformat(translated, (), values) if values else translated


def tr_plural(one: str, several: str, /, count: int, **values: object) -> str:
    """The text that suits the count, which fills the placeholder {count}.

    >>> tr_plural("{count} patch", "{count} patches", 3)
    '3 patches'
    """
    is_singular = count == 1 or (count == 0 and conventions().code == "fr")
    return tr(one if is_singular else several, count=count, **values)


def translatable(text: str) -> str:
    """Mark a text that is defined before the language is known. Pass it to `tr` to show it."""
    return text
