"""What a drawing shows around the decay: zones with their names, lines, and a key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...legend.legend import Legend
from ...regions.shapes import Shape
from ...regions.wkb import closed_ring
from .content import Label, Layer, Polyline

# These names are part of the format, and so not translated.
CRACK_LINES = Layer("crack lines", Legend.named(["crack"]).decay[0].colour, weight=35)
REPOINTING = Layer("repointing", "#0070c0", weight=50, dashed=True)
BOUNDARY = Layer("survey boundary", weight=50)
ZONES = Layer("stones", "#8c8c8c", weight=18)
ZONE_NAMES = Layer("labels")
KEY = Layer("legend")
PHOTO = Layer("photo")

# On paper.
LABEL_MM = 2.5
TITLE_MM = 4
KEY_GAP_MM = 12
KEY_ROW_MM = 11
KEY_WIDTH_MM = 110
SWATCH_MM = (16, 8)
LETTER_WIDTH = 0.9  # of its height, in the standard font
LABEL_SHARE = 0.8  # of a zone's width or height, at most


class KeyRow(NamedTuple):
    """What a layer stands for. One without a hatch gets a line as its sample."""

    layer: Layer
    text: str


def zone_outlines(zones: Sequence[Shape]) -> list[Polyline]:
    """Every ring of the zones, as it was drawn."""
    rings = [ring for zone in zones for part in zone.parts for ring in part]
    return [Polyline(ZONES, closed_ring(ring)[:-1], closed=True) for ring in rings if len(ring) > 2]


def zone_labels(zones: Sequence[Shape], paper_mm: float) -> list[Label]:
    """Each name inside its zone, and smaller than usual where it would not fit."""
    labels = []
    for zone in zones:
        name = zone.name.strip()
        if not name or not zone.parts:
            continue
        rings = max(zone.parts, key=lambda part: np.ptp(part[0], axis=0).prod())
        left, right, y = _widest_span(rings)
        room = min((right - left) / (LETTER_WIDTH * len(name)), np.ptp(rings[0][:, 1]))
        height = min(LABEL_MM * paper_mm, LABEL_SHARE * room)
        if height > 0:
            labels.append(Label(ZONE_NAMES, name, (left + right) / 2, y, height))
    return labels


def _widest_span(rings: Sequence[np.ndarray]) -> tuple[float, float, float]:
    """Left, right and y of the longest stretch inside a polygon, at half of its height."""
    y = (rings[0][:, 1].min() + rings[0][:, 1].max()) / 2
    starts = np.concatenate(rings)
    ends = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings])
    crosses = (starts[:, 1] > y) != (ends[:, 1] > y)
    if not crosses.any():
        return 0, 0, y
    start_x, start_y = starts[crosses].T
    end_x, end_y = ends[crosses].T
    spans = np.sort(start_x + (y - start_y) * (end_x - start_x) / (end_y - start_y)).reshape(-1, 2)
    left, right = spans[np.diff(spans).argmax()]
    return left, right, y


class Key(NamedTuple):
    """A title, lines of facts and a row for each layer, to the right of a drawing.

    `extent` is that of the drawing with its key.
    """

    lines: list[Polyline]
    labels: list[Label]
    extent: tuple[float, float, float, float]

    @classmethod
    def beside(
        cls,
        extent: Sequence[float],
        headings: Sequence[str],
        rows: Sequence[KeyRow],
        paper_mm: float,
    ) -> Key:
        """The first of the `headings` is the title. All of it lies on the layer `KEY`."""
        left, bottom, right, top = extent
        x = right + KEY_GAP_MM * paper_mm
        y = top
        labels = []
        for index, heading in enumerate(headings):
            height = (LABEL_MM if index else TITLE_MM) * paper_mm
            labels.append(Label(KEY, heading, x, y - height, height, centred=False))
            y -= 2 * height
        width, height = np.array(SWATCH_MM) * paper_mm
        box = np.array([(0, -0.5), (1, -0.5), (1, 0.5), (0, 0.5)]) * (width, height)
        stroke = np.array([(0, 0), (width, 0)])
        lines = []
        for row in rows:
            y -= KEY_ROW_MM * paper_mm
            is_area = row.layer.hatch is not None
            lines.append(Polyline(KEY, (box if is_area else stroke) + (x, y), is_area, row.layer))
            text_x = x + width + LABEL_MM * paper_mm
            labels.append(Label(KEY, row.text, text_x, y, LABEL_MM * paper_mm, centred=False))
        return cls(lines, labels, (left, min(bottom, y - height), x + KEY_WIDTH_MM * paper_mm, top))
