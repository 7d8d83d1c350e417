"""A survey file read as it is now: what was found, with all that was done to it by hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ..base.errors import UnusableInput, format_list
from ..base.job import Job
from ..base.messages import tr
from ..base.windows import Window
from ..legend.legend import UNCLASSIFIED
from ..legend.roles import Role
from ..regions.run_bytes import decode_runs
from ..regions.runs import Runs
from ..regions.shapes import Line, Shape
from .classes import JointClasses
from .corrections import Action, Correction, rasterize_corrections
from .crack_rules import correct_lines, each_crack_once, footprint
from .edits import Edits
from .file import (
    CRACKS,
    DECAY,
    EDITED,
    FOUND,
    SURVEYED,
    ZONES,
    SurveyFile,
    Unsaved,
    reading_survey,
)
from .hand_work import HandWork, geometry_of, lines_in, text_of
from .lines import clip_lines, crack_class, names_cracks
from .repointing import read_repointing
from .severities import severity_reader
from .spots import read_sample
from .survey import Cover, Survey, completed_cover

OFF_SURFACE_SHARE = 0.05  # of a drawn patch; less is a hand that strayed over the outline


@contextmanager
def open_survey(
    path: Path, job: Job, unsaved: Unsaved | None = None, unit_m: float | None = None
) -> Iterator[Survey]:
    """The survey in a file, for the length of a `with` block. `unit_m` overrides its scale."""
    with closing(SurveyFile(path)) as file:
        with reading_survey(path.name):
            survey = _read(HandWork.of(file, unsaved or {}), unsaved or {}, job.quiet())
            survey = replace(survey, spots=read_sample(file, unsaved or {}))
        if unit_m and survey.grid.georeferenced:
            survey = replace(survey, grid=replace(survey.grid, unit_m=unit_m))
        yield survey


def _read(work: HandWork, unsaved: Unsaved, job: Job) -> Survey:
    about = work.about
    grid = about.grid
    is_edited = any(work.layers[layer].is_edited for layer in (DECAY, CRACKS, SURVEYED))
    is_edited = is_edited or bool(work.gone_users_lines())
    patches = _in_order_of_effect(work)
    classes = JointClasses.of([about.legend], patches, job, needs_sound=is_edited)
    edits = Edits.of(patches, classes, grid, job)
    surface = work.surface(job).subtract(edits.excluded)
    if not len(surface):
        raise UnusableInput(tr("Nothing is surveyed in “{name}”.", name=work.file.path.name))
    _warn_of_patches_off(surface, patches, classes, work, job)

    cracks = work.layers[CRACKS]
    lines = each_crack_once(cracks.kept_lines, lines_in(cracks.by_hand), grid)
    taken_away = _taken_away(work, lines)
    drawn_cracks = [each for each in patches if names_cracks(each.name)]
    lines, _ = correct_lines(lines, drawn_cracks, grid, job)
    (new_codes,) = classes.map_codes
    new_codes[UNCLASSIFIED] = UNCLASSIFIED
    decay_codes = {entry.code for entry in classes.legend.decay}

    def read(window: Window) -> Cover:
        with reading_survey(work.file.path.name):
            found = work.file.read_runs(window)
        for code in found.keys() & taken_away.keys():
            found[code] = found[code].subtract(taken_away[code].within_rows(window))
        cover = {new_codes[code]: runs for code, runs in found.items() if len(runs)}
        if is_edited or taken_away:
            decay = {code: runs for code, runs in cover.items() if code in decay_codes}
            ground = {code: runs for code, runs in cover.items() if code not in decay_codes}
            cover = completed_cover(surface.within_rows(window), decay, ground, classes.sound_code)
        return edits.apply(cover, window)

    def drawn_as(code: int) -> Runs:
        stored_codes = [stored for stored, new in new_codes.items() if new == code]
        with reading_survey(work.file.path.name):
            contents = [each for old in stored_codes for each in work.file.corrected_patches(old)]
        corrected = decode_runs(contents, work.stride)
        return Runs.union_of([corrected, edits.added[code]], work.stride)

    has_cracks = lines or crack_class(classes.legend)
    zones = [
        Shape(geometry_of(row), text_of(row, "name"), row.fid) for row in work.layers[ZONES].rows
    ]
    return Survey(
        work.file.path.name,
        grid,
        classes.legend.wall,
        about.record,
        read,
        drawn=Runs.union_of([work.corrected(), edits.drawn, *taken_away.values()], work.stride),
        drawn_as=drawn_as,
        cracks=clip_lines(lines, surface, grid) if has_cracks else None,
        repointing=clip_lines(read_repointing(work.file, unsaved, grid), surface, grid),
        zones=zones or None,
        photo=work.file.path.parent / about.photo if about.photo else None,
        elevation=about.elevation,
        path=work.file.path,
        severities=severity_reader(
            patches, classes.correction_codes, work.layers[DECAY].by_hand, grid
        ),
    )


def _in_order_of_effect(work: HandWork) -> list[Correction]:
    """The user's patches. One that was drawn as sound erases what was found under it.

    That includes found patches that were edited, or a mere note would bring erased decay back.
    A found patch that was relabelled as sound erases only itself, which its being gone does.
    """
    patches = work.drawn_patches()
    classes = JointClasses.of([work.about.legend], patches, Job(), needs_sound=bool(patches))
    edited = []
    erasing = []
    adding = []
    for patch, row, is_decay in zip(
        patches, work.layers[DECAY].by_hand, classes.have_role(Role.DECAY)
    ):
        was_found = text_of(row, "origin") in (FOUND, EDITED)
        if is_decay and was_found:
            edited.append(patch)
        elif is_decay or was_found:
            adding.append(patch)
        else:
            erasing.append(replace(patch, action=Action.REPLACE))
    return edited + erasing + adding


def _taken_away(work: HandWork, lines: Sequence[Line]) -> dict[int, Runs]:
    """By stored class code, what was found and is no longer in the layers."""
    gone = work.gone_patches()
    gone += [
        (code, decode_runs([content], work.stride))
        for code, content in work.file.written_content(DECAY, None)
    ]
    crack = crack_class(work.about.legend)
    if crack and work.layers[CRACKS].gone:
        gone.append((crack.code, footprint(work.gone_lines(), lines, work.about.grid)))
    gone_users_lines = work.gone_users_lines()
    if crack and gone_users_lines:
        left_bare = footprint(gone_users_lines, lines, work.about.grid)
        gone.append((crack.code, work.spared().intersect(left_bare)[0]))
    by_code: dict[int, list[Runs]] = {}
    for code, runs in gone:
        by_code.setdefault(code, []).append(runs)
    return {code: Runs.union_of(parts, work.stride) for code, parts in by_code.items()}


def _warn_of_patches_off(
    surface: Runs, patches: Sequence[Correction], classes: JointClasses, work: HandWork, job: Job
) -> None:
    drawn = rasterize_corrections(patches, work.about.grid, job)
    pixels = drawn.pixels_by_value(len(patches))
    pixels_on = drawn.intersect(surface)[0].pixels_by_value(len(patches))
    is_off = (pixels_on <= (1 - OFF_SURFACE_SHARE) * pixels) & classes.have_role(Role.DECAY)
    if is_off.any():
        job.warn(
            tr(
                "These patches reach beyond the surveyed surface, and count only within it: {ids}.",
                ids=format_list(patch.id for patch, off in zip(patches, is_off) if off),
            )
        )
