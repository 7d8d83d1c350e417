"""The settings of the bill of quantities."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.languages import Language
from ..base.messages import translatable
from .export import title_field
from .fields import Settings, text
from .language import language_field


@dataclass(frozen=True)
class BillSettings(Settings):
    """The `currency` only labels the amounts: nothing is converted."""

    tool = "bill"
    tool_name = translatable("Bill of quantities")

    currency: str = text(
        translatable("Currency"),
        translatable("Such as EUR or CHF. If empty, the one that the price list names."),
    )
    title: str = title_field()
    language: Language = language_field()
