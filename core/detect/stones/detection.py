"""Finding the stones and joints of a photo, as polygons and lines on its map."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.job import Job
from ...raster.orthophoto import Orthophoto
from ...regions.graphs import connected_groups
from ...regions.runs import Runs
from ...regions.shapes import Shape
from ..cracks.view import View
from .basins import NO_STONE
from .borders import Border, Point, trace_borders
from .scale import estimate_course_px, reduction_for
from .search import StoneRuns, search_wall
from .straightening import straighten
from .traced import TracedStones

LEAST_GROUP = 4  # fewer stones than this, with no others beside them, are a pattern in the plaster
SURE_SHARE = 0.15  # of a group of stones, by area, must surely be masonry
LARGEST_STONE = 60  # in squares as high as a course; more is a surface whose joints are hidden
STRAIGHT_WITHIN_PX = 1e-6  # a point this near to the line between its neighbours is no corner

Rings = list[np.ndarray]
"""A polygon: its shell and then any holes, each as n x 2 points of which none is repeated."""


@dataclass(frozen=True)
class Joint:
    """The centre line between two stones, which are given by their indexes."""

    points: np.ndarray
    stones: tuple[int, int]
    width_px: float


@dataclass(frozen=True)
class Masonry:
    """Stones that reach to the middle of their joints, and those joints, in map coordinates."""

    stones: Sequence[Rings] = ()
    joints: Sequence[Joint] = ()


def find_masonry(
    photo: Orthophoto, course_px: float | None, examples: Sequence[Shape], job: Job
) -> Masonry:
    """`course_px` is the height of a course in the photo, or None to find that out."""
    sizing, searching, outlining = job.stages(0 if course_px else 2, 8, 2)
    course_px = course_px or estimate_course_px(photo, sizing)
    if course_px is None:
        return Masonry()
    view = View(photo, photo.surface, reduction_for(course_px))
    course_px /= view.reduction
    traced = TracedStones.of(examples, photo.grid.reduced(view.reduction), job)
    found = search_wall(view, course_px, traced, searching)
    borders = trace_borders(_plausible(found, course_px, traced), view.shape)
    # The view's last row and column may reach beyond the photo.
    far_corner = np.array(photo.grid.shape[::-1]) / view.reduction
    borders = [replace(each, points=np.minimum(each.points, far_corner)) for each in borders]
    lines = straighten(borders, course_px, outlining)

    def to_map(points: np.ndarray) -> np.ndarray:
        return photo.grid.to_map(points * view.reduction)

    rings = _rings_by_stone(borders, lines)
    index_of = {number: index for index, number in enumerate(rings)}
    joints = []
    for border, line in zip(borders, lines):
        if border.lower != NO_STONE:
            stones = index_of[border.lower], index_of[border.higher]
            cut_px = found.cuts_px.get((border.lower, border.higher), 0) * view.reduction
            joints.append(Joint(to_map(line), stones, cut_px * _slant(line)))
    return Masonry([[to_map(ring) for ring in stone] for stone in rings.values()], joints)


def _plausible(found: StoneRuns, course_px: float, traced: TracedStones) -> Runs:
    """The runs of the stones that are not too large, and lie among sure or traced ones."""
    runs = found.runs
    count = int(runs.value.max(initial=0)) + 1
    pixels = runs.pixels_by_value(count)
    is_stone = pixels <= LARGEST_STONE * course_px**2
    is_stone[NO_STONE] = False
    pairs = np.array(list(found.cuts_px), int).reshape(-1, 2)
    _, group = connected_groups(count, *pairs[is_stone[pairs].all(1)].T)
    is_stone &= np.bincount(group)[group] >= LEAST_GROUP
    traced_pixels = runs.intersect(traced.runs)[0].pixels_by_value(count)
    is_traced = 2 * traced_pixels > pixels
    is_sure = np.isin(np.arange(count), found.sure)
    is_credible = np.bincount(group, pixels * is_sure) >= SURE_SHARE * np.bincount(group, pixels)
    is_credible[group[is_traced]] = True
    is_stone &= is_credible[group]
    return runs[(is_stone | is_traced)[runs.value]]


def _slant(line: np.ndarray) -> float:
    """A joint's width over the length of a cut through it along a row or a column."""
    steps = np.abs(np.diff(line, axis=0))
    return float(steps.max(1).sum() / np.hypot(*steps.T).sum())


def _rings_by_stone(borders: Sequence[Border], lines: Sequence[np.ndarray]) -> dict[int, Rings]:
    """By number, each stone's polygon."""
    sides: dict[int, list[tuple[Point, Point, np.ndarray]]] = defaultdict(list)
    for border, line in zip(borders, lines):
        sides[border.higher].append((border.start, border.end, line))
        if border.lower != NO_STONE:
            sides[border.lower].append((border.end, border.start, line[::-1]))
    polygons = {}
    for number in sorted(sides):
        rings = [_corners(ring) for ring in _close_rings(sides[number])]
        polygons[number] = sorted(rings, key=lambda ring: -np.ptp(ring, axis=0).sum())
    return polygons


def _close_rings(sides: list[tuple[Point, Point, np.ndarray]]) -> Iterator[np.ndarray]:
    """Walk along a stone's sides. Whenever the walk meets itself, that loop is a ring."""
    leaving = defaultdict(list)
    for start, end, line in sides:
        leaving[start].append((end, line))
    for first in list(leaving):
        visited = [first]
        walked = []
        while leaving[visited[-1]]:
            end, line = leaving[visited[-1]].pop()
            walked.append(line[:-1])
            if end in visited:
                loop_start = visited.index(end)
                yield np.concatenate(walked[loop_start:])
                del walked[loop_start:]
                del visited[loop_start + 1 :]
            else:
                visited.append(end)


def _corners(ring: np.ndarray) -> np.ndarray:
    """The points of a ring at which it turns."""
    places = ring @ np.array([1, 1j])
    around = np.concatenate([places[-1:], places, places[:1]])
    chords = around[2:] - around[:-2]
    offsets = ((places - around[:-2]) * chords.conjugate()).imag
    return ring[np.abs(offsets) > STRAIGHT_WITHIN_PX * np.abs(chords)]
