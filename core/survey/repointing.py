"""The joints that are marked for repointing: lines in the survey's layer `repointing`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import spatial

from ..base.grid import Grid
from ..base.tables import times_if_known
from ..regions.shapes import Line, lines_of
from ..regions.wkb import line_wkb
from .file import FOUND_STONES, REPOINTING, REPOINTING_LAYER, SurveyFile, Unsaved
from .geopackage import Row
from .hand_work import geometry_of
from .lines import CrackPieces
from .writing import envelope_of

SAME_JOINT_PX = 4  # two marks this close, and side by side, are on one joint
PARALLEL = 0.9  # the cosine of about 25 degrees


def make_repointing_layer(file: SurveyFile) -> None:
    """Give a survey the layer, if it is one of the first, which lack it."""
    if REPOINTING not in file.tables():
        geometry, columns = REPOINTING_LAYER
        file.add_table(REPOINTING, columns, geometry)
        file.set_extent([REPOINTING], envelope_of(file.read_about().grid.corners()))


def has_masonry(file: SurveyFile) -> bool:
    """Whether the survey has found stones or marked joints, so that the layer is worth showing."""
    tables = file.tables()
    return REPOINTING in tables and (FOUND_STONES in tables or any(file.rows(REPOINTING)))


def mark_joints(file: SurveyFile, joints: Sequence[Line]) -> None:
    """Mark whatever of these lines is not marked yet. Nothing is committed."""
    make_repointing_layer(file)
    grid = file.read_about().grid
    marked = _lines_in(file.rows(REPOINTING))
    pieces = CrackPieces.of([*marked, *joints], grid)
    new = pieces.keep((pieces.line >= len(marked)) & ~_repeats(pieces, grid))
    features = [
        (
            line_wkb(line.points),
            envelope_of(line.points),
            [times_if_known(line.length, grid.unit_m)],
        )
        for line in new
    ]
    file.insert(REPOINTING, ["length_m"], features)


def unmark_joints(file: SurveyFile, joints: Sequence[Line]) -> bool:
    """Take the marks off these lines, and say whether there were any. Nothing is committed."""
    if REPOINTING not in file.tables() or not joints:
        return False
    grid = file.read_about().grid
    reach = SAME_JOINT_PX * max(grid.pixel_size) * np.array([-1, 1, -1, 1])
    around = envelope_of(np.vstack([joint.points for joint in joints])) + reach
    rows = [row for row in file.rows_near(REPOINTING, around) if row.wkb]
    parts = [(row, line) for row in rows for line in _lines_in([row])]
    pieces = CrackPieces.of([*joints, *(line for _, line in parts)], grid)
    part = pieces.line - len(joints)
    is_taken_off = _repeats(pieces, grid, of_first=len(joints)) & (part >= 0)
    changed = {parts[index][0].fid: parts[index][0] for index in np.unique(part[is_taken_off])}
    file.delete(REPOINTING, changed)
    for row in changed.values():
        own_parts = [index for index, (owner, _) in enumerate(parts) if owner is row]
        for line in pieces.keep(np.isin(part, own_parts) & ~is_taken_off):
            values = {**row.values, "length_m": times_if_known(line.length, grid.unit_m)}
            feature = (line_wkb(line.points), envelope_of(line.points), list(values.values()))
            file.insert(REPOINTING, values, [feature])
    return bool(changed)


def read_repointing(file: SurveyFile, unsaved: Unsaved, grid: Grid) -> list[Line]:
    """The marked lines. What is marked twice counts once."""
    if REPOINTING not in file.tables():
        return []
    pieces = CrackPieces.of(_lines_in(unsaved.get(REPOINTING, file.rows(REPOINTING))), grid)
    return pieces.keep(~_repeats(pieces, grid))


def _lines_in(rows: Iterable[Row]) -> list[Line]:
    return [Line(points) for row in rows if row.wkb for points in lines_of(geometry_of(row))]


def _repeats(pieces: CrackPieces, grid: Grid, of_first: int | None = None) -> np.ndarray:
    """Which pieces lie beside one of an earlier line, or of one of the first so many lines.

    Lines that cross, or meet end to end, repeat nothing.
    """
    repeats = np.zeros(len(pieces.line), bool)
    reach = SAME_JOINT_PX * max(grid.pixel_size)
    lengths = pieces.length
    earlier, later = spatial.KDTree(pieces.middle).query_pairs(reach, output_type="ndarray").T
    is_other_line = pieces.line[earlier] < np.minimum(pieces.line[later], of_first or np.inf)
    earlier = earlier[is_other_line]
    later = later[is_other_line]
    step = pieces.step[earlier]
    alignment = np.abs((step * pieces.step[later]).sum(1))
    is_parallel = alignment > PARALLEL * lengths[earlier] * lengths[later]
    along = np.abs((step * (pieces.middle[later] - pieces.middle[earlier])).sum(1))
    is_abreast = along <= 0.51 * lengths[earlier] ** 2  # half a piece, and a little for rounding
    repeats[later[is_parallel & is_abreast]] = True
    return repeats
