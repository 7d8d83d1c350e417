"""The report on how well a map agrees with an independent reference."""

from __future__ import annotations

from pathlib import Path

from ...base.languages import UNKNOWN, localize_number
from ...base.messages import tr
from ...legend.vocabulary import translate_name
from ...maps.classmap import ClassMap
from ...measure.confusion import Confusion
from ...settings.record import Record
from .page import Html, facts, format_number, note, table, tag, write_page
from .scores import score_section

AREA_DECIMALS = 4  # to the square centimetre


def write_assessment_report(
    path: Path, class_map: ClassMap, confusion: Confusion, record: Record
) -> None:
    """Write the page for a confusion matrix that counts the map's pixels."""
    parts = [
        *score_section(confusion),
        tag("h2", tr("Mapped against true area")),
        _area_table(confusion, class_map.grid.pixel_m2),
        note(tr("Only the surface that both the map and the reference cover is counted.")),
        tag("h2", tr("Method and settings")),
        facts(record.facts().items()),
    ]
    write_page(path, tr("Accuracy against a reference"), class_map.name, parts)


def _area_table(confusion: Confusion, pixel_m2: float | None) -> Html:
    def area(pixels: int) -> str:
        if pixel_m2 is None:
            return format_number(pixels)
        return format_number(pixels * pixel_m2, AREA_DECIMALS)

    rows = []
    for name, true, mapped in zip(confusion.names, confusion.true, confusion.mapped):
        difference = localize_number(f"{mapped / true - 1:+.1%}") if true else UNKNOWN
        rows.append((translate_name(name), area(true), area(mapped), difference))
    unit = tr("pixels") if pixel_m2 is None else "m²"
    header = (
        tr("Class"),
        tr("True ({unit})", unit=unit),
        tr("Mapped ({unit})", unit=unit),
        tr("Difference"),
    )
    return table(header, rows)
