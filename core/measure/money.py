"""Amounts that add up to the cent, and their currencies."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import reduce

import numpy as np

from ..base.errors import UnusableInput, format_list
from ..base.messages import tr
from ..legend.words import split_words
from .units import CURRENCIES

# Our own, since another plugin may change the thread's. Halves go up, as in a spreadsheet.
ARITHMETIC = Context(prec=60, rounding=ROUND_HALF_UP)
CENT_DECIMALS = 2
CODES = {"€": "EUR", "euro": "EUR", "euros": "EUR", "£": "GBP", "fr": "CHF", "sfr": "CHF"}
DOLLAR = "$"  # it does not say whose, so it agrees with any of these
DOLLARS_AND_PESOS = {"USD", "AUD", "CAD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP"}


def as_decimal(value: float) -> Decimal:
    """The shortest decimal that gives this float, so that 0.1 is a tenth."""
    return Decimal(repr(float(value)))


def rounded(value: Decimal, decimals: int = CENT_DECIMALS) -> Decimal:
    """With exactly so many decimals. A half is rounded up."""
    return value.quantize(Decimal(f"1e-{decimals}"), context=ARITHMETIC)


def amount_of(quantity: Decimal, rate: Decimal) -> Decimal:
    """Their product, to the cent.

    >>> amount_of(Decimal("0.5"), Decimal("2.01"))
    Decimal('1.01')
    """
    return rounded(ARITHMETIC.multiply(quantity, rate))


def add_up(values: Iterable[Decimal]) -> Decimal:
    """Their exact sum."""
    return reduce(ARITHMETIC.add, values, Decimal("0.00"))


def to_cents(amount: Decimal) -> int:
    """An amount as a whole number of cents."""
    return int(amount.scaleb(CENT_DECIMALS, ARITHMETIC))


def share_out(cents: int, weights: np.ndarray) -> np.ndarray:
    """Whole cents in proportion to the weights, which add up to `cents`.

    Each gets its share rounded down, and what is left goes to those that lost most by that
    (the method of the largest remainder).

    >>> share_out(100, np.array([1.0, 1.0, 0.0, 1.0])).tolist()
    [34, 33, 0, 33]
    """
    if not weights.any():
        return np.zeros(len(weights), np.int64)
    exact = cents * (weights / weights.sum())
    shares = np.floor(exact).astype(np.int64)
    by_loss = np.argsort(shares - exact, kind="stable")
    shares[by_loss[: cents - shares.sum()]] += 1
    return shares


def currency_code(text: str) -> str:
    """The ISO code for a currency that we know by a sign or a word. Any other stays as typed."""
    text = text.strip()
    key = text.casefold().rstrip(".")
    if key in CODES:
        return CODES[key]
    return text.upper() if re.fullmatch("[a-z]{3}", key) else text


def mentioned_currencies(text: str) -> set[str]:
    """The codes of the currencies in a price's cell or heading."""
    words = [word for word in split_words(text) if word in CURRENCIES]
    return {currency_code(each) for each in [*words, *re.findall("[€$£]", text)]}


def one_currency(codes: Iterable[str]) -> str:
    """The currency that all these codes name; empty if there are none. Raises if they differ."""
    distinct = set(filter(None, codes))
    if distinct & DOLLARS_AND_PESOS:
        distinct.discard(DOLLAR)
    if len(distinct) > 1:
        raise UnusableInput(
            tr(
                "The prices are given several currencies ({currencies}): keep to one.",
                currencies=format_list(sorted(distinct)),
            )
        )
    return distinct.pop() if distinct else ""
