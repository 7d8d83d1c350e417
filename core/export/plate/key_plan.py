"""The key plan of a plate on several sheets: the whole wall in small, with its sheets numbered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.messages import tr
from ...regions.wkb import geojson_to_wkb, line_wkb
from ..sheet import Bounds, Box
from .items import Block, Drawing, Fill, Layer, MapFrame, Pen, Rectangle
from .legend_rows import LegendRows
from .symbols import BLACK, FRAME, RULE

KEY_PLAN_HEIGHT = 32  # at most, with its words
BORDER = 0.5  # around the wall, so that no outline is cut
GAP_BELOW = 2
WALL = Fill("#d0d0d0", 1)
OWN_SHEET = Fill(BLACK, 0.25, FRAME.outline)
JOIN = Pen(BLACK, 0.18, (7, 2), casing_mm=0.1)


@dataclass(frozen=True)
class KeyPlan:
    """The bounds of the `wall` and of each sheet's part, and the wall's outline as WKB."""

    wall: Bounds
    parts: Sequence[Bounds]
    surface: Sequence[bytes]

    def block(self, part: Bounds, rows: LegendRows) -> Block:
        """For the side column of the sheet that has this part, which is shaded."""
        words = Block.stacked(
            [rows.sign(JOIN, tr("join between sheets")), rows.note(tr("Key plan"))]
        )
        width, height = self.wall.size
        most_height = KEY_PLAN_HEIGHT - words.height - GAP_BELOW
        zoom = min((rows.width - 2 * BORDER) / width, (most_height - 2 * BORDER) / height)
        box = Box(0, words.height, width * zoom + 2 * BORDER, height * zoom + 2 * BORDER)
        bounds = self.wall.grown(BORDER / zoom, BORDER / zoom)
        part_width, part_height = part.size
        own = Box(
            left=(part.left - bounds.left) * zoom,
            top=box.top + (bounds.top - part.top) * zoom,
            width=part_width * zoom,
            height=part_height * zoom,
        )
        items = [*words.items, MapFrame(box, bounds, self._drawing), Rectangle(own, OWN_SHEET)]
        return Block(box.top + box.height + GAP_BELOW, items)

    def joins(self) -> Layer:
        """The lines along which neighbouring sheets meet, to lie over the drawings."""
        wall = self.wall
        xs = sorted({part.left for part in self.parts} - {wall.left})
        ys = sorted({part.top for part in self.parts} - {wall.top})
        lines = [[(x, wall.bottom), (x, wall.top)] for x in xs]
        lines += [[(wall.left, y), (wall.right, y)] for y in ys]
        return Layer(tr("join between sheets"), [line_wkb(np.array(ends)) for ends in lines], JOIN)

    @cached_property
    def _drawing(self) -> Drawing:
        outlines = [geojson_to_wkb(part.as_geojson()) for part in self.parts]
        numbers = [str(number) for number in range(1, len(self.parts) + 1)]
        wall = Layer(tr("Key plan"), self.surface, WALL)
        return Drawing([wall, Layer(tr("Sheet"), outlines, RULE, numbers)])
