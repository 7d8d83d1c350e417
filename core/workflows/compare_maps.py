"""Compare two surveys of one wall."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr
from ..base.staging import same_file
from ..base.tables import Table, times_if_known
from ..legend.legend import Legend
from ..legend.vocabulary import translate_name
from ..maps.classmap import ClassMap
from ..maps.photo_link import PhotoLink
from ..measure.change.comparison import Comparison
from ..measure.change.cracks import CrackChange, CrackComparison, moved_lines
from ..measure.change.largest import find_largest
from ..measure.change.stored import Campaign, StoredChange, years_between
from ..measure.change.tables import ChangeTables
from ..measure.zones import Zones
from ..prepare.aligning.relighting import Relighting
from ..raster.file import RasterFile
from ..raster.source import RasterSource
from ..regions.shapes import Line, Shape
from ..settings.measure import CompareSettings
from ..survey.from_maps import trace_cracks
from ..survey.lines import crack_class
from ..survey.survey import Survey
from ..survey.title_facts import read_title_facts
from .campaigns import Misfit, campaign_dates, find_photo, lay_by_decay, lay_by_photos, picture_on
from .inputs import Extent

NOTABLE_JITTER = 0.2  # of a class's earlier area: thin patches can double within the tolerance


@dataclass(frozen=True)
class CompareInputs:
    """`zones` and the photos take the place of the surveys' own.

    `protect` is told of the photos that the surveys name, so that no result replaces one.
    """

    earlier: Survey
    later: Survey
    extent: Extent = field(default_factory=Extent)
    zones: Sequence[Shape] | None = None
    earlier_photo: RasterFile | None = None
    later_photo: RasterFile | None = None
    protect: Callable[[Iterable[str | Path]], None] | None = None


@dataclass(frozen=True)
class ChangeResult:
    """`by_class` and `by_zone` have the areas before and after, and what was gained and lost.

    `cracks` has the stretches of crack that changed, and `legend` is the change map's. The offsets
    say how far the later survey lies to the right and upwards, and are None without a scale. It is
    also turned anticlockwise by `rotation_deg`, and larger by `scale_percent`.
    """

    by_class: Table
    legend: Legend
    offset_x_mm: float | None
    offset_y_mm: float | None
    rotation_deg: float
    scale_percent: float
    by_zone: Table
    cracks: Table


def compare_maps(
    inputs: CompareInputs, output: Path, settings: CompareSettings, job: Job
) -> ChangeResult:
    """Write the map of what changed, on the earlier map's grid, with all that documents need."""
    laying, mapping, tracing, ranking = job.stages(4, 4, 1, 1)
    earlier = inputs.earlier
    later = inputs.later
    grid = earlier.grid
    grid.log_scale(job)
    days = campaign_dates(earlier, later, settings)
    surface = inputs.extent.surface(grid, job)
    zone_shapes = inputs.zones or earlier.zones or later.zones
    zones = Zones.of(zone_shapes, grid, job.quiet()) if zone_shapes else None
    as_they_lie = Comparison.of(earlier, later, settings.tolerance, surface, job)

    with ExitStack() as files:
        photos = _open_photos(inputs, files)
        comparison, light = _lay(as_they_lie, inputs, photos, settings, laying)
        misfit = Misfit.of(comparison.to_later, as_they_lie.to_later, grid)
        offsets_mm = _report_misfit(misfit, grid, job)
        record = inputs.extent.record(settings, earlier=earlier.name, later=later.name)
        pixels, zone_pixels = comparison.write(output, record, zones, mapping)
        cracks = _compare_cracks(comparison, earlier, later, tracing)
        with ClassMap.open(output) as change_map:
            legend = change_map.legend
            largest = find_largest(change_map, comparison, ranking)

    tables = ChangeTables(comparison.names, cracks, grid, years_between(*days))
    by_class = tables.by_class(pixels)
    by_zone = tables.by_zone(zone_pixels if zones else pixels[None], zones or Zones.whole(grid))
    campaigns = [
        Campaign(survey.name, day, PhotoLink.to(photo.path) if photo else None)
        for survey, day, photo in zip((earlier, later), days, photos)
    ]
    StoredChange(
        earlier=campaigns[0],
        later=campaigns[1],
        grid=grid,
        later_grid=later.grid,
        to_later=comparison.to_later,
        light=light,
        by_class=by_class.records(),
        by_zone=by_zone.records() if zones else [],
        cracks=cracks,
        largest=largest,
        title_facts={**_title_facts(earlier), **_title_facts(later)},
    ).write(output)
    _log_changes(by_class, grid, job)
    return ChangeResult(
        by_class, legend, *offsets_mm, misfit.degrees, misfit.percent, by_zone, tables.crack_lines()
    )


def _open_photos(inputs: CompareInputs, files: ExitStack) -> list[RasterFile | None]:
    photos = []
    for photo, survey in (
        (inputs.earlier_photo, inputs.earlier),
        (inputs.later_photo, inputs.later),
    ):
        path = None if photo else find_photo(survey)
        if path:
            photo = files.enter_context(closing(RasterFile(RasterSource(path))))
        if photo and inputs.protect:
            inputs.protect(photo.files)
        photos.append(photo)
    return photos


