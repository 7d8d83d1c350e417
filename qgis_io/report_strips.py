"""A report's blocks cut into strips, between which a page may end. Lengths are dots."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from qgis.PyQt.QtCore import QRectF
from qgis.PyQt.QtGui import QColor, QPainter

from ..core.export.reports.blocks import (
    FIGURE_GAP_MM,
    PAGE_WIDTH_MM,
    Block,
    Cell,
    Facts,
    Figures,
    Heading,
    Headlines,
    Key,
    Keyed,
    Listing,
    Paragraph,
    Signature,
)
from .report_painting import MM, TextStyle, WrappedText, draw_picture, draw_rule

WIDTH = PAGE_WIDTH_MM * MM
PADDING = 1.5 * MM  # at each side of a cell
KEY_GAP = 1.8 * MM  # between a small picture and its text
KEY_COLUMNS = 3
FACT_LABEL_SHARE = 0.34  # of the page's width
# A word or a cell that is longer than this is broken, rather than let squeeze the other columns.
LONGEST_WORD = 34 * MM
LONGEST_CELL = 75 * MM
MOST_SHRINKING = 0.3  # more, and a map's hatches would no longer match those of its legend
SIGNING_ROOM = 18 * MM

GREY = "#555555"
BODY = TextStyle(3.4)
SMALL = TextStyle(2.9, colour=GREY)
CELL = TextStyle(3.1)
STRONG_CELL = TextStyle(3.1, bold=True)
HEADING = TextStyle(4.8, bold=True)
MINOR_HEADING = TextStyle(3.8, bold=True)
HEADLINE = TextStyle(5.0, bold=True)


@dataclass(frozen=True)
class Strip:
    """`draw` paints it from (0, 0) on. `gap` is the room above it, unless it opens a page.

    A strip that `holds_next` stands on the same page as the one after it. `header` is repeated
    above it if it opens a page. `give` is how much of its height it can do without.
    """

    height: float
    draw: Callable[[QPainter], None]
    gap: float = 0
    holds_next: bool = False
    header: Strip | None = None
    give: float = 0

    def shrunk(self, by: float) -> Strip:
        """So much lower, if it has any `give`, and narrower in proportion."""
        if not self.give:
            return self
        share = 1 - by / self.height

        def draw(painter: QPainter) -> None:
            painter.scale(share, share)
            self.draw(painter)

        return replace(self, height=self.height - by, draw=draw)


def strips_of(block: Block) -> list[Strip]:
    """The block, measured and ready to be drawn."""
    if isinstance(block, Heading):
        return [_heading(block)]
    if isinstance(block, Paragraph):
        return _spaced(text_strips(block.text, SMALL if block.note else BODY), 2)
    if isinstance(block, Headlines):
        return _spaced([_headlines(block)], 3)
    if isinstance(block, Listing):
        return _spaced(list(_listing(block)), 3)
    if isinstance(block, Facts):
        return _spaced(list(_facts(block)), 2)
    if isinstance(block, Figures):
        return _spaced([_figures(block)], 3)
    if isinstance(block, Key):
        return _spaced(list(_key(block)), 2)
    if isinstance(block, Signature):
        return [_signature(block)]
    strips = [strip for part in block.blocks for strip in strips_of(part)]
    return [replace(strip, holds_next=True) for strip in strips[:-1]] + strips[-1:]


def text_strips(text: str, style: TextStyle, width: float = WIDTH) -> list[Strip]:
    """A strip for each line. Neither the first nor the last line stands alone on a page."""
    wrapped = WrappedText(text, style, width)
    last = wrapped.line_count - 1
    return [
        Strip(
            style.line_height,
            partial(wrapped.draw_line, index),
            holds_next=index in (0, last - 1) and index < last,
        )
        for index in range(wrapped.line_count)
    ]


def _spaced(strips: list[Strip], gap_mm: float) -> list[Strip]:
    return [replace(strip, gap=gap_mm * MM) for strip in strips[:1]] + strips[1:]


def _key_width(cell: Cell) -> float:
    return cell.picture.width_mm * MM + KEY_GAP if isinstance(cell, Keyed) else 0


def _text_of(cell: Cell) -> str:
    return cell.text if isinstance(cell, Keyed) else cell


def _row(
    cells: Sequence[Cell],
    widths: Sequence[float],
    styles: Sequence[TextStyle],
    labels: int | None = None,
    padding: float = 0,
    rule: str = "",
) -> Strip:
    """Cells side by side. Those after the first `labels` keep to the right."""
    texts = []
    for column, (cell, width, style) in enumerate(zip(cells, widths, styles)):
        to_right = labels is not None and column >= labels
        room = width - _key_width(cell) - 2 * PADDING
        texts.append(WrappedText(_text_of(cell), style, room, to_right))
    height = max(text.height for text in texts) + 2 * padding
    lefts = np.cumsum([PADDING if rule else 0, *widths]).tolist()

    def draw(painter: QPainter) -> None:
        for cell, text, style, left in zip(cells, texts, styles, lefts):
            if isinstance(cell, Keyed):
                top = padding + (style.line_height - cell.picture.height_mm * MM) / 2
                draw_picture(painter, cell.picture, left, top)
            text.draw(painter, left + _key_width(cell), padding)
        if rule:
            draw_rule(painter, 0, height, WIDTH, rule)

    return Strip(height, draw)


def _heading(heading: Heading) -> Strip:
    row = _row([heading.text], [WIDTH], [MINOR_HEADING if heading.minor else HEADING])
    if heading.minor:
        return replace(row, gap=5 * MM, holds_next=True)

    def draw(painter: QPainter) -> None:
        row.draw(painter)
        draw_rule(painter, 0, row.height, WIDTH, GREY)

    return Strip(row.height + MM, draw, gap=7 * MM, holds_next=True)


def _headlines(block: Headlines) -> Strip:
    """Each box is as wide as its figure needs, and all shrink alike if the page is too narrow."""
    gap = 2 * MM
    room = WIDTH - gap * (len(block.pairs) - 1)
    needs = np.array([HEADLINE.width_of(figure) + 4 * PADDING for figure, _ in block.pairs])
    shrinking = min(1, room / needs.sum())
    widths = needs * shrinking + max(room - needs.sum(), 0) / len(needs)
    style = replace(HEADLINE, size_mm=HEADLINE.size_mm * shrinking)
    texts = [
        (WrappedText(figure, style, width), WrappedText(words, SMALL, width - 2 * PADDING))
        for (figure, words), width in zip(block.pairs, widths)
    ]
    height = style.line_height + max(words.height for _, words in texts) + 2 * PADDING

    def draw(painter: QPainter) -> None:
        left = 0.0
        for (figure, words), width in zip(texts, widths):
            painter.fillRect(QRectF(left, 0, width, height), QColor("#f5f1e8"))
            figure.draw(painter, left + PADDING, PADDING)
            words.draw(painter, left + PADDING, PADDING + style.line_height)
            left += width + gap

    return Strip(height, draw)


def _listing(table: Listing) -> Iterator[Strip]:
    widths = _column_widths(table)
    row = partial(_row, widths=widths, labels=table.labels, padding=0.8 * MM)
    plain = [CELL] * len(widths)
    strong = [STRONG_CELL] * len(widths)
    header = None
    if table.header:
        header = replace(row(table.header, styles=strong, rule=GREY), holds_next=True)
        yield header
    last = len(table.rows) - 1
    for index, cells in enumerate(table.rows):
        is_total = table.total and index == last
        is_above_total = table.total and index == last - 1
        rule = GREY if is_total or is_above_total else "#dddddd"
        strip = row(cells, styles=strong if is_total else plain, rule=rule)
        yield replace(strip, header=header, holds_next=index in (0, last - 1) and index < last)


def _column_widths(table: Listing) -> list[float]:
    """As a browser shares a page out: first what each column needs, then what it would like."""
    needs = []
    wishes = []
    for column, cells in enumerate(zip(*table.rows)):
        title = table.header[column] if table.header else ""
        texts = {_text_of(cell) for cell in cells}
        words = set(title.split())
        words |= (
            {word for text in texts for word in text.split()} if column < table.labels else texts
        )
        around = max(map(_key_width, cells)) + 2 * PADDING + 1
        longest_word = max(map(STRONG_CELL.width_of, words), default=0)
        longest_text = max(map(STRONG_CELL.width_of, [title, *texts]))
        needs.append(around + min(longest_word, LONGEST_WORD))
        wishes.append(around + min(longest_text, LONGEST_CELL))
    widths = np.array(needs)
    wanted = np.array(wishes) - widths
    spare = max(WIDTH - widths.sum(), 0)
    widths += wanted * min(1, spare / max(wanted.sum(), 1))
    return (widths * WIDTH / widths.sum()).tolist()


def _facts(block: Facts) -> Iterator[Strip]:
    style = replace(SMALL, colour=BODY.colour) if block.note else BODY
    widths = [FACT_LABEL_SHARE * WIDTH, (1 - FACT_LABEL_SHARE) * WIDTH]
    for pair in block.pairs:
        yield _row(pair, widths, [replace(style, colour=GREY), style], padding=0.2 * MM)


def _figures(block: Figures) -> Strip:
    pictures = [figure.picture for figure in block.figures]
    captions = [
        WrappedText(figure.caption, SMALL, figure.picture.width_mm * MM) for figure in block.figures
    ]
    caption_tops = [(picture.height_mm + 0.8) * MM for picture in pictures]
    height = max(top + caption.height for top, caption in zip(caption_tops, captions))

    def draw(painter: QPainter) -> None:
        left = 0.0
        for picture, caption, top in zip(pictures, captions, caption_tops):
            draw_picture(painter, picture, left, 0)
            caption.draw(painter, left, top)
            left += (picture.width_mm + FIGURE_GAP_MM) * MM

    return Strip(height, draw, give=MOST_SHRINKING * height if block.may_shrink else 0)


def _key(key: Key) -> Iterator[Strip]:
    widths = [WIDTH / KEY_COLUMNS] * KEY_COLUMNS
    for first in range(0, len(key.entries), KEY_COLUMNS):
        entries = key.entries[first : first + KEY_COLUMNS]
        yield _row(entries, widths, [CELL] * KEY_COLUMNS, padding=0.6 * MM)


def _signature(block: Signature) -> Strip:
    gap = 8 * MM
    pitch = (WIDTH + gap) / len(block.captions)
    captions = [WrappedText(caption, SMALL, pitch - gap) for caption in block.captions]

    def draw(painter: QPainter) -> None:
        for column, caption in enumerate(captions):
            draw_rule(painter, column * pitch, SIGNING_ROOM, pitch - gap, BODY.colour)
            caption.draw(painter, column * pitch, SIGNING_ROOM + MM)

    return Strip(SIGNING_ROOM + MM + max(caption.height for caption in captions), draw)
