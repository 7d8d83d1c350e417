"""The pens and fills of a plate. All differ by line or pattern too, so that a grey copy reads."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from ...legend.crack_widths import BANDS
from ...legend.legend import MapClass
from ...legend.looks import brightened
from ...legend.vocabulary import DASH_MM, GAP_MM, Hatch
from ...maps.totals import Totals
from ...survey.lines import crack_class
from .items import Fill, Pen

BLACK = "#000000"
TINT_OPACITY = 0.22  # light enough for the hatch to lead in a grey copy, even where tints overlap
OUTLINE_MM = 0.18
HATCH_LINE_MM = 0.2

FRAME = Fill(outline=Pen(BLACK, 0.35))
RULE = Fill(outline=Pen(BLACK, 0.18))
BOUNDARY = Fill(outline=Pen(BLACK, 0.35))
# Broad pale bands on a veil: no class is hatched like that, and nobody takes it for sound wall.
NOT_SURVEYED = Fill("#ffffff", 0.6, hatch=Hatch((45,), 2.8), hatch_pen=Pen("#b4b4b4", 0.9))
# Its white outline covers the ends of those bands, which stand out a little.
BLANK_PAPER = Fill("#ffffff", 1, Pen("#ffffff", 1.0))
ZONE = Fill(outline=Pen("#1f3a68", 0.25, (3, 0.7, 0.4, 0.7), casing_mm=0.05))
REPOINTING = Pen("#003c8f", 0.8, (2, 1), casing_mm=0.15)

CRACK_INK = "#7a0010"
CRACK_CASING_MM = 0.15  # which tells a crack from an outline, and lifts it off a hatch
# Widths of ISO 128, for each band. Neighbours differ by 40%, which the eye tells apart.
CRACK_WIDTHS_MM = (0.25, 0.35, 0.5, 0.7, 1.0, 1.4)
CRACK_PENS = {
    band: Pen(CRACK_INK, width_mm, casing_mm=CRACK_CASING_MM)
    for band, width_mm in zip(BANDS, CRACK_WIDTHS_MM)
}
UNMEASURED_CRACK = Pen(CRACK_INK, 0.45, (1.2, 0.5), casing_mm=CRACK_CASING_MM)
CRACK_AREA_OPACITY = 0.4

ALIKE_DEGREES = 15  # lines that differ by less look parallel
ALIKE_SPACING_RATIO = 1.45
SINGLE_ANGLES = ((0,), (90,), (45,), (135,), (20,), (110,), (70,), (160,))
CROSSED_ANGLES = ((0, 90), (45, 135), (20, 110), (70, 160))
SPARE_HATCHES = [
    Hatch(angles, spacing_mm, dashed)
    for dashed in (False, True)
    for spacing_mm in (1.2, 2.4)
    for angles in (*SINGLE_ANGLES, *CROSSED_ANGLES)
]


def patch_fill(entry: MapClass) -> Fill:
    """A class's tint, hatch and outline."""
    dashes_mm = (DASH_MM, GAP_MM) if entry.hatch.dashed else ()
    hatch_pen = Pen(entry.ink, HATCH_LINE_MM, dashes_mm)
    return Fill(
        brightened(entry.colour), TINT_OPACITY, Pen(entry.ink, OUTLINE_MM), entry.hatch, hatch_pen
    )


def dot_fill(entry: MapClass) -> Fill:
    """Solid and without an outline, so that the dots have no more than their own area."""
    return Fill(entry.ink, 1)


def crack_area_fill(entry: MapClass) -> Fill:
    """A mere tint, under lines whose weight is to be read."""
    return Fill(entry.colour, CRACK_AREA_OPACITY)


def with_distinct_hatches(
    totals: Totals, overlapping: Collection[frozenset[int]] = ()
) -> list[MapClass]:
    """The classes that a wall shows. Of two whose hatches could be misread, the smaller changes.

    `overlapping` has the pairs of codes of classes that lie on each other somewhere. Such classes
    get lines in different directions, which together do not look like a third class.
    """
    classes = [entry for entry in totals.classes if entry.is_shown and totals.pixels[entry.code]]
    crack = crack_class(totals.legend)
    if crack:  # it crosses everything, and is too thin to show a hatch
        overlapping = [pair for pair in overlapping if crack.code not in pair]
    hatches = {entry.code: entry.hatch for entry in classes}
    for entry in sorted(classes, key=lambda entry: totals.pixels[entry.code]):
        del hatches[entry.code]
        confusions = partial(_count_confusions, entry.code, hatches, overlapping)
        is_clear = not any(confusions(entry.hatch))
        choices = [entry.hatch] if is_clear else [entry.hatch, *SPARE_HATCHES]
        hatches[entry.code] = min(choices, key=confusions)
    return [replace(entry, hatch=hatches[entry.code]) for entry in classes]


def _count_confusions(
    code: int, others: dict[int, Hatch], overlapping: Collection[frozenset[int]], hatch: Hatch
) -> tuple[int, int]:
    """How many hatches look like this one, and, which is less bad, how many overlaps it blurs."""
    twins = sum(_look_alike(hatch, other) for other in others.values())
    hatches = {**others, code: hatch}
    blurred = 0
    for pair in overlapping:
        first, second = (hatches[each] for each in sorted(pair))
        if code in pair:
            blurred += any(_has_direction(first, angle) for angle in second.angles)
        if first.dashed == second.dashed and _alike_spacing(first, second):
            both = replace(first, angles=first.angles + second.angles)
            imitated = others.values() if code in pair else [hatch]
            blurred += sum(_look_alike(both, other) for other in imitated)
    return twins, blurred


def _look_alike(first: Hatch, second: Hatch) -> bool:
    return (
        first.dashed == second.dashed
        and _alike_spacing(first, second)
        and all(_has_direction(first, angle) for angle in second.angles)
        and all(_has_direction(second, angle) for angle in first.angles)
    )


def _alike_spacing(first: Hatch, second: Hatch) -> bool:
    narrow, wide = sorted((first.spacing_mm, second.spacing_mm))
    return wide < ALIKE_SPACING_RATIO * narrow


def _has_direction(hatch: Hatch, angle: int) -> bool:
    return any(abs((own - angle + 90) % 180 - 90) <= ALIKE_DEGREES for own in hatch.angles)
