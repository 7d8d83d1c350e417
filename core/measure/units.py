"""The units that prices come in, as people write them in five languages."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum
from functools import cache

from ..base.messages import tr, translatable
from ..legend.words import Words, split_words


class Measure(Enum):
    """What a price is multiplied by."""

    AREA = "area"  # in m²
    LENGTH = "length"  # in m of crack lines, or of joints to repoint
    COUNT = "count"  # in patches
    STONE = "stone"  # in stones that show the class
    OTHER = "other"  # hours, weights, lump sums: known as units, but not to be had from a map


@dataclass(frozen=True)
class Unit:
    """`size` is in m², m, patches or stones. `symbol` is the same in every language."""

    measure: Measure
    size: float
    symbol: str

    @property
    def label(self) -> str:
        """The unit for the user."""
        if self.measure not in COUNTED:
            return self.symbol
        return f"{self.symbol} {tr(COUNTED[self.measure])}".strip()

    @property
    def id(self) -> str:
        """The unit for a table that is read again: "m2", "m", "patch" or "stone"."""
        return f"{self.symbol.replace('²', '2')} {COUNTED.get(self.measure, '')}".strip()


SQUARE_METRE = Unit(Measure.AREA, 1, "m²")
METRE = Unit(Measure.LENGTH, 1, "m")
COUNTED = {Measure.COUNT: translatable("patch"), Measure.STONE: translatable("stone")}

# For each unit of length: its size in metres, and its names.
LENGTHS = {
    "m": (1, "m mt metre meter metro metri"),
    "dm": (0.1, "dm decimetre decimeter decimetro decimetri dezimeter"),
    "cm": (0.01, "cm centimetre centimeter centimetro centimetri zentimeter"),
    "mm": (0.001, "mm millimetre millimeter millimetro millimetri milimetro"),
    "in": (0.0254, "inch inches"),
    "ft": (0.3048, "ft foot feet"),
    "yd": (0.9144, "yd yard"),
}
# How the name of a length, here {}, is made into that of an area or of a running length.
SQUARED = (
    "{}2 {}q q{} sq{} square{} {}squared {}quadro {}quadri {}quadrato {}quadrati "
    "{}carre quadrat{} {}cuadrado"
)
RUNNING = (
    "{} {}l l{} lf{} lfd{} r{} lin{} {}lin linear{} running{} {}run {}lineare {}lineari "
    "{}lineaire laufender{} laufende{} lauf{} {}lineal {}lineales"
)
PIECES = (
    "patch patches each ea piece pc pcs item no nr n number cad cadauno cadauna pz pezzo pezzi "
    "numero num pce u stk st stck stuck ud uds un pza pieza unit unita unite unidad unidades"
)
STONES = (
    "stone block brick pietra pietre concio conci blocco blocchi mattone mattoni pierre bloc "
    "brique stein steine werkstein quader ziegel piedra sillar sillares bloque ladrillo"
)
OTHER_UNITS = (
    "h hr hour ora ore heure std stunde hora day giorno jour dia kg t l litre m3 mc cbm dm3 cm3 "
    "lumpsum ls corpo forfait fft ens pauschal psch pa partidaalzada"
)
# Too short or too common to be taken for units in running text.
EVERYDAY_WORDS = set(split_words("patch patches item no nr n number numero num u un st t l pa ora"))
EVERYDAY_WORDS |= set(split_words("ore day dia jour giorno corpo unit unita unite unidad stuck"))

PER_WORDS = set(split_words("per al a il la le au du par pro je por el de di in en"))
PLAIN_PER_WORDS = set(split_words("per par pro je por"))  # "in stone" gives no unit
CURRENCY = "eur"
CURRENCIES = set(split_words("eur euro euros chf fr sfr usd gbp aud mxn sek nok dkk pln czk inr"))


def price_words(text: str) -> Words:
    """The plain words and numbers of a text, with every currency as `CURRENCY`."""
    words = split_words(re.sub("[€$£]", f" {CURRENCY} ", text))
    return tuple(CURRENCY if word in CURRENCIES else word for word in words)


def parse_unit(words: Words) -> Unit | None:
    """The unit that `price_words` spell, with any currency and any "per"; None if they spell none.

    >>> [parse_unit(price_words(text)).symbol for text in ("€/dm²", "al mq", "m.l.", "100 cm2")]
    ['dm²', 'm²', 'm', '100 cm²']
    """
    words = tuple(word for word in words if word != CURRENCY)
    while words and words[0] in PER_WORDS and _spelling(words) not in _units():
        words = words[1:]
    if not words or not words[0].isdigit():
        return _units().get(_spelling(words))
    multiple = int(words[0])
    unit = _units().get(_spelling(words[1:]))
    if unit is None or multiple <= 1:
        return unit if multiple else None
    return Unit(unit.measure, multiple * unit.size, f"{multiple} {unit.symbol}".strip())


def mentioned_units(text: str) -> set[Unit]:
    """The units that a cell which is not meant for one gives: alone, or after "per" or a slash."""
    words = price_words(text.replace("/", " per "))
    alone = parse_unit(words)
    is_material = alone and alone.measure is Measure.STONE and words[0] not in PLAIN_PER_WORDS
    if alone and not is_material and not words[0].isdigit():  # "3 m" is a quantity
        return {alone}

    found = set()
    for start, word in enumerate(words[1:], 1):
        follows_per = words[start - 1] in PER_WORDS or words[start - 1] == CURRENCY
        if word not in EVERYDAY_WORDS and word not in PER_WORDS:
            unit = _longest_unit(words[start : start + 3])
            if unit and unit.measure is Measure.STONE:
                follows_per = words[start - 1] in PLAIN_PER_WORDS
            if unit and (follows_per or (unit.measure is Measure.AREA and not word.isdigit())):
                found.add(unit)
    return found


def _longest_unit(words: Words) -> Unit | None:
    """The unit with which the words begin: "m 2" rather than "m"."""
    for length in range(len(words), 0, -1):
        unit = parse_unit(words[:length])
        if unit:
            return unit
    return None


def _spelling(words: Words) -> str:
    """The words run together and without a plural s, since "m.l.", "m l" and "ml" are all met."""
    singular = [word.removesuffix("s") if len(word) > 3 else word for word in words]
    return "".join(singular)


@cache
def _units() -> dict[str, Unit]:
    """By `_spelling`."""
    units = {}

    def add(spellings: str, unit: Unit) -> None:
        for spelling in spellings.split():
            units[_spelling(split_words(spelling))] = unit

    for symbol, (size_m, names) in LENGTHS.items():
        for name in names.split():
            add(SQUARED.replace("{}", name), Unit(Measure.AREA, size_m**2, f"{symbol}²"))
            add(RUNNING.replace("{}", name), Unit(Measure.LENGTH, size_m, symbol))
    add("sf", units["sqft"])
    add("lf", units["ft"])
    add("sqin in2", units["sqinch"])
    add(PIECES, Unit(Measure.COUNT, 1, ""))
    add(STONES, Unit(Measure.STONE, 1, ""))
    add(OTHER_UNITS, Unit(Measure.OTHER, 1, "?"))
    return units
