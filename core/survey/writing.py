"""Writing what was found into a survey file, beside whatever the user has there."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.grid import Grid
from ..base.job import Job
from ..base.tables import times_if_known
from ..base.windows import Window
from ..legend.crack_widths import LINE_COLUMNS
from ..maps.totals import mostly_within
from ..regions.line_spool import line_batches
from ..regions.outlines import trace_outlines
from ..regions.patches import Patches
from ..regions.run_bytes import RUN_BYTES, encode_runs
from ..regions.runs import Runs
from ..regions.shapes import Line, Shape
from ..regions.wkb import geojson_to_wkb, line_wkb
from .corrections import Correction
from .file import (
    CORRECTIONS,
    CRACKS,
    DECAY,
    DRAWN,
    FOUND,
    LAYERS,
    SPARED,
    SURVEYED,
    ZONES,
    SurveyFile,
    checksum,
)
from .geopackage import Envelope
from .hand_work import encode_line, feature_checksum, outline_wkb
from .lines import GIVEN, TRACED, line_row
from .survey import Cover, Survey
from .sweep import sweep

# A new map seldom outlines a patch exactly as the old one did. What it finds beside a patch that
# the user has deleted is only that patch's rim, if this share of it lies within so many pixels.
RIM_PIXELS = 4
RIM_SHARE = 0.8


class Deleted(NamedTuple):
    """Where the user has deleted patches of a class, and where corrections give that class."""

    area: Runs
    corrected: Runs


def write_decay(file: SurveyFile, survey: Survey, deleted: Mapping[int, Deleted], job: Job) -> Runs:
    """Write the patches, and the runs of all classes. Returns the surveyed surface.

    `deleted` has, by class code, what the user has deleted from earlier versions of the survey.
    """
    stride = survey.grid.shape[1] + 1
    rims = {
        code: (each.area.grown(1), each.area.grown(RIM_PIXELS), each.corrected)
        for code, each in deleted.items()
    }

    def look(window: Window, cover: Cover) -> tuple[Window, Cover, Runs]:
        return window, cover, Runs.union_of(cover.values(), stride)

    surface = []
    names = {entry.code: entry.name for entry in survey.legend.decay}
    drawn = {code: survey.drawn_as(code) for code in names}
    for (window, cover, surveyed), batches in sweep(survey, look, names, job):
        file.write_runs(window, cover)
        surface.append(surveyed)
        for batch in batches:
            for patches in batch.pieces:
                if batch.code in rims:
                    patches = _without_rims(file, patches, *rims[batch.code])
                if len(patches):
                    _write_patches(file, patches, survey.grid, names[batch.code], drawn[batch.code])
                job.check()
    file.reset_touched()
    return Runs.concatenate(surface)


def write_surface(file: SurveyFile, surface: Runs, grid: Grid) -> None:
    """Write the surveyed surface as one feature."""
    wkb = outline_wkb(surface, grid)
    file.insert(SURVEYED, (), [(wkb, envelope_of(grid.corners()), ())])
    file.record_written(SURVEYED, [(checksum(wkb), 0, encode_runs(surface))])


def write_lines(file: SurveyFile, lines: Iterable[Line], grid: Grid, job: Job) -> None:
    """Write the crack lines."""
    for batch in line_batches(lines):
        job.check()
        features = []
        entries = []
        for line in batch:
            wkb = line_wkb(line.points)
            origin = FOUND if line.details.keys() & {GIVEN, TRACED} else DRAWN
            features.append((wkb, envelope_of(line.points), (*line_row(line, grid), origin)))
            key = feature_checksum(CRACKS, wkb, {"mean_mm": line.width_mm})
            entries.append((key, 0, encode_line(line)))
        file.insert_many(CRACKS, [*LINE_COLUMNS, "origin"], features)
        file.record_written(CRACKS, entries)


def write_spared(file: SurveyFile, area: Runs, users_lines: Sequence[Line]) -> None:
    """Record the area of cracks that is there only for the user's lines, and so goes with them."""
    if len(area):
        file.record_written(SPARED, [(None, 0, encode_runs(area))])
        file.record_written(CRACKS, [(None, 0, encode_line(line)) for line in users_lines])


