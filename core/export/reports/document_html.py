"""A `Document` as one web page that needs no other file."""

from __future__ import annotations

import base64
import itertools
from pathlib import Path

from ...base.errors import UnreadableFile
from ...base.languages import in_language
from ...base.messages import tr
from . import page
from .blocks import (
    FIGURE_GAP_MM,
    PAGE_WIDTH_MM,
    Block,
    Cell,
    Document,
    Facts,
    Figure,
    Figures,
    Heading,
    Headlines,
    Key,
    Listing,
    Paragraph,
    Signature,
)
from .page import Html, tag
from .svg import picture_as_svg

SIGNATURE_BYTES = 3
MEDIA_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg"}  # by how a file starts
EM_MM = 3.4  # the size of the text in print, to which small pictures keep their proportion


def write_html(document: Document, path: Path) -> None:
    """Write the page."""
    markup = _Markup()
    with in_language(document.language):
        parts = [markup.block(block) for block in document.blocks]
        text = page.page_text(document.title, document.subtitle, parts, _logo(document.logo))
    page.save_page(path, text)


def logo_media_type(path: Path) -> str:
    """That of a PNG or JPEG file, whatever its name ends in. Raises for any other."""
    with path.open("rb") as file:
        start = file.read(SIGNATURE_BYTES)
    if start not in MEDIA_TYPES:
        raise UnreadableFile(
            tr("The logo “{name}” cannot be read: use a PNG or JPEG file.", name=path.name)
        )
    return MEDIA_TYPES[start]


def _logo(path: Path | None) -> Html:
    if path is None:
        return Html()
    encoded = base64.b64encode(path.read_bytes()).decode()
    return tag("img", src=f"data:{logo_media_type(path)};base64,{encoded}", alt="", class_="logo")


class _Markup:
    """Turns the blocks of one page into HTML."""

    def __init__(self) -> None:
        self._ids = itertools.count()

    def block(self, block: Block) -> Html:
        if isinstance(block, Heading):
            return tag("h3" if block.minor else "h2", self._cell(block.text))
        if isinstance(block, Paragraph):
            return page.note(block.text) if block.note else tag("p", block.text)
        if isinstance(block, Headlines):
            return page.headlines(block.pairs)
        if isinstance(block, Listing):
            rows = [[self._cell(cell) for cell in row] for row in block.rows]
            table = page.table(block.header, rows, block.labels, block.total)
            return tag("div", table, class_="listing")
        if isinstance(block, Facts):
            return tag(
                "div", page.facts(block.pairs), class_="facts note" if block.note else "facts"
            )
        if isinstance(block, Figures):
            gap = f"gap:{_share_of_page(FIGURE_GAP_MM)}"
            return tag("div", *map(self._figure, block.figures), class_="figures", style=gap)
        if isinstance(block, Key):
            return tag("div", *map(self._cell, block.entries), class_="legend")
        if isinstance(block, Signature):
            lines = [tag("div", caption) for caption in block.captions]
            return tag("div", *lines, class_="signature")
        return tag("section", *map(self.block, block.blocks))

    def _cell(self, cell: Cell) -> str:
        if isinstance(cell, str):
            return cell
        width = f"width:{cell.picture.width_mm / EM_MM:.2f}em"
        sample = picture_as_svg(cell.picture, self._ids, style=width)
        return tag("span", sample, tag("span", cell.text), class_="keyed")

    def _figure(self, figure: Figure) -> Html:
        drawing = picture_as_svg(figure.picture, self._ids, aria_label=figure.caption)
        width = f"width:{_share_of_page(figure.picture.width_mm)}"
        return tag("figure", drawing, tag("figcaption", figure.caption), style=width)


def _share_of_page(length_mm: float) -> str:
    return f"{length_mm / PAGE_WIDTH_MM:.2%}"
