"""The condition report's appendix: how each survey was made, in a few lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...base.languages import localize_number
from ...base.messages import tr
from ...settings.record import Record
from .blocks import Block, Facts, Heading, Paragraph, Together
from .findings import Findings


def appendix(elevations: Sequence[Findings]) -> Iterator[Block]:
    """The tools that were run, their inputs, and the settings that the user has changed."""
    opening: list[Block] = [Heading(tr("Appendix: method and settings"))]
    if any(each.survey.record.method for each in elevations):
        text = tr("Settings that are not listed had their default values.")
        opening.append(Paragraph(text, note=True))
    for findings in elevations:
        if len(elevations) > 1:
            opening.append(Heading(findings.name, minor=True))
        yield Together([*opening, Facts(list(_facts(findings)), note=True)])
        opening = []


def _facts(findings: Findings) -> Iterator[tuple[str, str]]:
    pixel_m = findings.survey.grid.pixel_m
    yield tr("File"), findings.survey.name
    if pixel_m is not None:
        yield tr("Pixel size"), localize_number(f"{1000 * pixel_m:.3g}") + " mm"
    yield from dict.fromkeys(_runs(findings.survey.record))


def _runs(record: Record) -> Iterator[tuple[str, str]]:
    """A tool's name and what it was given, for the record and for each that it builds on."""
    given = [f"{label}: {value}" for label, value in record.unusual_facts().items()]
    yield record.method_name() or tr("Tool not recorded"), "; ".join(given)
    for source in record.sources:
        yield from _runs(source)
