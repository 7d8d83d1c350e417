"""How much of each class was found, and how much the user drew."""

from __future__ import annotations

from collections.abc import Mapping

from ..base.job import Job
from ..base.messages import tr
from ..base.tables import Table, times_if_known
from ..maps.totals import Totals

ORIGIN_COLUMNS = {"auto_m2": float, "drawn_m2": float, "auto_px": int, "drawn_px": int}


def with_origins(statistics: Table, totals: Totals, drawn_pixels: Mapping[int, int]) -> Table:
    """The statistics of the `totals`, with the `ORIGIN_COLUMNS`. Pixels are by class code."""
    pixel_m2 = totals.grid.pixel_m2
    rows = []
    for entry in totals.classes:
        drawn = drawn_pixels.get(entry.code, 0)
        found = int(totals.pixels[entry.code]) - drawn
        areas_m2 = (times_if_known(found, pixel_m2), times_if_known(drawn, pixel_m2))
        rows.append((*areas_m2, found, drawn))
    return statistics.extended(ORIGIN_COLUMNS, rows)


def log_origins(totals: Totals, drawn_pixels: Mapping[int, int], job: Job) -> None:
    """Tell the user of each class of which any was drawn."""
    for entry in totals.classes:
        drawn = drawn_pixels.get(entry.code)
        if drawn:
            job.info(
                tr(
                    "{name}: {share:.1%} of it was drawn, the rest is automatic.",
                    name=entry.label,
                    share=drawn / int(totals.pixels[entry.code]),
                )
            )
