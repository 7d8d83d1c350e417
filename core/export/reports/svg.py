"""A `Picture` as SVG inside a web page. Its units are whole steps, which are short to write."""

from __future__ import annotations

from collections.abc import Iterator

from ..plate.items import Pen
from .page import Html, data_url, tag
from .pictures import (
    HALO_MM,
    STEPS_PER_MM,
    Label,
    Paths,
    Photo,
    Picture,
    Region,
    Stroke,
)


def picture_as_svg(picture: Picture, ids: Iterator[int], **attributes: object) -> Html:
    """The element. `ids` gives numbers that no other picture of the page has used."""
    parts = []
    for mark in picture.marks:
        if isinstance(mark, Photo):
            parts.append(_cut(_photo(mark), mark.frame, next(ids)))
        elif isinstance(mark, Region):
            parts.append(_region(mark, next(ids)))
        elif isinstance(mark, Stroke) and mark.within:
            parts.append(_cut(_stroke(mark), mark.within, next(ids)))
        elif isinstance(mark, Stroke):
            parts.append(_stroke(mark))
        else:
            parts.append(_label(mark))
    view_box = f"0 0 {_steps(picture.width_mm)} {_steps(picture.height_mm)}"
    return tag("svg", *parts, viewBox=view_box, role="img", **attributes)


def _steps(length_mm: float) -> int:
    return round(length_mm * STEPS_PER_MM)


def _path_data(paths: Paths) -> str:
    """For each path a move, and then the way from each point to the next."""
    written = []
    for points in paths.in_steps():
        ways = [f"{x - x0} {y - y0}" for (x0, y0), (x, y) in zip(points, points[1:])]
        written.append(f"M{points[0][0]} {points[0][1]}l{' '.join(ways)}")
    return "".join(written)


def _cut(content: Html, rings: Paths, number: int) -> Html:
    clip = tag("clipPath", tag("path", d=_path_data(rings)), id=f"clip{number}")
    return tag("g", clip, content, clip_path=f"url(#clip{number})")


def _photo(photo: Photo) -> Html:
    _, rows, columns = photo.rgb.shape
    a, b, c, d, e, f = (value * STEPS_PER_MM for value in photo.transform[:6])
    placement = f"matrix({a} {d} {b} {e} {c} {f})"
    return tag("image", href=data_url(photo.rgb), width=columns, height=rows, transform=placement)


def _region(region: Region, number: int) -> Html:
    rings = _path_data(region.rings)
    fill = region.fill
    look = {"fill": fill.colour, "fill_opacity": fill.opacity, "fill_rule": "evenodd"}
    if fill.outline:
        look.update(_pen_attributes(fill.outline))
    hatching = region.hatching()
    if hatching is None:
        return tag("path", d=rings, **look)
    shape = tag("path", id=f"shape{number}", d=rings, clip_rule="evenodd")
    return tag(
        "g",
        tag("clipPath", shape, id=f"clip{number}"),
        tag("use", href=f"#shape{number}", **look),
        tag("g", _stroke(hatching), clip_path=f"url(#clip{number})"),
    )


def _stroke(stroke: Stroke) -> Html:
    lines = _path_data(stroke.lines)
    paths = [tag("path", d=lines, **_pen_attributes(pen)) for pen in stroke.pens()]
    return tag("g", *paths, fill="none")


def _pen_attributes(pen: Pen) -> dict[str, object]:
    return {
        "stroke": pen.colour,
        "stroke_width": _steps(pen.width_mm),
        "stroke_linejoin": "round",
        "stroke_dasharray": " ".join(str(_steps(length)) for length in pen.dashes_mm) or "none",
    }


def _label(label: Label) -> Html:
    return tag(
        "text",
        label.text,
        x=_steps(label.x),
        y=_steps(label.y),
        font_size=_steps(label.size_mm),
        text_anchor="middle" if label.centred else "start",
        stroke="#ffffff",
        stroke_width=_steps(2 * HALO_MM),
        stroke_linejoin="round",
        paint_order="stroke",
    )
