"""The condition report's section on zones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ...base.languages import format_number
from ...base.messages import tr, translatable
from ...measure.quantities import Quantities
from ...measure.zones import zone_label
from .areas import Units, format_visibly
from .blocks import Block, Cell, Heading, Listing, Paragraph
from .findings import Findings

MOST_LISTED = 300  # some eight pages; the table of quantities has all
MOST_CLASSES_NAMED = 2  # in a zone's row, which keeps its width however many the wall has

COLUMN_TITLES = {  # by the names of `Quantities.sums`
    "index_lin": translatable("Linear index"),
    "index_prog": translatable("Progressive index"),
    "crack_m": translatable("Cracks (m)"),
    "cost": translatable("Cost"),
}


def zone_section(elevations: Sequence[Findings], units: Units) -> Iterator[Block]:
    """For each elevation that has any, a table of the zones that show decay, the worst first."""
    divided = [
        (each, each.by_zone)
        for each in elevations
        if each.by_zone and (len(each.by_zone.zones) > 1 or "category" in each.by_zone.figures)
    ]
    if not divided:
        return
    yield Heading(tr("Zones, worst first"))
    for findings, by_zone in divided:
        if len(elevations) > 1:
            yield Heading(findings.name, minor=True)
        yield from _zones_of_wall(findings, by_zone, units)
    if any("category" in by_zone.figures for _, by_zone in divided):
        text = tr(
            "The damage indices, after Fitzner and Heinrichs, run from 0 (sound) to 5 (all very "
            "severely damaged). The progressive one gives more weight to severe decay, and sets "
            "the order."
        )
    else:
        text = tr("The order is that of the share of each zone that is decayed.")
    yield Paragraph(text, note=True)


def _zones_of_wall(findings: Findings, by_zone: Quantities, units: Units) -> Iterator[Block]:
    sums = by_zone.sums()
    columns = [name for name in COLUMN_TITLES if name in sums and not np.isnan(sums[name]).all()]
    worst = _worst_first(by_zone)
    listed = worst[:MOST_LISTED]
    rows = list(_rows(findings, by_zone, listed, columns, units))
    whole = findings.wall if len(by_zone.zones) > 1 else None
    if whole:
        rows += _rows(findings, whole, [0], columns, units)
    header = [
        tr("Zone"),
        tr("Main decay"),
        tr("Decayed ({unit})", unit="%"),
        tr("Surveyed ({unit})", unit=units.of_area),
        *(tr(COLUMN_TITLES[name]) for name in columns),
    ]
    if rows:
        yield Listing(header, rows, labels=2, total=whole is not None)
    if len(by_zone.zones) == 1:
        return

    sentences = [
        tr("Zones with decay: {count} of {all}.", count=len(worst), all=len(by_zone.zones))
    ]
    if len(worst) > len(listed):
        sentences.append(tr("The worst {count} are listed.", count=len(listed)))
    if by_zone.wall_cost is not None:
        total = format_number(by_zone.wall_cost, 2)
        sentences.append(
            tr("Some zones overlap. With each spot once, the wall costs {total}.", total=total)
        )
    yield Paragraph(" ".join(sentences), note=True)


def _decayed_percent(quantities: Quantities) -> np.ndarray:
    is_decay = np.array([entry.decay for entry in quantities.classes])
    return np.nan_to_num(quantities.percent_once) @ is_decay


def _worst_first(quantities: Quantities) -> list[int]:
    """The zones with any decay, crack or cost: by damage index, share decayed and crack length."""
    sums = quantities.sums()
    figures = [
        sums.get("cost"),
        sums["crack_m"],
        _decayed_percent(quantities),
        sums.get("index_prog"),
    ]
    last_decides = np.nan_to_num([values for values in figures if values is not None])
    order = np.lexsort(-last_decides)
    return order[np.isin(order, last_decides.nonzero()[1])].tolist()


def _rows(
    findings: Findings,
    quantities: Quantities,
    zones: Sequence[int],
    columns: Sequence[str],
    units: Units,
) -> Iterator[list[Cell]]:
    sums = quantities.sums()
    for zone in zones:
        yield [
            zone_label(quantities.zones[zone]),
            _main_decay(quantities, zone),
            format_visibly(sums["percent"][zone], 1),
            units.area(findings.area(quantities.pixels_once[zone].sum())),
            *(format_number(sums[name][zone], 2) for name in columns),
        ]


def _main_decay(quantities: Quantities, zone: int) -> str:
    pixels = quantities.figures["pixels"][zone]
    largest_first = np.argsort(-pixels, kind="stable")
    present = [quantities.classes[index] for index in largest_first if pixels[index] > 0]
    labels = [entry.label for entry in present if entry.decay]
    return ", ".join(labels[:MOST_CLASSES_NAMED])
