"""Straightening the borders between stones, so that a squared block has four corners.

A bed joint runs on through many junctions. Borders that continue each other are joined into one
*stretch*, which is simplified as a whole (Douglas and Peucker, 1973). The junctions along it are
then moved onto it, so that they are no corners of the stones that they merely touch:

      |     |              |     |
    --+-..__+--+--   ->  --+-----+--+--
               |                    |

Where simplifying makes borders cross, those borders are done again more finely.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ...base.job import Job
from .basins import NO_STONE
from .borders import Border, Point
from .crossings import crossing_lines

TOLERANCE = 0.11  # in courses: how far a line may leave its border
LEAST_TOLERANCE_PX = 1.5  # less would keep the steps of the pixels
FINER_TOLERANCES_PX = (1.0, 0.0)  # for borders that crossed another; with 0 they cannot
HEADING_REACH = 0.6  # in courses: how much of a border says where it leads
STRAIGHT_ON = math.cos(math.radians(40))
JUNCTION_PREFERENCE = 1.3  # a bend at a junction costs one stone a corner, and elsewhere two

End = tuple[int, bool]  # a border's index, and whether this is its start


def straighten(borders: Sequence[Border], course_px: float, job: Job) -> list[np.ndarray]:
    """For each border, a line of few points (n x 2) in its direction. No two lines cross."""
    usual_px = max(TOLERANCE * course_px, LEAST_TOLERANCE_PX)
    tolerances_px = (usual_px, *FINER_TOLERANCES_PX)
    fineness = np.zeros(len(borders), int)
    through = _pair_ends(borders, HEADING_REACH * course_px)
    simplified: dict[tuple[tuple[End, ...], int], _Stretch] = {}
    while True:
        stretches = []
        for ends in _join(through, len(borders)):
            job.check()
            key = ends, int(fineness[ends[0][0]])
            if key not in simplified:
                simplified[key] = _Stretch(borders, ends, tolerances_px[key[1]])
            stretches.append(simplified[key])
        lines = _place(stretches, len(borders))
        crossing = [index for index in crossing_lines(lines) if tolerances_px[fineness[index]]]
        if not crossing:
            return lines
        fineness[crossing] += 1
        fixed = {
            point for index in crossing for point in (borders[index].start, borders[index].end)
        }
        through = {end: on for end, on in through.items() if _point_at(borders, end) not in fixed}


def _point_at(borders: Sequence[Border], end: End) -> Point:
    index, is_start = end
    return borders[index].start if is_start else borders[index].end


def _pair_ends(borders: Sequence[Border], reach_px: float) -> dict[End, End]:
    """At each junction, the two ends that best continue each other, if any do; both ways round."""
    headings: dict[Point, dict[End, complex]] = defaultdict(dict)
    for index, border in enumerate(borders):
        points = [complex(*point) for point in border.points.tolist()]
        headings[border.start][index, True] = _heading(points, reach_px)
        headings[border.end][index, False] = _heading(points[::-1], reach_px)
    through = {}
    for leaving in headings.values():
        straightness = {
            (one, other): -(leaving[one] * leaving[other].conjugate()).real
            for one, other in combinations(leaving, 2)
        }
        one, other = max(straightness, key=straightness.__getitem__)
        on_outline = [end for end in leaving if borders[end[0]].lower == NO_STONE]
        if straightness[one, other] > STRAIGHT_ON and len(on_outline) <= 2:
            through[one] = other
            through[other] = one
    return through


def _heading(points: list[complex], reach_px: float) -> complex:
    """The direction, of length 1, in which a line leaves its first point."""
    far = next((point for point in points if abs(point - points[0]) >= reach_px), points[-1])
    step = far - points[0]
    return step / abs(step) if step else 0


def _join(through: dict[End, End], count: int) -> Iterator[tuple[End, ...]]:
    """Each stretch, as the ends at which its borders are entered."""
    ends = [(index, is_start) for index in range(count) for is_start in (True, False)]
    is_joined = [False] * count
    for first in sorted(ends, key=through.__contains__):  # what is left at the end are rings
        stretch = []
        end: End | None = first
        while end and not is_joined[end[0]]:
            index, is_start = end
            is_joined[index] = True
            stretch.append(end)
            end = through.get((index, not is_start))
        if stretch:
            yield tuple(stretch)


class _Stretch:
    """Borders in a row, simplified as one line.

    `parts` has for each border its index and the points that are left of it, in its own direction.
    `moved` has for each junction that is no bend: the bends before and after it, and the share of
    the way from the one to the other.
    """

    def __init__(self, borders: Sequence[Border], ends: Sequence[End], tolerance_px: float) -> None:
        pieces = [borders[index].points[:: 1 if is_start else -1] for index, is_start in ends]
        points = np.concatenate([pieces[0][:1], *(piece[1:] for piece in pieces)])
        junctions = np.cumsum([0, *(len(piece) - 1 for piece in pieces)])
        places = points @ np.array([1, 1j])
        bends = _find_bends(places, junctions, tolerance_px)

        def point(place: int) -> Point:
            return float(places[place].real), float(places[place].imag)

        self.parts = []
        for (index, is_start), first, last in zip(ends, junctions, junctions[1:]):
            kept = [first, *bends[(bends > first) & (bends < last)], last]
            self.parts.append((index, [point(place) for place in kept][:: 1 if is_start else -1]))
        self.moved = {}
        for junction, after in zip(junctions, np.searchsorted(bends, junctions)):
            if bends[after] != junction:
                start, end = bends[after - 1 : after + 1]
                share = ((places[junction] - places[start]) / (places[end] - places[start])).real
                self.moved[point(junction)] = point(start), point(end), min(max(share, 0.01), 0.99)


def _find_bends(places: np.ndarray, junctions: np.ndarray, tolerance_px: float) -> np.ndarray:
    """The sorted indexes of the points, given as complex numbers, that Douglas and Peucker keep."""
    if not tolerance_px:
        return np.arange(len(places))
    preference = np.ones(len(places))
    preference[junctions] = JUNCTION_PREFERENCE
    bends = [0, len(places) - 1]
    spans = [(0, len(places) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        chord = places[last] - places[first]
        offsets = places[first + 1 : last] - places[first]
        if chord:
            offsets = offsets - chord * (offsets / chord).real.clip(0, 1)
        distances = np.abs(offsets)
        if distances.max() > tolerance_px or not chord:
            bend = first + 1 + int((distances * preference[first + 1 : last]).argmax())
            bends.append(bend)
            spans += [(first, bend), (bend, last)]
    return np.sort(bends)


def _place(stretches: Sequence[_Stretch], count: int) -> list[np.ndarray]:
    """The lines, with each junction on its stretch.

    A stretch may itself end at a junction that moves, so all places are solved for together.
    """
    moved = {point: move for stretch in stretches for point, move in stretch.moved.items()}
    numbers = {point: number for number, point in enumerate(moved)}
    known = np.zeros((len(moved), 2))
    equations = [(number, number, 1.0) for number in numbers.values()]
    for number, (start, end, share) in enumerate(moved.values()):
        for bend, weight in ((start, 1 - share), (end, share)):
            if bend in numbers:
                equations.append((number, numbers[bend], -weight))
            else:
                known[number] += weight * np.array(bend)
    places = {}
    if moved:
        rows, columns, weights = zip(*equations)
        solved = splu(sparse.csc_matrix((weights, (rows, columns)))).solve(known)
        places = dict(zip(moved, solved.tolist()))
    lines = [np.zeros((0, 2))] * count
    for stretch in stretches:
        for index, points in stretch.parts:
            lines[index] = np.array([places.get(point, point) for point in points], float)
    return lines
