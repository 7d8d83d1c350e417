"""Bands of severity or size, as people write them in five languages: "4-5", "up to 10 cm²"."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..base.errors import UnusableInput
from ..base.tables import parse_number
from ..legend.words import Words, split_words
from ..survey.severities import SEVERITIES
from .units import Measure, Unit, parse_unit

# Not the 2 of "cm2", "cm 2" or "cm^2".
NUMBER = re.compile(
    r"(?<![^\W\d])(?<![\d^])(?!(?<=m )2(?![\d.,]))(\d{1,3}(?:[\s'’]\d{3})+|\d+(?:[.,]\d+)*)"
)
BARE_DECIMAL_SIGN = re.compile(r"(?<![\w.,])(?=[.,]\d)")  # as in ".5 mm", but not in "max.5 mm"
MOST_BAND_WORDS = 7  # as in "from 10 cm² up to 1 m²"
LIMIT_DIGITS = 9  # significant, so that a patch of exactly 10 cm² is not taken for 9.999...

SIGNS = {
    "<=": "max",
    "≤": "max",
    ">=": "min",
    "≥": "min",
    "+": "min",
    "<": "under",
    ">": "over",
}
UNDER = set(
    split_words(
        "under below less smaller sotto meno inferiore minore moins inférieur inférieure unter "
        "kleiner weniger menos menor inferior"
    )
)
UP_TO = set(split_words("up max maximum fino massimo jusqu bis hasta máximo"))
OVER = set(
    split_words(
        "over above more larger greater oltre sopra più superiore maggiore plus supérieur "
        "supérieure delà über größer mehr más mayor superior"
    )
)
FROM = set(split_words("from min minimum da minimo partir dès ab von desde mínimo"))
JOINING = set(split_words("to than between and or a di tra e o de au entre et ou als zu und oder"))
JOINING |= set(split_words("zwischen que y"))
LISTING = re.compile(r"\s+(?:and|or|e|o|et|ou|und|oder|y)\s+|\s*[&+]\s*(?=\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Band:
    """From `low` to `high`, in `unit`. An end that is infinite is open.

    `has_low` and `has_high` say whether the limit itself is in the band: True for "up to 10",
    False for "under 10", and None for "10-100", which does not say.
    """

    low: float = -math.inf
    high: float = math.inf
    unit: Unit | None = None
    has_low: bool | None = None
    has_high: bool | None = None

    @property
    def limits(self) -> tuple[float, float]:
        """`low` and `high` in m² or m."""
        size = self.unit.size if self.unit else 1
        low, high = to_limit_digits(np.array([self.low, self.high]) * size)
        return low, high

    def holds(self, values: np.ndarray) -> np.ndarray:
        """Which values, in m² or m, lie in it or on a limit that it does not exclude."""
        low, high = self.limits
        above_low = values > low if self.has_low is False else values >= low
        below_high = values < high if self.has_high is False else values <= high
        return above_low & below_high

    def ends_at(self, values: np.ndarray) -> np.ndarray:
        """Which values lie exactly on a limit."""
        return np.isin(values, self.limits)

    def overlaps(self, other: Band) -> bool:
        """Whether the two share more than a limit."""
        low, high = self.limits
        other_low, other_high = other.limits
        return max(low, other_low) < min(high, other_high)

    def describe(self, localize: Callable[[str], str] = str) -> str:
        """In figures and signs, which `parse_band` reads back. `localize` respells a number."""
        low = localize(np.format_float_positional(self.low, trim="-"))
        high = localize(np.format_float_positional(self.high, trim="-"))
        if math.isinf(self.low):
            span = f"< {high}" if self.has_high is False else f"≤ {high}"
        elif math.isinf(self.high):
            span = f"> {low}" if self.has_low is False else f"≥ {low}"
        else:
            start = f"> {low}" if self.has_low is False else low
            span = f"{start} – < {high}" if self.has_high is False else f"{start}–{high}"
        return f"{span} {self.unit.symbol}" if self.unit else span


def to_limit_digits(values: np.ndarray) -> np.ndarray:
    """The values without the noise of binary fractions, to compare with limits."""
    distinct, index = np.unique(values, return_inverse=True)
    cleaned = [float(f"{value:.{LIMIT_DIGITS}g}") for value in distinct]
    return np.array(cleaned, float)[index]


def parse_band(text: str, where: str, unit: Unit | None = None) -> Band | None:
    """The band that a cell spells, or None if it spells none. `unit` is that of its heading.

    >>> [parse_band(text, "").describe() for text in ("fino a 10 cmq", "10 cm² - 1 m²", "über 5")]
    ['≤ 10 cm²', '10–10000 cm²', '> 5']
    """
    for sign, word in SIGNS.items():
        text = text.replace(sign, f" {word} ")
    parts = NUMBER.split(BARE_DECIMAL_SIGN.sub("0", text))
    numbers = [parse_number(number, where) for number in parts[1::2]]
    phrases = [split_words(phrase) for phrase in parts[0::2]]
    units = []
    for phrase in phrases:
        unit_words = tuple(word for word in phrase if not _is_about_limits(word))
        units.append(parse_unit(unit_words))
        if unit_words and units[-1] is None:
            return None
    unit = next(filter(None, units), unit)
    if len(numbers) == 1:
        return _open_band(numbers[0], phrases, unit)
    if len(numbers) != 2:
        return None

    low, high = numbers
    last_unit = units[-1]
    if unit and last_unit:
        if last_unit.measure is not unit.measure:
            return None
        high = float(to_limit_digits(np.array([high * last_unit.size / unit.size]))[0])
    has_low = False if OVER.intersection(phrases[0]) else None
    has_high = False if UNDER.intersection(phrases[1]) else None
    return Band(low, high, unit, has_low, has_high) if low < high else None


def mentioned_band(text: str) -> Band | None:
    """The band of sizes that the most words of a running text spell, if any do.

    >>> mentioned_band("Stuccatura di lacune (fino a 100 cmq), a calce").describe()
    '≤ 100 cm²'
    """
    words = text.split()
    for count in range(min(len(words), MOST_BAND_WORDS), 0, -1):
        for start in range(len(words) - count + 1):
            with suppress(UnusableInput):  # a number that can be read in two ways
                band = parse_band(" ".join(words[start : start + count]), "")
                if band and band.unit and band.unit.measure in (Measure.AREA, Measure.LENGTH):
                    return band
    return None


def _is_about_limits(word: str) -> bool:
    return word in UNDER or word in UP_TO or word in OVER or word in FROM or word in JOINING


def _open_band(limit: float, phrases: list[Words], unit: Unit | None) -> Band | None:
    """One with a single limit. Words after it, as in "5 and over", include it."""
    before, after = map(set, phrases)
    words = before | after
    if words & (UNDER | UP_TO) and not words & OVER:
        return Band(high=limit, unit=unit, has_high=not before & UNDER)
    if words & (OVER | FROM) and not words & UNDER:
        return Band(low=limit, unit=unit, has_low=not before & OVER)
    return None


def parse_severities(text: str, where: str) -> frozenset[int] | None:
    """The severities that a cell spells, or None if it spells none, or any beyond 0 to 5.

    >>> [sorted(parse_severities(text, "")) for text in ("3", "1, 2", "2-4", "> 3")]
    [[3], [1, 2], [2, 3, 4], [4, 5]]
    """
    listed = LISTING.sub(" ", text)  # "1 and 3" is no range, as "between 1 and 3" is
    if re.fullmatch(r"[0-5](\s*[,;/ ]\s*[0-5])*", listed) and not re.fullmatch(r"\d,5", text):
        return frozenset(map(int, re.findall(r"\d", text)))
    band = parse_band(text, where)
    if band is None or band.unit:
        return None
    if any(math.isfinite(limit) and limit not in SEVERITIES for limit in band.limits):
        return None
    held = np.flatnonzero(band.holds(np.array(SEVERITIES)))
    return frozenset(held.tolist()) or None


def describe_severities(severities: frozenset[int]) -> str:
    """As "3", "2–4" or "1, 3"."""
    ordered = sorted(severities)
    is_range = len(ordered) > 1 and ordered[-1] - ordered[0] == len(ordered) - 1
    return f"{ordered[0]}–{ordered[-1]}" if is_range else ", ".join(map(str, ordered))
