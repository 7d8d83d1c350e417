"""The settings of the bill of quantities."""

from __future__ import annotations

from dataclasses import dataclass

from ..base.languages import Language
from ..base.messages import translatable
from .export import currency_field, title_field
from .fields import Settings
from .language import language_field


@dataclass(frozen=True)
class BillSettings(Settings):
    """What heads the bill, and its language."""

    tool = "bill"
    tool_name = translatable("Bill of quantities")

    currency: str = currency_field()
    title: str = title_field()
    language: Language = language_field()