def _lay(
    comparison: Comparison,
    inputs: CompareInputs,
    photos: Sequence[RasterFile | None],
    settings: CompareSettings,
    job: Job,
) -> tuple[Comparison, Relighting | None]:
    """Lay the surveys on each other by their photos or else by their decay, and log which."""
    first, second = photos
    if not (settings.use_photos and first and second):
        job.info(tr("Without both photos, differences of light or of examples count as change."))
    elif same_file(first.path, second.path):
        job.warn(tr("Both surveys are of one photo: the maps differ, and not the wall."))
    else:
        earlier = picture_on(inputs.earlier.grid, inputs.earlier.name, first, job.quiet())
        later = picture_on(inputs.later.grid, inputs.later.name, second, job.quiet())
        laid = lay_by_photos(comparison, earlier, later, settings.max_offset > 0, job)
        if laid and laid[1]:
            job.info(tr("A change counts only where the two photos differ."))
            return laid
        job.warn(
            tr("The photos are too unlike to confirm the changes: check the map against both.")
        )
        if laid:
            return laid
    if settings.max_offset:
        comparison = lay_by_decay(comparison, settings.max_offset, job)
    return comparison, None


def _compare_cracks(
    comparison: Comparison, earlier: Survey, later: Survey, job: Job
) -> list[CrackChange] | None:
    """None unless cracks were looked for both times."""
    if not all(each.cracks is not None or crack_class(each.legend) for each in (earlier, later)):
        return None

    def lines_of(survey: Survey) -> Sequence[Line]:
        if survey.cracks is None and survey.class_map:
            return trace_cracks(survey.class_map, job)
        return survey.cracks or ()

    def to_earlier(points: np.ndarray) -> np.ndarray:
        return earlier.grid.to_map(comparison.to_later.to_target(later.grid.to_pixels(points)))

    cracks = CrackComparison(
        earlier.grid, comparison.tolerance, comparison.counted, comparison.differs, job.quiet()
    )
    return cracks.changes(lines_of(earlier), moved_lines(lines_of(later), to_earlier))


def _title_facts(survey: Survey) -> dict[str, str]:
    facts = read_title_facts(survey.path) if survey.path else {}
    return {key: text for key, text in facts.items() if text and key != "survey_date"}


def _report_misfit(misfit: Misfit, grid: Grid, job: Job) -> tuple[float | None, float | None]:
    """Log what was taken out, and give its shift in millimetres to the right and upwards."""
    right, up = misfit.shift
    if not (right or up or misfit.degrees or misfit.percent):
        job.info(tr("The surveys show no offset."))
    elif grid.unit_m is None:
        columns, rows = np.diff(grid.to_pixels(np.array([(0, 0), misfit.shift])), axis=0)[0]
        job.info(
            tr(
                "The later survey is offset by {columns} columns and {rows} rows; "
                "that is not counted as change.",
                columns=round(columns),
                rows=round(rows),
            )
        )
    else:
        job.info(
            tr(
                "The later survey is offset by {right:.1f} mm to the right and {up:.1f} mm up; "
                "that is not counted as change.",
                right=1000 * right * grid.unit_m,
                up=1000 * up * grid.unit_m,
            )
        )
    if misfit.degrees or misfit.percent:
        job.info(
            tr(
                "It is also turned by {degrees:+.2f}° and scaled by {percent:+.2f}%.",
                degrees=misfit.degrees,
                percent=misfit.percent,
            )
        )
    return times_if_known(1000 * right, grid.unit_m), times_if_known(1000 * up, grid.unit_m)


def _log_changes(by_class: Table, grid: Grid, job: Job) -> None:
    _sound, *decay = by_class.records()
    for row in decay:
        name = translate_name(row["class"])
        if grid.unit_m is None:
            sentence = tr(
                "{name}: {gained} pixels gained, {lost} pixels lost.",
                name=name,
                gained=row["gained_px"],
                lost=row["lost_px"],
            )
        else:
            sentence = tr(
                "{name}: {gained:.4f} m² gained, {lost:.4f} m² lost.",
                name=name,
                gained=row["gained_m2"],
                lost=row["lost_m2"],
            )
        job.info(sentence)
        if row["new_m"] is not None:
            job.info(
                tr(
                    "Cracks: {new:.2f} m new, {longer:.2f} m longer, {wider:.2f} m wider, "
                    "{gone:.2f} m gone.",
                    new=row["new_m"],
                    longer=row["longer_m"],
                    wider=row["wider_m"],
                    gone=row["gone_m"],
                )
            )
        notable_px = NOTABLE_JITTER * max(row["before_px"], 1)
        if row["unseen_px"] > notable_px:
            job.warn(
                tr(
                    "Much of “{name}” is mapped differently where the photos look the same. "
                    "That is not counted: see the unseen columns.",
                    name=name,
                )
            )
        elif abs(row["jitter_px"]) > notable_px:
            job.warn(
                tr(
                    "“{name}” also changed in width, within the tolerance: see the jitter columns.",
                    name=name,
                )
            )
