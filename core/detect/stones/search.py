"""Searching a whole wall square by square, and joining the stones that the squares share."""

from __future__ import annotations

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import ndimage

from ...base.job import Job
from ...base.windows import Window, tile_windows
from ...regions.graphs import connected_groups
from ...regions.runs import Runs, label_runs
from ..cracks.view import View
from .basins import NO_STONE, Contacts, number_stones, sure_stones
from .network import look_at
from .traced import TracedStones

SQUARE_PX = 768  # of the view. The squares are fixed, so that no result depends on the tile size
MARGIN_PX = 96  # nearly four courses, beyond which the network's answer hardly changes
WIDEST_JOINT = 0.6  # in courses


@dataclass(frozen=True)
class StoneRuns:
    """The ordered runs of all stones in the view, numbered from 1. Each stone is in one piece.

    `cuts_px` has, by the numbers of two neighbours (the lower first), how much mortar a row or
    column meets on crossing their joint. `sure` has the numbers of those that are surely masonry.
    """

    runs: Runs
    cuts_px: dict[tuple[int, int], float]
    sure: np.ndarray


@dataclass(frozen=True)
class _Square:
    """`numbers` has the square's stones, after one row above it and one column to its left.

    `pairs` are the neighbours in the square, as n x 2. Each has the `lengths` of its border in
    pixels, and its `cuts_px`. `sure` has the numbers of the stones that are surely masonry.
    """

    numbers: np.ndarray
    pairs: np.ndarray
    lengths: np.ndarray
    cuts_px: np.ndarray
    sure: np.ndarray


def search_wall(view: View, course_px: float, traced: TracedStones, job: Job) -> StoneRuns:
    """Find the stones in a view in which a course is about so high."""
    columns = view.shape[1]
    windows = tile_windows(view.shape, SQUARE_PX, SQUARE_PX)
    search = partial(_search_square, view, course_px, traced)
    row_above = np.zeros(columns, np.int32)
    column_before = np.zeros(0, np.int32)
    count = 1
    parts = []
    links = []
    joints = []
    sure = []
    with closing(job.map(search, windows)) as squares:
        for window, square in zip(windows, squares):
            numbers = np.where(square.numbers == NO_STONE, NO_STONE, square.numbers + count)
            joints.append((square.pairs + count, square.lengths, square.cuts_px))
            sure.append(square.sure + count)
            count += int(square.numbers.max()) + 1
            across = slice(window.left, window.right)
            links.append(_same_stones(row_above[across], numbers[0, 1:]))
            if window.left:
                links.append(_same_stones(column_before, numbers[1:, 0]))
            row_above[across] = numbers[-1, 1:]
            column_before = numbers[1:, -1]
            parts.append(_as_runs(numbers[1:, 1:], window, columns + 1))
    _, stone_of_part = connected_groups(count, *np.vstack(links).T)
    runs = Runs.concatenate(parts)
    runs = runs[np.argsort(runs.start)]
    runs = _join_neighbours(runs.with_values(stone_of_part[runs.value]))
    # Two squares may have seen a link in their margins that neither has in its own pixels.
    _, piece_of_run = label_runs(runs, corners=False)
    number_of_stone = np.zeros(count, int)
    number_of_stone[runs.value] = piece_of_run + 1
    number_of_part = number_of_stone[stone_of_part]
    cuts_px = _mean_cuts(joints, number_of_part)
    return StoneRuns(runs.with_values(piece_of_run + 1), cuts_px, number_of_part[np.hstack(sure)])


def _search_square(view: View, course_px: float, traced: TracedStones, square: Window) -> _Square:
    around = square.grown(MARGIN_PX).clipped(view.shape)
    chances, surveyed = look_at(view, around)
    numbers = number_stones(traced.impose(chances, around), surveyed, course_px)
    is_sure = sure_stones(numbers, chances)
    rows, columns = square.within(around)
    kept = np.s_[rows.start : rows.stop + 1, columns.start : columns.stop + 1]

    def cut_out(image: np.ndarray) -> np.ndarray:
        return np.pad(image, ((1, 0), (1, 0)))[kept]

    reach = 2 * round(WIDEST_JOINT * course_px / 2) + 1
    mortar = chances.joint * (chances.gap > 0.5) * (numbers != NO_STONE)
    cuts = [cut_out(reach * ndimage.uniform_filter1d(mortar, reach, axis)) for axis in (0, 1)]
    numbers = cut_out(numbers)
    contacts = Contacts.of(numbers)
    pairs, border = contacts.borders()
    cuts_px = np.where(contacts.step == 1, *(cut.flat[contacts.position] for cut in cuts[::-1]))
    # The median leaves out the ends of a joint, where a cut runs along the next one.
    lengths = np.bincount(border)
    medians = cuts_px[np.lexsort((cuts_px, border))][np.cumsum(lengths) - (lengths + 1) // 2]
    is_joint = pairs[:, 0] != NO_STONE
    sure = np.unique(numbers[is_sure[numbers]])
    return _Square(numbers, pairs[is_joint], lengths[is_joint], medians[is_joint], sure)


def _same_stones(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """The pairs of numbers, as n x 2, that two squares give to mostly the same pixels of a line."""
    both = np.column_stack([earlier, later])[(earlier != NO_STONE) & (later != NO_STONE)]
    if not len(both):
        return both
    pairs, shared = np.unique(both, axis=0, return_counts=True)
    earlier_sizes = (earlier == pairs[:, :1]).sum(1)
    later_sizes = (later == pairs[:, 1:]).sum(1)
    return pairs[2 * shared > np.minimum(earlier_sizes, later_sizes)]


def _as_runs(numbers: np.ndarray, window: Window, stride: int) -> Runs:
    """The runs of a window's pixels, at their positions in the whole view."""
    runs = Runs.from_pixels(numbers)
    start = (runs.row + window.top) * stride + runs.column + window.left
    return Runs(start, start + runs.length, runs.value, stride)


def _join_neighbours(ordered: Runs) -> Runs:
    """The same pixels, with one run where two of one value meet end to end."""
    if not len(ordered):
        return ordered
    breaks = (ordered.start[1:] != ordered.stop[:-1]) | (np.diff(ordered.value) != 0)
    firsts = ordered[np.r_[True, breaks]]
    return Runs(firsts.start, ordered.stop[np.r_[breaks, True]], firsts.value, ordered.stride)


def _mean_cuts(
    joints: list[tuple[np.ndarray, np.ndarray, np.ndarray]], number_of_part: np.ndarray
) -> dict[tuple[int, int], float]:
    """By pair of stones, the mean over the squares that each hold a part of their joint."""
    sums: dict[tuple[int, int], float] = defaultdict(float)
    weights: dict[tuple[int, int], int] = defaultdict(int)
    for pairs, lengths, cuts_px in joints:
        stones = np.sort(number_of_part[pairs], axis=1).tolist()
        for (lower, higher), length, cut_px in zip(stones, lengths.tolist(), cuts_px.tolist()):
            sums[lower, higher] += length * cut_px
            weights[lower, higher] += length
    return {pair: total / weights[pair] for pair, total in sums.items()}
