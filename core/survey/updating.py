"""Making a survey file, or bringing one up to date with new maps while all hand work stays."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import UnusableInput
from ..base.job import Job
from ..base.messages import tr
from ..maps.classmap import ClassMap
from ..regions.line_spool import LineSpool
from ..regions.run_bytes import encode_runs
from ..regions.runs import Runs
from ..regions.shapes import Line, Shape
from ..regions.wkb import geojson_to_wkb
from ..settings.record import Record
from .combination import joint_grid
from .corrections import (
    BY_HAND,
    Action,
    Correction,
    parse_action,
    plain_corrections,
    rasterize_corrections,
    usable_corrections,
)
from .file import (
    CORRECTIONS,
    CRACKS,
    DECAY,
    DRAWN,
    EDITED,
    FOUND,
    LAYERS,
    REPOINTING,
    SPARED,
    SURVEYED,
    ZONES,
    About,
    SurveyFile,
    reading_survey,
    relative_photo,
)
from .from_maps import EarlierLines, survey_of_maps
from .hand_work import HandWork, geometry_of, lines_in, text_of
from .lines import clip_lines
from .repointing import mark_joints
from .same_wall import MappedWall
from .survey import Survey
from .working_copy import SurveyTarget, require_updatable, writing_survey
from .writing import (
    Deleted,
    envelope_of,
    write_corrections,
    write_decay,
    write_lines,
    write_spared,
    write_surface,
    write_zones,
)

UNNAMED_SOURCE = "script"  # of corrections that come from no layer


@dataclass(frozen=True)
class Findings:
    """What goes into a survey. Whatever is None or empty stays as an existing survey has it.

    `corrections` take the place of those that came from the same `corrections_source` before.
    Without `keeps_lines`, crack lines that were found earlier go even if there are no new ones.
    """

    maps: Sequence[ClassMap]
    record: Record
    lines: Sequence[Line] | None = None
    corrections: Sequence[Correction] | None = None
    corrections_source: str = ""
    zones: Sequence[Shape] | None = None
    photo: Path | None = None
    elevation: str = ""
    keeps_lines: bool = True
    repointing: Sequence[Line] | None = None  # joints to mark, besides those that are marked


def write_survey(findings: Findings, target: SurveyTarget, job: Job) -> None:
    """Write the working copy."""
    is_update = target.working_copy.exists()
    grid = joint_grid(findings.maps)
    given = usable_corrections(findings.corrections or (), grid, job)
    first = findings.maps[0]
    require_updatable(target, MappedWall(first.name, grid, first.record))
    with writing_survey(target.destination), closing(SurveyFile(target.working_copy)) as file:
        file.database.execute("PRAGMA synchronous = OFF")  # only a complete copy is ever used
        if is_update:
            with reading_survey(target.destination.name):
                work = HandWork.of(file, {})
            earlier = _earlier_lines(work, findings.keeps_lines)
            findings = _carry_over(work, findings, target.destination, job)
            classes = work.classes_missing_from([each.full_legend for each in findings.maps])
        else:
            file.create(grid.crs)
            earlier = EarlierLines()
            classes = []
            write_zones(file, findings.zones or (), set())
        if findings.corrections is not None:
            _replace_corrections(file, given, findings.corrections_source)
        _write_findings(file, findings, earlier, classes, target.destination, job)
        if findings.repointing is not None:
            mark_joints(file, findings.repointing)
        file.database.commit()


def _carry_over(work: HandWork, findings: Findings, destination: Path, job: Job) -> Findings:
    """Turn deletions into corrections, and clear out what was found. Drawn features stay."""
    file = work.file
    about = work.about
    work.drawn_patches()  # which refuses those without a class now, and not when they are measured
    write_corrections(file, work.as_corrections(job))
    if findings.zones is not None:
        file.delete_all_but(ZONES, work.layers[ZONES].users_ids)
        file.forget_written(ZONES)
        write_zones(file, findings.zones, work.layers[ZONES].gone)
    file.delete(SURVEYED, [row.fid for row in work.layers[SURVEYED].by_hand])
    for layer in (DECAY, CRACKS, SURVEYED):
        file.delete_all_but(layer, work.layers[layer].users_ids)
        file.forget_written(layer)
    file.forget_written(CORRECTIONS)
    file.forget_written(SPARED)
    _mark_as_users(work)

    patches, lines = (len(work.layers[layer].by_hand) for layer in (DECAY, CRACKS))
    job.info(
        tr(
            "The survey is updated. The patches ({patches}) and crack lines ({lines}) that you "
            "drew or edited are kept. What you have deleted stays deleted.",
            patches=patches,
            lines=lines,
        )
    )
    earlier_photo = destination.parent / about.photo if about.photo else None
    return replace(
        findings,
        photo=findings.photo or earlier_photo,
        elevation=findings.elevation or about.elevation,
    )


def _earlier_lines(work: HandWork, keeps_found: bool) -> EarlierLines:
    cracks = work.layers[CRACKS]
    found = LineSpool(filter(work.was_given, cracks.kept_lines) if keeps_found else ())
    return EarlierLines(lines_in(cracks.by_hand), cracks.kept_lines, found)


def _mark_as_users(work: HandWork) -> None:
    """Where the form has not done it, as when a script edits the file."""
    for layer in (DECAY, CRACKS):
        origins = {"": DRAWN, FOUND: EDITED}
        for row in work.layers[layer].by_hand:
            if text_of(row, "origin") in origins:
                work.file.set_value(layer, row.fid, "origin", origins[text_of(row, "origin")])


def stored_corrections(file: SurveyFile) -> list[Correction]:
    """Those in a survey's own layer, in their order."""
    return [
        Correction(
            geometry_of(row),
            text_of(row, "class"),
            parse_action(text_of(row, "action"), row.fid),
            text_of(row, "role"),
            row.fid,
            text_of(row, "source"),
        )
        for row in file.rows(CORRECTIONS)
        if row.wkb
    ]


