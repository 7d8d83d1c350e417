"""Which stretches of crack are new, longer, wider or gone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np
from scipy.spatial import KDTree

from ...base.grid import Grid
from ...base.job import Job
from ...base.messages import tr, translatable
from ...base.windows import Window, cluster_pixels
from ...regions.graphs import connected_groups
from ...regions.shapes import Line
from ...survey.lines import OFF_THE_IMAGE, CrackPieces

Mask = Callable[[Window], np.ndarray]

LINE_PLAY_PIXELS = 2  # beyond the tolerance: two tracings of one crack stray this far apart
SHORTEST_CHANGE_PIXELS = 8  # a crack's tip fades out, so its end is not known more closely
LEAST_WIDENING_PIXELS = 0.7  # widths are measured to about half a pixel
LEAST_WIDENING_SHARE = 0.15  # of the earlier width, for wide cracks with ragged sides
LEAST_SEEN_SHARE = 0.5  # of a stretch must look different, where there are photos


class CrackEvent(Enum):
    """What has happened to a stretch of crack. The values are stored, and are never translated."""

    NEW = "new"
    LONGER = "longer"
    WIDER = "wider"
    GONE = "gone"

    @property
    def label(self) -> str:
        """In the user's language."""
        return tr(EVENT_LABELS[self])


EVENT_LABELS = {
    CrackEvent.NEW: translatable("new cracks"),
    CrackEvent.LONGER: translatable("cracks grown longer"),
    CrackEvent.WIDER: translatable("cracks grown wider"),
    CrackEvent.GONE: translatable("cracks gone"),
}


@dataclass(frozen=True)
class CrackChange:
    """A stretch of crack in the earlier survey's coordinates, with its widths where known."""

    event: CrackEvent
    line: Line
    before_mm: float | None = None
    after_mm: float | None = None

    @property
    def widening_mm(self) -> float | None:
        """By how much it is wider, if it was there both times."""
        if self.before_mm is None or self.after_mm is None:
            return None
        return self.after_mm - self.before_mm


