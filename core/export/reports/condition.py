"""The condition report: its sections, in the order in which a reader needs them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...base.languages import in_language
from ...base.messages import tr
from ...settings.export import ReportSettings
from .appendix import appendix
from .areas import Units
from .blocks import Block, Document, Heading, Paragraph, Together
from .cost import Cost
from .findings import Findings, kinds_of
from .front import join_distinct, signature, title_blocks
from .kinds import kinds_section
from .reliability import reliability_section
from .summary import summary_section
from .wall_map import map_blocks
from .zones import zone_section


def condition_report(
    elevations: Sequence[Findings], settings: ReportSettings, currency: str
) -> Document:
    """The report on one elevation or several, in the language of the settings."""
    facts = [each.facts for each in elevations]
    site = join_distinct(each.site for each in facts)
    title = settings.title or site or join_distinct(each.name for each in elevations)
    logo = next((each.logo for each in facts if each.logo), None)
    with in_language(settings.language):
        kind = tr("Condition report")
        blocks = list(_blocks(elevations, settings.notes, currency))
    return Document(title, kind, blocks, settings.language, logo)


def _blocks(elevations: Sequence[Findings], notes: str, currency: str) -> Iterator[Block]:
    facts = [each.facts for each in elevations]
    units = Units.of(elevations)
    kinds = kinds_of(elevations)
    cost = Cost.of(elevations, currency)
    are_several = len(elevations) > 1

    named = [replace(each.facts, elevation=each.name) for each in elevations]
    yield from title_blocks(named if are_several else facts)
    yield from summary_section(elevations, kinds, cost, units)
    yield from cost.section()
    if notes.strip():
        yield Heading(tr("Notes"))
        yield from (Paragraph(line) for line in notes.splitlines() if line.strip())
    for findings in elevations:
        title = tr("Map: {elevation}", elevation=findings.name) if are_several else tr("Map")
        yield Together([Heading(title), *map_blocks(findings)])
    yield from kinds_section(kinds, units, are_several)
    yield from zone_section(elevations, units)
    yield from reliability_section(elevations, units)
    caveat = tr(
        "Areas are projected on the plane of the photo. Shares refer to the surveyed surface: "
        "openings, sky and hidden parts are not counted as sound. "
        "Only decay that shows in a photo can be mapped from it."
    )
    yield Together([Paragraph(caveat), signature(facts)])
    yield from appendix(elevations)
