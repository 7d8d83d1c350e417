"""The kinds of row that a plate's legend has, each as a block as wide as the side column."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from ...base.languages import NO_BREAK_SPACE, format_number
from ..sheet import Box
from .items import Align, Block, Fill, Item, Pen, Rectangle, Stroke, Text
from .symbols import BLACK, RULE
from .typesetting import Typesetter

SAMPLE_WIDTH = 13
SAMPLE_HEIGHT = 6.5  # shows three lines of the widest hatch
SMALL_SAMPLE_HEIGHT = 4.2
# The left, the top and the side of each dot in a small sample.
SAMPLE_DOTS = (
    (1.2, 1.1, 0.4),
    (2.4, 2.8, 0.7),
    (3.9, 1.4, 0.3),
    (5.4, 2.4, 0.4),
    (6.6, 0.9, 0.8),
    (7.9, 3.1, 0.3),
    (9.1, 1.8, 0.5),
    (10.7, 2.9, 0.6),
    (11.5, 1.0, 0.3),
)
INDENT = 15.5
FIGURE_WIDTH = 21
ROW_GAP = 1.3
HEADING_POINTS = 10
NAME_POINTS = 8
SMALL_POINTS = 7
NOTE_POINTS = 6.5
MOST_NOTE_LINES = 20
MOST_DECIMALS = 6


@dataclass(frozen=True)
class LegendRows:
    """Makes rows `width` mm wide."""

    typesetter: Typesetter
    width: float

    def heading(self, words: str) -> Block:
        """Words in large bold type."""
        text = self.typesetter.text(words, self.width, HEADING_POINTS, bold=True)
        return Block(text.box.height + 2 * ROW_GAP, [text])

    def area(self, fill: Fill, name: str, figures: str) -> Block:
        """A sample of a class, with its name in bold and its figures under that."""
        room = self.width - INDENT
        upper = self.typesetter.text(name, room, NAME_POINTS, bold=True)
        lower = self.typesetter.text(figures, room, SMALL_POINTS)
        items: list[Item] = [
            _sample(fill, SAMPLE_HEIGHT),
            placed(upper, INDENT, 0),
            placed(lower, INDENT, upper.box.height),
        ]
        return Block(max(SAMPLE_HEIGHT, upper.box.height + lower.box.height) + ROW_GAP, items)

    def sign(self, symbol: Fill | Pen, meaning: str, figure: str = "") -> Block:
        """A small sample of an area or a line, what it means, and any figure at the right."""
        if isinstance(symbol, Pen):
            height = 3.0
            sample: Item = Stroke(Box(0, 0, SAMPLE_WIDTH, height), symbol)
        else:
            height = SMALL_SAMPLE_HEIGHT
            sample = _sample(symbol, height)
        texts = self._line(meaning, figure, INDENT, SMALL_POINTS)
        spare = max(height - texts.height, 0)
        return Block(texts.height + spare + ROW_GAP, [sample, *texts.at(0, spare / 2)])

    def dots(self, meaning: str) -> Block:
        """A small sample of scattered decay, and what it means."""
        row = self.sign(RULE, meaning)
        ink = Fill(BLACK, 1)
        dots = [Rectangle(Box(left, top, side, side), ink) for left, top, side in SAMPLE_DOTS]
        return replace(row, items=[*row.items, *dots])

    def total(self, label: str, figure: str, bold: bool = False) -> Block:
        """A label, and its figure at the right."""
        texts = self._line(label, figure, 0, NAME_POINTS, bold)
        return replace(texts, height=texts.height + ROW_GAP / 2)

    def note(self, words: str) -> Block:
        """A sentence in small type."""
        text = self.typesetter.text(words, self.width, NOTE_POINTS, most_lines=MOST_NOTE_LINES)
        return Block(text.box.height + ROW_GAP / 2, [text])

    def _line(
        self, label: str, figure: str, left: float, points: float, bold: bool = False
    ) -> Block:
        room = self.width - left - (FIGURE_WIDTH if figure else 0)
        texts = [placed(self.typesetter.text(label, room, points, bold), left, 0)]
        if figure:
            text = self.typesetter.text(figure, FIGURE_WIDTH, points, bold, Align.RIGHT)
            texts.append(placed(text, left + room, 0))
        return Block(max(text.box.height for text in texts), texts)


def placed(text: Text, left: float, top: float) -> Text:
    """The text, moved from (0, 0) to this place."""
    return replace(text, box=text.box.moved(left, top))


def format_quantity(value: float, decimals: int, unit: str) -> str:
    """With more decimals where these would show fewer than two digits, or a false zero.

    >>> [format_quantity(share, 2, "%") for share in (12.3456, 0.00123, 0)]
    ['12.35%', '0.0012%', '0.00%']
    """
    if value > 0:
        decimals = min(max(decimals, 1 - math.floor(math.log10(value))), MOST_DECIMALS)
    return format_number(value, decimals, unit if unit == "%" else NO_BREAK_SPACE + unit)


def format_area(area_m2: float) -> str:
    """Three decimals for small areas, and two for others: 400.000 could be read as thousands.

    >>> [format_area(area).split()[0] for area in (400, 0.07)]
    ['400.00', '0.070']
    """
    return format_quantity(area_m2, 3 if area_m2 < 1 else 2, "m²")


def _sample(fill: Fill, height: float) -> Rectangle:
    framed = fill if fill.outline else replace(fill, outline=RULE.outline)
    return Rectangle(Box(0, 0.2, SAMPLE_WIDTH, height - 0.2), framed)