@dataclass(frozen=True)
class CrackComparison:
    """`counted` gives the pixels that are compared, and any `differs` those that look different."""

    grid: Grid
    tolerance: int
    counted: Mask
    differs: Mask | None
    job: Job

    def changes(self, earlier: Sequence[Line], later: Sequence[Line]) -> list[CrackChange]:
        """From the lines of both surveys, all in the earlier one's coordinates.

        Added crack is *longer* if it is joined to a crack that was there, and otherwise *new*.
        """
        before = CrackPieces.of(earlier, self.grid)
        after = CrackPieces.of(later, self.grid)
        reach = (self.tolerance + LINE_PLAY_PIXELS) * max(self.grid.pixel_size)
        distance, nearest = KDTree(before.middle).query(after.middle, distance_upper_bound=reach)
        was_there = np.isfinite(distance)
        remains = _is_near(before, after, reach)
        is_counted = self._at(self.counted, after, np.ones(len(was_there), bool))

        added = _with_their_roots(after, ~was_there, distance, self.grid) & is_counted
        added = self._confirmed(after, added)
        gone = self._confirmed(before, self._at(self.counted, before, ~remains))
        _, network = _join_pieces(after, added, reach)
        near_old = _is_near(after, before, reach + LINE_PLAY_PIXELS * max(self.grid.pixel_size))
        is_joined = np.isin(network, network[added & near_old])

        changes = []
        for event, chosen in ((CrackEvent.NEW, ~is_joined), (CrackEvent.LONGER, is_joined)):
            lines = after.keep(added & chosen)
            changes += [CrackChange(event, line, after_mm=line.width_mm) for line in lines]
        changes += self._widened(before, after, nearest, was_there & is_counted & ~added)
        lines = before.keep(gone)
        return changes + [CrackChange(CrackEvent.GONE, line, line.width_mm) for line in lines]

    def _widened(
        self, before: CrackPieces, after: CrackPieces, nearest: np.ndarray, stayed: np.ndarray
    ) -> list[CrackChange]:
        """`nearest` has the earlier piece beside each later one that has `stayed`."""
        if self.grid.pixel_m is None or not stayed.any():
            return []
        earlier_mm = np.array([line.width_mm or np.nan for line in before.lines])
        later_mm = [None if line.unresolved else line.width_mm for line in after.lines]
        was_mm = np.full(len(stayed), np.nan)
        was_mm[stayed] = earlier_mm[before.line[nearest[stayed]]]
        least_mm = LEAST_WIDENING_PIXELS * 1000 * self.grid.pixel_m

        # A width is the mean of a whole line, so lines are compared as wholes.
        mean_mm = np.full(len(stayed), np.nan)
        for first, end in after.stretches(np.isfinite(was_mm)):
            before_mm = was_mm[first:end].mean()
            widening_mm = (later_mm[after.line[first]] or 0) - before_mm
            if widening_mm > max(least_mm, LEAST_WIDENING_SHARE * before_mm):
                mean_mm[first:end] = before_mm
        wider = self._confirmed(after, np.isfinite(mean_mm))
        return [
            CrackChange(CrackEvent.WIDER, line, float(mean_mm[first]), line.width_mm)
            for line, (first, _) in zip(after.keep(wider), after.stretches(wider))
        ]

    def _confirmed(self, pieces: CrackPieces, chosen: np.ndarray) -> np.ndarray:
        """The chosen pieces whose stretches look different, and that are not mere stubs."""
        chosen = chosen.copy()
        if self.differs:
            is_seen = self._at(self.differs, pieces, chosen)
            for first, end in pieces.stretches(chosen):
                if is_seen[first:end].mean() < LEAST_SEEN_SHARE:
                    chosen[first:end] = is_seen[first:end]
        pixel = max(self.grid.pixel_size)
        count, network = _join_pieces(pieces, chosen, LINE_PLAY_PIXELS * pixel)
        lengths = np.bincount(network, pieces.length * chosen, count)
        return np.asarray(chosen & (lengths[network] >= SHORTEST_CHANGE_PIXELS * pixel))

    def _at(self, mask: Mask, pieces: CrackPieces, chosen: np.ndarray) -> np.ndarray:
        """For each piece, whether it is chosen and lies on the mask."""
        found = np.zeros(len(chosen), bool)
        asked = np.flatnonzero(chosen & (pieces.position != OFF_THE_IMAGE))
        rows, columns = np.divmod(pieces.position[asked], self.grid.shape[1] + 1)

        def look(cluster: tuple[Window, np.ndarray]) -> np.ndarray:
            window, members = cluster
            return np.asarray(
                mask(window)[rows[members] - window.top, columns[members] - window.left]
            )

        clusters = cluster_pixels(rows, columns) if len(asked) else []
        for (_, members), values in zip(clusters, self.job.map(look, clusters)):
            found[asked[members]] = values
        return found


def moved_lines(lines: Sequence[Line], move: Callable[[np.ndarray], np.ndarray]) -> list[Line]:
    """The lines, with their n x 2 points passed through a function."""
    if not lines:
        return []
    points = move(np.concatenate([line.points for line in lines]))
    ends = np.cumsum([len(line.points) for line in lines])
    return [replace(line, points=own) for line, own in zip(lines, np.split(points, ends))]


def _is_near(pieces: CrackPieces, others: CrackPieces, reach: float) -> np.ndarray:
    distance, _ = KDTree(others.middle).query(pieces.middle, distance_upper_bound=reach)
    return np.asarray(np.isfinite(distance))


def _with_their_roots(
    pieces: CrackPieces, is_added: np.ndarray, distance: np.ndarray, grid: Grid
) -> np.ndarray:
    """Added stretches, followed back for as long as they draw nearer to the old crack.

    Otherwise each would lose the length of the tolerance where it leaves the old one.
    """
    is_added = is_added.copy()
    approach = min(grid.pixel_size) / 3  # for each piece; along the old crack it is about 0
    for first, end in pieces.stretches(is_added):
        for piece, step in ((first - 1, -1), (end, 1)):
            while 0 <= piece + step < len(is_added) and not is_added[piece]:
                is_same_line = pieces.line[piece] == pieces.line[first]
                if not is_same_line or distance[piece + step] > distance[piece] - approach:
                    break
                is_added[piece] = True
                piece += step
    return is_added


def _join_pieces(pieces: CrackPieces, chosen: np.ndarray, gap: float) -> tuple[int, np.ndarray]:
    """The number of networks, and each piece's. Chosen pieces within `gap` are of one network."""
    members = np.flatnonzero(chosen)
    links = members[KDTree(pieces.middle[members]).query_pairs(gap, output_type="ndarray")]
    return connected_groups(len(chosen), links[:, 0], links[:, 1])
