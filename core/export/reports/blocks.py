"""A report as plain data: blocks, one under the other. Every text in them is shown as it is.

`document_html` writes a `Document` as a web page, and `qgis_io/report_pdf.py` as a PDF.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Union

from ...base.languages import Language
from .pictures import Picture

PAGE_WIDTH_MM = 174  # A4, less its margins
FIGURE_GAP_MM = 3  # between pictures that stand in a row


@dataclass(frozen=True)
class Keyed:
    """A text behind a small picture, such as a class's name behind a sample of its look."""

    picture: Picture
    text: str


Cell = Union[str, Keyed]


@dataclass(frozen=True)
class Heading:
    """The heading of a section or, if `minor`, of a part of one."""

    text: Cell
    minor: bool = False


@dataclass(frozen=True)
class Paragraph:
    """Running text, in small print if it is a `note`."""

    text: str
    note: bool = False


@dataclass(frozen=True)
class Headlines:
    """A row of boxes, one for each pair of a large figure and the words under it."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Listing:
    """A table whose first `labels` columns are text, and the rest figures.

    The header may be empty. With `total`, the last row is set off.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1
    total: bool = False


@dataclass(frozen=True)
class Facts:
    """Labels and their values, in small print if they are a `note`."""

    pairs: Sequence[tuple[str, str]]
    note: bool = False


@dataclass(frozen=True)
class Figure:
    """A picture with words under it."""

    picture: Picture
    caption: str = ""


@dataclass(frozen=True)
class Figures:
    """Figures in a row, each at its own size. They `may_shrink` a little to fill up a page."""

    figures: Sequence[Figure]
    may_shrink: bool = False


@dataclass(frozen=True)
class Key:
    """The legend of a map."""

    entries: Sequence[Keyed]


@dataclass(frozen=True)
class Signature:
    """Lines to write on, side by side, with a caption under each."""

    captions: Sequence[str]


@dataclass(frozen=True)
class Together:
    """Blocks that stand on one page, if a page can hold them."""

    blocks: Sequence[Block]


Block = Union[Heading, Paragraph, Headlines, Listing, Facts, Figures, Key, Signature, Together]


@dataclass(frozen=True)
class Document:
    """The blocks are worded already. `language` is for what is added in print, as page numbers."""

    title: str
    subtitle: str
    blocks: Sequence[Block]
    language: Language = Language.INTERFACE
    logo: Path | None = None
