"""Stones in a survey: zones that the plugin has found, and whose names outlive a second search.

They are ordinary features of the layer `zones`. A second table keeps each stone as it was found, so
that, as with decay, what the user has changed or deleted is known by comparison.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from string import ascii_lowercase

import numpy as np

from ..base.grid import Grid
from ..base.job import Job
from ..regions.rasterizing import rasterize_shapes
from ..regions.runs import Runs
from ..regions.shapes import Shape
from ..regions.wkb import geojson_to_wkb, wkb_to_geojson
from .file import DECAY, FOUND, FOUND_STONES, ZONES, SurveyFile
from .geopackage import Row
from .hand_work import geometry_of, outline_wkb, text_of
from .repointing import make_repointing_layer
from .writing import envelope_of

MOST_PIECES = 3  # a zone that the user has drawn over more stones than this is a bay or a scene
CLASSED_SHARE = 0.9  # of a stone: with this much under drawn decay, it was given that class
NAME = re.compile(r"(?P<course>[A-Z]+)\d+[a-z]*")


def save_stones(file: SurveyFile, found: Sequence[Shape], job: Job) -> None:
    """Put stones, named and in reading order, in the place of those that were found before.

    A stone that is found again keeps its name. One that the user has reshaped, renamed, annotated
    or given a class stays as it is, and one that was deleted stays deleted. Nothing is committed.
    """
    grid = file.read_about().grid
    if FOUND_STONES not in file.tables():
        file.add_table(FOUND_STONES, {"name": str}, "MULTIPOLYGON")
    make_repointing_layer(file)
    recorded = {_identity(row): row for row in file.rows(FOUND_STONES)}
    zones = [row for row in file.rows(ZONES) if row.wkb]
    as_found = [row for row in zones if _is_as_found(row, recorded)]
    drawn = [row for row in file.rows(DECAY, f"origin IS NOT '{FOUND}'") if row.wkb]
    shares = _Overlay([Shape(geometry_of(row)) for row in as_found], grid, job).share_under(drawn)
    replaced = [row for row, share in zip(as_found, shares) if share < CLASSED_SHARE]
    replaced_fids = {row.fid for row in replaced}
    staying = [row for row in zones if row.fid not in replaced_fids]
    overruled = _overruled(list(recorded.values()), replaced, zones)
    file.delete(
        FOUND_STONES, {row.fid for row in recorded.values()} - {row.fid for row in overruled}
    )

    new = _Overlay(found, grid, job)
    own_stones = [row for row, held in zip(staying, new.held_by(staying)) if held <= MOST_PIECES]
    is_wanted = new.share_under([*own_stones, *overruled]) < 0.5
    names = _choose_names(found, new.heirs_of(replaced, is_wanted), is_wanted, names_in_use(file))
    stones = [
        Shape(geometry, name)
        for geometry, name, wanted in zip(new.without(own_stones), names, is_wanted)
        if wanted
    ]
    file.delete(ZONES, replaced_fids)
    for table in (ZONES, FOUND_STONES):
        insert_stones(file, table, stones)
    file.set_extent([FOUND_STONES], envelope_of(grid.corners()))


def stones_in(file: SurveyFile) -> list[Shape]:
    """The zones that were found as stones, or that are named like them."""
    if FOUND_STONES not in file.tables():
        return []
    outlines = {row.wkb for row in file.rows(FOUND_STONES)}
    return [
        Shape(geometry_of(row), text_of(row, "name"), row.fid)
        for row in file.rows(ZONES)
        if row.wkb and (row.wkb in outlines or NAME.fullmatch(text_of(row, "name")))
    ]


def insert_stones(file: SurveyFile, table: str, stones: Sequence[Shape]) -> None:
    """Add named polygons to a layer."""
    features = []
    for stone in stones:
        wkb = geojson_to_wkb({"type": "MultiPolygon", "coordinates": stone.parts})
        shells = np.vstack([rings[0] for rings in stone.parts])
        features.append((wkb, envelope_of(shells), (stone.name,)))
    file.insert(table, ["name"], features)


def names_in_use(file: SurveyFile) -> set[str]:
    """Those of all zones, and of the stones that the user has deleted or changed."""
    tables = file.tables() & {ZONES, FOUND_STONES}
    return {text_of(row, "name") for table in tables for row in file.rows(table)}


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, or else the first with small letters after its number that is not taken.

    >>> free_name("C2", {"C1"}), free_name("C2", {"C2", "C2a"}), free_name("C2a", {"C2", "C2a"})
    ('C2', 'C2b', 'C2b')
    """
    if name not in taken:
        return name
    stem = re.sub(r"(?<=\d)[a-z]+$", "", name)
    return next(stem + ending for ending in _endings() if stem + ending not in taken)


