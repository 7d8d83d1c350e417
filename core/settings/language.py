"""The setting that every document has: its language."""

from __future__ import annotations

from typing import Any

from ..base.languages import CONVENTIONS, Language
from ..base.messages import translatable
from .fields import choice


def language_field() -> Any:
    """A `Language`, for `in_language`. Each is offered under its own name."""
    own_names = {language: each.own_name for language, each in CONVENTIONS.items()}
    return choice(
        Language.INTERFACE,
        {Language.INTERFACE: translatable("The language of QGIS"), **own_names},
        translatable("Language of the document"),
        translatable("For its words, numbers and dates, and for classes from the vocabularies."),
    )
