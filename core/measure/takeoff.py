"""A class measured piece by piece, for prices that go by severity, size or stone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..base.grid import Grid
from ..base.job import Job
from ..legend.legend import MapClass
from ..regions.runs import Runs
from ..regions.shapes import Line
from ..regions.vast_patches import WholePatches
from ..survey.lines import CrackPieces
from ..survey.severities import UNRATED, severity_of_line
from ..survey.survey import Survey
from ..survey.sweep import sweep
from .bands import to_limit_digits
from .units import Measure
from .zones import Zones

M_PER_MM = 1e-3
# Decay that only laps over a stone's edge does not make it one to treat: an outline is often a
# pixel or two off. It must cover this share, or run this share of the stone's side into it.
LEAST_COVER = 0.05
LEAST_CROSSING = 0.25
MOST_PARTS = 32  # batches of pieces are merged whenever there are this many


@dataclass(frozen=True)
class Pieces:
    """Arrays with an entry for each piece of a class, in each zone that it lies in.

    `quantity` is in m², m, patches or stones. `worst` is the highest `severity` in the whole patch.
    `size` is the area of the whole patch or stone in m², or the line's width in m; NaN if unknown.
    """

    zone: np.ndarray
    quantity: np.ndarray
    severity: np.ndarray
    worst: np.ndarray
    size: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Pieces]) -> Pieces:
        """The pieces of all the parts, of which there may be none."""
        nothing = np.zeros(0, int)
        names = [each.name for each in fields(cls)]
        columns = {name: [getattr(part, name) for part in parts] for name in names}
        return cls(**{name: np.concatenate([nothing, *arrays]) for name, arrays in columns.items()})

    @classmethod
    def whole(cls, by_zone: np.ndarray) -> Pieces:
        """One piece for each zone, of no known severity or size."""
        unrated = np.full(len(by_zone), UNRATED)
        sizes = np.full(len(by_zone), np.nan)
        return cls(np.arange(len(by_zone)), np.nan_to_num(by_zone), unrated, unrated, sizes)

    def merged(self, limits: np.ndarray) -> Pieces:
        """One piece for all of a zone that no price can tell apart, with the size of the first.

        They have the same severities, and their sizes lie alike among the sorted `limits` of bands.
        """
        place = np.searchsorted(limits, self.size) + np.searchsorted(limits, self.size, "right")
        place[np.isnan(self.size)] = -1
        key = np.zeros(len(place), np.int64)
        for column in (self.zone, self.severity, self.worst, place):
            values, index = np.unique(column, return_inverse=True)
            key = key * len(values) + index
        _, firsts, index = np.unique(key, return_index=True, return_inverse=True)
        in_order = np.argsort(firsts)
        quantity = np.bincount(index, self.quantity)[in_order]
        kept = firsts[in_order]
        return Pieces(
            self.zone[kept], quantity, self.severity[kept], self.worst[kept], self.size[kept]
        )


@dataclass(frozen=True)
class Stones:
    """The zones that are stones. Each has its `pixels`, and the position of its `middle`."""

    zones: Zones
    pixels: np.ndarray
    middle: np.ndarray

    @classmethod
    def among(cls, zones: Zones) -> Stones:
        """The drawn zones that hold no smaller one: a bay around its stones is not a stone."""
        count = len(zones.drawn)
        runs = zones.runs[zones.runs.value < count]
        pixels = runs.pixels_by_value(count)
        on_map = np.flatnonzero(pixels)
        middle = np.zeros(count, np.int64)
        by_zone = runs[np.argsort(runs.value, kind="stable")]
        middle[on_map] = by_zone.positions((np.cumsum(pixels) - (pixels + 1) // 2)[on_map])

        outer, inner = Zones(zones.names, runs).holding(middle[on_map])
        inner = on_map[inner]
        is_copy = (pixels[outer] == pixels[inner]) & (outer > inner)
        holders = outer[(pixels[outer] > pixels[inner]) | is_copy]
        stone_runs = runs[~np.isin(runs.value, holders)]
        return cls(Zones(zones.names[:count], stone_runs), pixels, middle)


class Takeoff:
    """Gathers the pieces of one class. What has no severity of its own takes `usual_severity`.

    `size_limits` are those of all its bands, in m² or m.
    """

    def __init__(
        self,
        grid: Grid,
        zones: Zones,
        stones: Stones | None,
        usual_severity: int,
        size_limits: Sequence[float],
    ) -> None:
        self._grid = grid
        self._zones = zones
        self._stones = stones
        self._usual_severity = usual_severity
        self._size_limits = np.unique(size_limits)
        self._pixel_m2 = grid.pixel_m2 or np.nan
        self._found: dict[Measure, list[Pieces]] = {measure: [] for measure in Measure}
        stone_count = len(stones.pixels) if stones else 0
        self._pixels_on_stone = np.zeros(stone_count)
        self._is_stone_hit = np.zeros(stone_count, bool)
        self._stone_severity = np.full(stone_count, UNRATED)
        self._pixels = 0
        self._line_share_off_stones = 0.0

    def add_patches(self, patches: WholePatches, rated: Runs) -> None:
        """Note whole patches. `rated` is ordered, and has the severity as value."""
        worst = np.full(len(patches.pixels), UNRATED)
        for piece in patches.pieces:
            runs, severity = self._by_severity(piece.runs, rated)
            np.maximum.at(worst, runs.value, severity)
        size = to_limit_digits(patches.pixels * self._pixel_m2)
        for piece in patches.pieces:
            self._add_area(*self._by_severity(piece.runs, rated), worst, size)

        middle = patches.middles()
        zone, patch = self._zones.holding(middle)
        counted = Pieces(zone, np.ones(len(zone)), worst[patch], worst[patch], size[patch])
        self._note(Measure.COUNT, counted)
        if self._stones:
            self._pixels += int(patches.pixels.sum())
            stone, _ = self._stones.zones.holding(middle)
            self._is_stone_hit[stone] = True

    def _by_severity(self, ordered: Runs, rated: Runs) -> tuple[Runs, np.ndarray]:
        """The runs, cut wherever their severity changes, and the severity of each."""
        inside, severity_inside = ordered.intersect(rated)
        outside = ordered.subtract(rated)
        runs = Runs.concatenate([inside, outside])
        severity = np.append(severity_inside, np.full(len(outside), self._usual_severity))
        in_order = np.argsort(runs.start)
        return runs[in_order], severity[in_order].astype(int)

    def _add_area(
        self, runs: Runs, severity: np.ndarray, worst: np.ndarray, size: np.ndarray
    ) -> None:
        """`severity` is by run. `worst` and `size` are by patch, which the runs have as value."""
        zone, run, pixels = _divide(runs, self._zones)
        patch = runs.value[run]
        counted = Pieces(zone, pixels, severity[run], worst[patch], size[patch])
        counted = counted.merged(self._size_limits)  # in whole pixels, which add up exactly
        self._note(Measure.AREA, replace(counted, quantity=counted.quantity * self._pixel_m2))
        if self._stones:
            stone, run, pixels = _divide(runs, self._stones.zones)
            np.add.at(self._pixels_on_stone, stone, pixels)
            np.maximum.at(self._stone_severity, stone, severity[run])

    def add_lines(self, lines: Sequence[Line]) -> None:
        """Note all the lines of the class."""
        crossing = np.zeros(len(self._pixels_on_stone))
        length = 0.0
        for pieces in CrackPieces.in_batches(lines, self._grid):
            own = np.array([severity_of_line(line) for line in pieces.lines], int)
            severity = np.where(own == UNRATED, self._usual_severity, own)
            self._add_metres(pieces, severity)
            length += pieces.length.sum()
            if self._stones:
                stone, piece = self._stones.zones.holding(pieces.position)
                np.maximum.at(self._stone_severity, stone, severity[pieces.line[piece]])
                crossing += np.bincount(stone, pieces.length[piece], len(crossing))
        if self._stones and length:
            side = np.sqrt(self._stones.pixels * np.prod(self._grid.pixel_size))
            self._is_stone_hit |= crossing > LEAST_CROSSING * side
            self._line_share_off_stones = 1 - crossing.sum() / length

    def _add_metres(self, pieces: CrackPieces, severity: np.ndarray) -> None:
        """`severity` is by line."""
        lines = pieces.lines
        widths_mm = np.array([line.width_mm or np.nan for line in lines], float)
        width = to_limit_digits(widths_mm * M_PER_MM)
        zone, piece = self._zones.holding(pieces.position)
        distinct, index = np.unique(zone * len(lines) + pieces.line[piece], return_inverse=True)
        zone, line = np.divmod(distinct, len(lines))
        metres = np.bincount(index, pieces.length[piece]) * (self._grid.unit_m or np.nan)
        self._note(
            Measure.LENGTH, Pieces(zone, metres, severity[line], severity[line], width[line])
        )

    def _note(self, measure: Measure, pieces: Pieces) -> None:
        found = self._found[measure]
        found.append(pieces)
        if len(found) >= MOST_PARTS:
            found[:] = [Pieces.joined(found).merged(self._size_limits)]

    @property
    def share_off_stones(self) -> float:
        """How much of the class lies on no stone, from 0 to 1: of its area, or of its lines."""
        of_area = 1 - self._pixels_on_stone.sum() / self._pixels if self._pixels else 0
        return float(max(of_area, self._line_share_off_stones, 0))

    def pieces(self, measure: Measure) -> Pieces:
        """All that was noted, in one measure."""
        if measure is not Measure.STONE or self._stones is None:
            return Pieces.joined(self._found[measure])
        stones = self._stones
        is_covered = self._pixels_on_stone > LEAST_COVER * stones.pixels
        treated = np.flatnonzero(self._is_stone_hit | is_covered)
        zone, index = self._zones.holding(stones.middle[treated])
        severity = self._stone_severity[treated[index]]
        size = to_limit_digits(stones.pixels[treated[index]] * self._pixel_m2)
        return Pieces(zone, np.ones(len(zone)), severity, severity, size)


def gather_patches(survey: Survey, takeoffs: dict[MapClass, Takeoff], job: Job) -> None:
    """Go through the survey once, and give each takeoff the patches of its class."""
    by_code = {entry.code: each for entry, each in takeoffs.items() if entry in survey.legend}
    if not by_code:
        return
    nothing = Runs.empty(survey.grid.shape[1] + 1)
    rated = {code: survey.severities(code) if survey.severities else nothing for code in by_code}
    for _, batches in sweep(survey, lambda _window, _cover: None, list(by_code), job):
        for patches in batches:
            by_code[patches.code].add_patches(patches, rated[patches.code])


def _divide(ordered: Runs, zones: Zones) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each stretch that a zone and a run share: the zone, the run's index, and the pixels."""
    nearby = zones.in_rows_of(ordered)
    shared, run = nearby.intersect(replace(ordered, value=np.arange(len(ordered))))
    return shared.value.astype(int), run, shared.length
