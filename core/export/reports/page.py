"""One self-contained, printable HTML page. Text is always escaped; only `Html` passes as markup."""

from __future__ import annotations

import base64
import html
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import numpy as np

from ...base.languages import conventions, format_date
from ...base.languages import format_number as format_number
from ...base.messages import tr
from ...base.staging import writing_to
from ...raster.jpeg import jpeg_bytes

VOID_ELEMENTS = ("img", "meta")  # these have no end tag


class Html(str):
    """Markup that is already safe."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    """An element. In an attribute's name, `_` stands for `-`, and is dropped at the end.

    >>> tag("p", "1 < 2", tag("b", "!"), class_="note", data_row=3)
    '<p class="note" data-row="3">1 &lt; 2<b>!</b></p>'
    """
    written = "".join(_attribute(key, value) for key, value in attributes.items())
    if name in VOID_ELEMENTS:
        return Html(f"<{name}{written}>")
    content = "".join(map(_as_markup, children))
    return Html(f"<{name}{written}>{content}</{name}>")


def table(
    header: Sequence[object], rows: Iterable[Sequence[object]], labels: int = 1, total: bool = False
) -> Html:
    """A table whose first `labels` columns are text, and the rest figures.

    The header may be empty. With `total`, the last row is set off.
    """
    head = tag("thead", _table_row("th", header, labels)) if header else ""
    body = tag("tbody", *(_table_row("td", cells, labels) for cells in rows))
    return tag("table", head, body, class_="summed" if total else "plain")


def facts(pairs: Iterable[tuple[str, object]]) -> Html:
    """A table of labels and values."""
    return table((), pairs, labels=2)


def headlines(pairs: Iterable[tuple[str, str]]) -> Html:
    """A row of boxes, one for each pair of a large figure and the words under it."""
    boxes = [tag("div", tag("strong", figure), words) for figure, words in pairs]
    return tag("div", *boxes, class_="headlines")


def note(text: str) -> Html:
    """A paragraph in small print."""
    return tag("p", text, class_="note")


def captioned(content: Html, caption: object) -> Html:
    """A picture or chart with words under it."""
    return tag("figure", content, tag("figcaption", caption))


def side_by_side(*parts: Html) -> Html:
    """The parts in columns of equal width."""
    return tag("div", *parts, class_="row")


def swatch(colour: str, text: str) -> Html:
    """A text behind a sample of a CSS colour."""
    return tag("span", tag("span", class_="swatch", style=f"background:{colour}"), text)


def data_url(rgb: np.ndarray) -> str:
    """RGB x rows x columns of uint8 as a JPEG inside a URL."""
    encoded = base64.b64encode(jpeg_bytes(rgb)).decode()
    return f"data:image/jpeg;base64,{encoded}"


def picture(rgb: np.ndarray, description: str) -> Html:
    """RGB x rows x columns of uint8 as an image that is held in the page."""
    return tag("img", src=data_url(rgb), alt=description)


def write_page(path: Path, title: str, subtitle: str, parts: Iterable[Html]) -> None:
    """Write a page with these parts under its title."""
    save_page(path, page_text(title, subtitle, parts))


def save_page(path: Path, text: str) -> None:
    """Write what `page_text` gave."""
    with writing_to(path):
        path.write_text(text, encoding="utf-8")


def made_today() -> str:
    """What stands at the foot of a report."""
    return tr("Made with Decay Map on {date}.", date=format_date(date.today()))


def page_text(title: str, subtitle: str, parts: Iterable[Html], logo: str = "") -> str:
    """A whole page, with these parts under its title, and today's date at its foot."""
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name_="viewport", content="width=device-width"),
        tag("title", title),
        tag("style", Html(style)),
    )
    body = tag(
        "body",
        logo,
        tag("h1", title),
        tag("p", subtitle, class_="subtitle"),
        *parts,
        tag("footer", made_today()),
    )
    return "<!DOCTYPE html>\n" + tag("html", head, body, lang=conventions().code)


def _attribute(key: str, value: object) -> str:
    name = key.rstrip("_").replace("_", "-")
    return f' {name}="{html.escape(str(value))}"'


def _as_markup(child: object) -> str:
    return child if isinstance(child, Html) else html.escape(str(child))


def _table_row(cell_tag: str, cells: Sequence[object], labels: int) -> Html:
    written = [
        tag(cell_tag, cell, class_="label" if column < labels else "figure")
        for column, cell in enumerate(cells)
    ]
    return tag("tr", *written)
