"""A colour and a hatch for each class."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .naming import read_name
from .vocabulary import Hatch, find_term
from .words import name_key

# Okabe and Ito's colours, then Paul Tol's muted ones: colour-blind readers can tell them apart.
SPARE_COLOURS = (
    ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7"),
    ("#332288", "#882255", "#999933", "#44aa99", "#117733", "#ddcc77", "#aa4499"),
)
SPARE_ANGLES = ((30,), (150,), (60,), (120,), (30, 120), (60, 150), (0, 60), (90, 150))
SPARE_HATCHES = [
    [Hatch(angles, spacing_mm, dashed) for angles in SPARE_ANGLES]
    for dashed in (False, True)
    for spacing_mm in (1.8, 3.0)
]
LEAST_BRIGHTNESS = 230  # of a tint's strongest channel, out of 255
DISTINCT_RGB_DISTANCE = 60  # colours this far apart are not mistaken for each other in a legend


class Look(NamedTuple):
    """A colour as "#rrggbb", and a hatch."""

    colour: str
    hatch: Hatch


def parse_colour(colour: str) -> tuple[int, ...]:
    """Red, green and blue from 0 to 255, from "#rrggbb"."""
    return tuple(bytes.fromhex(colour[1:]))


def brightened(colour: str) -> str:
    """The same hue, bright enough for a tint: a dark one on dark decay would hide it.

    >>> brightened("#22223b"), brightened("#e6239b")
    ('#8585e6', '#e6239b')
    """
    channels = [max(value, 1) for value in parse_colour(colour)]
    gain = max(LEAST_BRIGHTNESS / max(channels), 1)
    return "#" + bytes(round(value * gain) for value in channels).hex()


def choose_looks(names: Iterable[str]) -> dict[str, Look]:
    """By name. Known terms have their own look; other names get one that is not yet taken."""
    looks = {}
    unknown = []
    for name in names:
        term = find_term(name) or read_name(name).term
        if term:
            looks[name] = Look(term.colour, term.hatch)
        else:
            unknown.append(name)
    for name in sorted(unknown, key=name_key):
        # The search starts where the name says, so a name mostly keeps its look from map to map.
        start = zlib.crc32(name_key(name).encode())
        taken = list(looks.values())
        looks[name] = Look(_spare_colour(start, taken), _spare_hatch(start, taken))
    return looks


def _spare_colour(start: int, taken: Sequence[Look]) -> str:
    used = [parse_colour(look.colour) for look in taken]

    def clearance(colour: str) -> float:
        distances = [math.dist(parse_colour(colour), other) for other in used]
        return min([DISTINCT_RGB_DISTANCE, *distances])

    colours = [colour for group in SPARE_COLOURS for colour in _rotated(group, start)]
    best = max(colours, key=clearance)
    return best if clearance(best) else f"#{start & 0xFFFFFF:06x}"


def _spare_hatch(start: int, taken: Sequence[Look]) -> Hatch:
    used = [look.hatch for look in taken]
    hatches = [hatch for group in SPARE_HATCHES for hatch in _rotated(group, start)]
    return min(hatches, key=used.count)


def _rotated(items: Sequence, start: int) -> list:
    first = start % len(items)
    return [*items[first:], *items[:first]]
