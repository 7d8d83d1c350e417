"""The condition report's first section: how much decay there is, and of which kinds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...base.errors import format_list
from ...base.languages import UNKNOWN, format_number
from ...base.messages import tr
from ...legend.legend import UNCLASSIFIED
from .areas import Units, format_visibly
from .blocks import Block, Cell, Heading, Headlines, Listing, Paragraph
from .cost import Cost
from .findings import Findings, Kind
from .maps import class_key, share_bar


def summary_section(
    elevations: Sequence[Findings], kinds: Sequence[Kind], cost: Cost, units: Units
) -> Iterator[Block]:
    """The main figures, what a reader must know of them, and a table of the classes."""
    yield Heading(tr("Summary"))
    yield Headlines(list(_headlines(elevations, cost, units)))
    yield from (Paragraph(text) for text in _reservations(elevations, kinds))
    if len(elevations) > 1:
        yield _elevation_table(elevations, units)
    yield _class_table(kinds, units)
    if any(each.totals.overlap for each in elevations):
        text = tr(
            "Kinds of decay overlap. Each has its full area here, "
            "and the decayed surface counts a spot once."
        )
        yield Paragraph(text, note=True)


def _decayed(elevations: Sequence[Findings]) -> float | None:
    """None if any wall has no sound class, as all of it would then count."""
    if any(each.totals.percent_decayed is None for each in elevations):
        return None
    return sum(each.area(each.totals.decayed) for each in elevations)


def _crack_length(elevations: Sequence[Findings]) -> float | None:
    """None if no cracks were looked for."""
    searched = [each for each in elevations if each.crack]
    return sum(each.length(each.survey.cracks or ()) for each in searched) if searched else None


def _headlines(
    elevations: Sequence[Findings], cost: Cost, units: Units
) -> Iterator[tuple[str, str]]:
    yield units.area_with_unit(units.surveyed), tr("surveyed")
    decayed = _decayed(elevations)
    if decayed is not None:
        yield units.area_with_unit(decayed), tr("decayed")
        yield format_visibly(100 * decayed / units.surveyed, 1, "%"), tr("of the surface")
    crack_length = _crack_length(elevations)
    if crack_length is not None:
        yield units.length_with_unit(crack_length), tr("of cracks")
    joints = sum(each.length(each.survey.repointing) for each in elevations)
    if joints:
        yield units.length_with_unit(joints), tr("of joints to repoint")
    if cost.total is not None:
        yield cost.with_currency(cost.total), tr("estimated cost")


def _reservations(elevations: Sequence[Findings], kinds: Sequence[Kind]) -> Iterator[str]:
    """Whatever would make the figures mislead a reader who stops at the first page."""
    for findings in elevations:
        legend = findings.survey.legend
        if legend.rest:
            yield tr(
                "On “{elevation}”, only this was looked for: {names}. "
                "The rest is not known to be sound.",
                elevation=findings.name,
                names=format_list(entry.label for entry in legend.decay),
            )
    if any(kind.entry.code == UNCLASSIFIED for kind in kinds):
        yield tr("What is unclassified is not counted as decay, but is not known to be sound.")
    if any(each.survey.grid.unit_m is None for each in elevations):
        yield tr("The scale is unknown, so areas and lengths are in pixels.")
    if len(elevations) > 1:
        checked = sum(each.check.decayed is not None for each in elevations)
        yield tr(
            "Elevations with a finished spot check: {count} of {all}.",
            count=checked,
            all=len(elevations),
        )
    elif elevations[0].check.decayed:
        yield tr(
            "A spot check puts the decay at {estimate}, with the 95% interval in brackets.",
            estimate=elevations[0].check.decayed.text,
        )
    else:
        yield elevations[0].check.sentence
    for findings in elevations:
        warning = findings.check.warning
        if warning:
            yield f"{findings.name} — {warning}" if len(elevations) > 1 else warning


def _elevation_table(elevations: Sequence[Findings], units: Units) -> Listing:
    def row(name: str, walls: Sequence[Findings]) -> list[Cell]:
        surveyed = Units.of(walls).surveyed
        decayed = _decayed(walls)
        crack_length = _crack_length(walls)
        return [
            name,
            units.area(surveyed),
            UNKNOWN if decayed is None else units.area(decayed),
            UNKNOWN if decayed is None else format_visibly(100 * decayed / surveyed, 1),
            UNKNOWN if crack_length is None else units.length(crack_length),
        ]

    header = [
        tr("Elevation"),
        tr("Surveyed ({unit})", unit=units.of_area),
        tr("Decayed ({unit})", unit=units.of_area),
        tr("Decayed ({unit})", unit="%"),
        tr("Cracks ({unit})", unit=units.of_length),
    ]
    rows = [row(each.name, [each]) for each in elevations]
    return Listing(header, [*rows, row(tr("Total"), elevations)], total=True)


def _class_table(kinds: Sequence[Kind], units: Units) -> Listing:
    header = [
        tr("Class"),
        "",
        tr("Area ({unit})", unit=units.of_area),
        tr("Share (%)"),
        tr("Patches"),
    ]
    largest = kinds[0].area or 1
    rows: list[list[Cell]] = []
    for kind in kinds:
        if not kind.area and any(each.lines for each in kind.occurrences):
            continue  # a row of noughts would deny the cracks, which have only a length
        percent = 100 * kind.area / units.surveyed
        patches = sum(each.patches for each in kind.occurrences)
        rows.append(
            [
                class_key(kind.entry),
                share_bar(100 * kind.area / largest) if kind.entry.decay else "",
                units.area(kind.area),
                format_visibly(percent, 2),
                format_number(patches) if kind.entry.decay else "",
            ]
        )
    rows.append([tr("Surveyed"), "", units.area(units.surveyed), format_number(100, 2), ""])
    return Listing(header, rows, labels=2, total=True)