def _replace_corrections(file: SurveyFile, given: Sequence[Correction], source: str) -> None:
    """Those that were there already keep their place in the order; new ones come last, and win."""

    def identity(correction: Correction) -> tuple[object, ...]:
        return (
            geojson_to_wkb(correction.geometry),
            correction.name,
            correction.action,
            correction.role,
        )

    source = source or UNNAMED_SOURCE
    stored = {identity(each): each for each in stored_corrections(file) if each.source == source}
    wanted = {identity(each): each for each in given}
    file.delete(CORRECTIONS, [each.id or 0 for key, each in stored.items() if key not in wanted])
    new = [replace(each, source=source) for key, each in wanted.items() if key not in stored]
    write_corrections(file, new)


def _write_findings(
    file: SurveyFile,
    findings: Findings,
    earlier: EarlierLines,
    classes: Sequence[Correction],
    destination: Path,
    job: Job,
) -> None:
    grid = joint_grid(findings.maps)
    corrections = [*plain_corrections(stored_corrections(file), job), *classes]
    survey, legend, spared = survey_of_maps(
        findings.maps, findings.lines, corrections, earlier, findings.record, job
    )
    surface = write_decay(file, survey, _deleted_by_hand(corrections, survey, job), job)
    if not len(surface):
        raise UnusableInput(tr("The maps have no surveyed surface in common."))
    write_surface(file, surface, grid)
    write_lines(file, clip_lines(survey.cracks or (), surface, grid), grid, job)
    write_spared(file, spared, earlier.by_hand)
    file.record_written(CORRECTIONS, [(None, 0, encode_runs(survey.drawn))])
    file.set_extent([*LAYERS, REPOINTING], envelope_of(grid.corners()))
    photo = relative_photo(findings.photo, destination) if findings.photo else ""
    file.write_about(About(grid, legend, survey.record, photo, findings.elevation))


def _deleted_by_hand(
    corrections: Sequence[Correction], survey: Survey, job: Job
) -> dict[int, Deleted]:
    """By class code."""
    class_called = {name: survey.legend.find(name) for name in {each.name for each in corrections}}
    erasing: dict[int, list[Correction]] = {}
    giving: dict[int, list[Correction]] = {}
    for each in corrections:
        entry = class_called[each.name]
        if entry and each.gives_class:
            giving.setdefault(entry.code, []).append(each)
        elif entry and each.source == BY_HAND and each.action is Action.ERASE:
            erasing.setdefault(entry.code, []).append(each)

    def area_of(chosen: Sequence[Correction]) -> Runs:
        return rasterize_corrections(chosen, survey.grid, job).union()

    return {
        code: Deleted(area_of(erasures), area_of(giving.get(code, ())))
        for code, erasures in erasing.items()
    }