def write_zones(file: SurveyFile, zones: Sequence[Shape], removed: set[int]) -> None:
    """Write the zones, but none with the checksum of one that the user has deleted or changed."""
    features = []
    keys = set(removed)
    for zone in zones:
        if not zone.parts:
            continue
        wkb = geojson_to_wkb({"type": "MultiPolygon", "coordinates": zone.parts})
        key = checksum(wkb, zone.name)
        if key not in keys:
            shells = np.vstack([rings[0] for rings in zone.parts])
            features.append((wkb, envelope_of(shells), (zone.name or None,)))
        keys.add(key)
    file.insert(ZONES, ["name"], features)
    file.record_written(ZONES, [(key, 0, b"") for key in sorted(keys)])


def write_corrections(file: SurveyFile, corrections: Iterable[Correction]) -> None:
    """Add corrections after those that are there."""
    features = []
    for each in corrections:
        shells = [rings[0] for rings in each.shape.parts]
        points = np.vstack([*shells, *(line.points for line in each.lines)])
        values = (each.name, each.action.value, each.role, each.source)
        features.append((geojson_to_wkb(each.geometry), envelope_of(points), values))
    file.insert(CORRECTIONS, LAYERS[CORRECTIONS][1], features)


def envelope_of(points: np.ndarray) -> Envelope:
    """That of n x 2 points."""
    left, bottom = points.min(0).tolist()
    right, top = points.max(0).tolist()
    return left, right, bottom, top


def _write_patches(file: SurveyFile, patches: Patches, grid: Grid, name: str, drawn: Runs) -> None:
    """All are of one class, which corrections give where it is `drawn`."""
    code = int(patches.code[0])
    outlines = trace_outlines(patches.runs)
    points = grid.to_map(outlines.corners)
    shapes = outlines.wkb(points)
    are_drawn = mostly_within(patches, drawn)
    envelopes = outlines.envelopes(points).tolist()
    values: list[tuple[Any, ...]] = [
        (name, DRAWN if is_drawn else FOUND, times_if_known(pixels, grid.pixel_m2))
        for is_drawn, pixels in zip(are_drawn, patches.pixels.tolist())
    ]
    file.insert_many(DECAY, ["class", "origin", "area_m2"], list(zip(shapes, envelopes, values)))
    keys = [checksum(wkb, name) for wkb in shapes]
    file.record_patches([(key, code, runs) for key, runs in zip(keys, _runs_of_each(patches))])


def _runs_of_each(patches: Patches) -> list[bytes]:
    runs = patches.runs[np.argsort(patches.runs.value, kind="stable")]
    encoded = encode_runs(runs)
    ends = (np.cumsum(np.bincount(runs.value)) * RUN_BYTES).tolist()
    return [encoded[start:end] for start, end in zip([0, *ends], ends)]


def _without_rims(
    file: SurveyFile, patches: Patches, touching: Runs, near: Runs, corrected: Runs
) -> Patches:
    """Rims get no feature, and no checksum in the record: they are gone, but not by hand."""
    count = len(patches)
    touches = patches.runs.intersect(touching)[0].pixels_by_value(count) > 0
    is_near = patches.runs.intersect(near)[0].pixels_by_value(count) >= RIM_SHARE * patches.pixels
    is_corrected = patches.runs.intersect(corrected)[0].pixels_by_value(count) > 0
    is_rim = touches & is_near & ~is_corrected
    if is_rim.any():
        rims = patches.runs[is_rim[patches.runs.value]]
        file.record_written(DECAY, [(None, int(patches.code[0]), encode_runs(rims))])
    return patches.select(np.flatnonzero(~is_rim))
