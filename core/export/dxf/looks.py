"""The tags for a layer's colour, pen and hatch."""

from __future__ import annotations

import colorsys
import math
from functools import cache
from typing import NamedTuple

from ...legend.looks import parse_colour
from ...legend.vocabulary import DASH_MM, GAP_MM, Hatch
from .content import Layer
from .tags import FLAGS, NAME, tags

SOLID_LINE = "Continuous"
DASHED_LINE = "DECAYMAP_DASHED"
DEFAULT_WEIGHT = -3
BLACK_OR_WHITE = 7
OFFSET_DECIMALS = 12  # so that the cosine of a right angle is written as 0
MOST_HALF_TURNS = 75
# AutoCAD's indexed colours from 10 on: 24 hues, each in 5 shades, each full and pale.
FIRST_HUE = 10
HUE_COUNT = 24
SHADES = (1, 0.8, 0.6, 0.5, 0.3)
GREYS = {250: 51, 251: 91, 252: 132, 253: 173, 254: 214}


class StockPattern(NamedTuple):
    """One that LibreCAD ships, with the angle and the spacing of its lines.

    Other programs draw the lines that a hatch defines. LibreCAD ignores them, and draws only its
    own patterns. So a hatch bears the name of the closest of those, turned and scaled to match.
    """

    name: str
    degrees: int
    spacing: float


PARALLEL = StockPattern("ANSI31", 45, 2**0.5)
DASHED = StockPattern("GOST_LIQUID", 0, 3)
CROSSED = StockPattern("GOST_NON-METAL", 45, 3)


def pen_tags(layer: Layer) -> str:
    """Its colour, both true and as the nearest indexed one, its line type and its weight."""
    colour = tags((62, BLACK_OR_WHITE))
    if layer.colour:
        true_colour = int(layer.colour.removeprefix("#"), 16)
        colour = tags((62, _nearest_index(layer.colour)), (420, true_colour))
    line_type = DASHED_LINE if layer.dashed else SOLID_LINE
    return colour + tags((6, line_type), (370, layer.weight or DEFAULT_WEIGHT))


def _nearest_index(colour: str) -> int:
    palette = _indexed_colours()
    return min(palette, key=lambda index: math.dist(palette[index], parse_colour(colour)))


@cache
def _indexed_colours() -> dict[int, tuple[float, ...]]:
    colours: dict[int, tuple[float, ...]] = {index: (grey,) * 3 for index, grey in GREYS.items()}
    for step in range(2 * len(SHADES) * HUE_COUNT):
        hue, shade = divmod(step // 2, len(SHADES))
        saturation = 0.5 if step % 2 else 1
        rgb = colorsys.hsv_to_rgb(hue / HUE_COUNT, saturation, 255 * SHADES[shade])
        colours[FIRST_HUE + step] = rgb
    return colours


def _stock_pattern(hatch: Hatch) -> StockPattern:
    if len(hatch.angles) > 1:
        return CROSSED
    return DASHED if hatch.dashed else PARALLEL


def _in_degrees_and_radians(degrees: int) -> int:
    """A number that turns parallel lines by this angle as degrees, and within 2° as radians.

    The format has degrees, but LibreCAD 2.2 reads radians. Half turns change nothing for the one,
    and are added until the other is right too.

    >>> turn = _in_degrees_and_radians(90)
    >>> turn % 180, abs(math.degrees(turn) % 180 - 90) < 2
    (90, True)
    """
    candidates = range(degrees % 180, MOST_HALF_TURNS * 180, 180)
    return min(candidates, key=lambda turn: abs(math.sin(turn - math.radians(degrees))))


def hatch_kind_tags(hatch: Hatch) -> str:
    """What a hatch entity says before its boundaries."""
    return tags(
        (NAME, _stock_pattern(hatch).name),
        (FLAGS, 0),  # a pattern, and no solid fill
        (71, 0),  # not tied to the outlines
    )


def pattern_tags(hatch: Hatch, paper_mm: float) -> str:
    """The end of a hatch entity: a family of parallel lines for each of the hatch's angles."""
    stock = _stock_pattern(hatch)
    spacing = hatch.spacing_mm * paper_mm
    dashes = []
    if hatch.dashed:
        dashes = [(49, DASH_MM * paper_mm), (49, -GAP_MM * paper_mm)]  # a gap is negative
    text = tags(
        (75, 0),  # holes are left empty
        (76, 2),  # a custom pattern
        (52, _in_degrees_and_radians(hatch.angles[0] - stock.degrees)),
        (41, f"{spacing / stock.spacing:.6g}"),
        (77, 0),  # not doubled
        (78, len(hatch.angles)),
    )
    for degrees in hatch.angles:
        angle = math.radians(degrees)
        text += tags(
            (53, degrees),
            (43, 0),  # x and y of a point on the first line
            (44, 0),
            (45, round(-spacing * math.sin(angle), OFFSET_DECIMALS)),  # x and y to the next line
            (46, round(spacing * math.cos(angle), OFFSET_DECIMALS)),
            (79, len(dashes)),
            *dashes,
        )
    return text + tags((98, 0))  # no seed points