def _endings() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(ascii_lowercase, repeat=length))


def _identity(row: Row) -> tuple[bytes, str]:
    return row.wkb, text_of(row, "name")


def _is_as_found(row: Row, recorded: Collection[tuple[bytes, str]]) -> bool:
    """Whether it has the outline and the name that it was given, and nothing in any other field."""
    is_annotated = any(text_of(row, field) for field in row.values if field != "name")
    return _identity(row) in recorded and not is_annotated


def _overruled(recorded: Sequence[Row], replaced: Sequence[Row], zones: Sequence[Row]) -> list[Row]:
    """The stones, as they were found, that the user has had the last word on.

    To delete all stones is to start afresh, and not to say that the wall has none.
    """
    names = {text_of(row, "name") for row in zones}
    outlines = {row.wkb for row in zones}
    if not any(text_of(row, "name") in names or row.wkb in outlines for row in recorded):
        return []
    untouched = {_identity(row) for row in replaced}
    return [row for row in recorded if _identity(row) not in untouched]


def _choose_names(
    found: Sequence[Shape], inherited: dict[int, str], is_wanted: np.ndarray, taken: set[str]
) -> list[str]:
    """A new stone is named after its nearest known neighbour in the course, if it has one."""
    names = []
    courses = [NAME.sub(r"\g<course>", stone.name) for stone in found]
    for _, members in itertools.groupby(range(len(found)), courses.__getitem__):
        course = list(members)
        known = [index for index in course if index in inherited]
        for index in course:
            nearest = min(known, key=lambda other: abs(other - index), default=None)
            name = found[index].name if nearest is None else inherited[nearest]
            if is_wanted[index] and index not in inherited:
                name = free_name(name, taken)
                taken.add(name)
            names.append(name)
    return names


class _Overlay:
    """Stones, pixel by pixel, to compare with features of the survey."""

    def __init__(self, stones: Sequence[Shape], grid: Grid, job: Job) -> None:
        self._stones = stones
        self._grid = grid
        self._job = job
        runs = rasterize_shapes(stones, grid, job)
        self._runs = runs[np.argsort(runs.start, kind="stable")]
        self._pixels = np.maximum(runs.pixels_by_value(len(stones)), 1)

    def held_by(self, rows: Sequence[Row]) -> np.ndarray:
        """For each feature, the number of stones that lie mostly in it."""
        feature, stone, shared = self._overlaps(rows)
        return np.bincount(feature[2 * shared > self._pixels[stone]], minlength=len(rows))

    def share_under(self, rows: Sequence[Row]) -> np.ndarray:
        """For each stone, the share of it that these features cover."""
        covered, _ = self._runs.intersect(self._rasterize(rows).union())
        return covered.pixels_by_value(len(self._stones)) / self._pixels

    def heirs_of(self, rows: Sequence[Row], is_wanted: np.ndarray) -> dict[int, str]:
        """By a stone's index, the name of the feature that it is. The largest overlaps go first."""
        pixels = self._rasterize(rows).pixels_by_value(len(rows))
        feature, stone, shared = self._overlaps(rows)
        is_mostly = 2 * shared > np.minimum(pixels[feature], self._pixels[stone])
        is_mostly &= is_wanted[stone]
        heirs: dict[int, str] = {}
        passed_on = set()
        for pair in np.flatnonzero(is_mostly)[np.argsort(-shared[is_mostly], kind="stable")]:
            name = text_of(rows[feature[pair]], "name")
            if name and name not in passed_on and stone[pair] not in heirs:
                heirs[int(stone[pair])] = name
                passed_on.add(name)
        return heirs

    def without(self, rows: Sequence[Row]) -> list[object]:
        """Each stone's geometry. One that reaches into these features is cut back, along pixels."""
        geometries = [stone.geometry for stone in self._stones]
        covered = self._rasterize(rows).union()
        for index in np.unique(self._runs.intersect(covered)[0].value):
            rest = self._runs[self._runs.value == index].subtract(covered)
            if len(rest):
                geometries[index] = wkb_to_geojson(outline_wkb(rest, self._grid))
        return geometries

    def _rasterize(self, rows: Sequence[Row]) -> Runs:
        return rasterize_shapes([Shape(geometry_of(row)) for row in rows], self._grid, self._job)

    def _overlaps(self, rows: Sequence[Row]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each pair of a feature and a stone that overlap, by their indexes, and by how much."""
        pieces, stone = self._rasterize(rows).intersect(self._runs)
        count = max(len(self._stones), 1)
        keys, pair = np.unique(pieces.value.astype(np.int64) * count + stone, return_inverse=True)
        return keys // count, keys % count, np.bincount(pair, pieces.length)
