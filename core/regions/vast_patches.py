"""Patches that are too intricate to hold in memory, such as one network of craquelure.

Such a *vast* patch is handed on in pieces, each a band of whole rows. While it is being joined, its
runs go to disk. One of them stays behind as a *marker*, which follows the patch through every join
and so tells in the end whose they are.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.spool import LazyList, Spool
from .patches import Patches, PatchJoiner, Strip
from .run_bytes import decode_runs, encode_runs
from .runs import Runs

# Outlining this many takes about 100 MB, and gives a polygon that QGIS can hardly draw or edit.
MOST_RUNS = 250_000
BAND_ROWS = 256  # of a craquelure 30,000 pixels wide, that is under a million runs


@dataclass(frozen=True)
class WholePatches:
    """Complete patches, with the class code and the number of pixels of each.

    `pieces` is the patches themselves, with their runs; or else the bands of one vast patch from
    the top down, each with its own number of pixels.
    """

    codes: np.ndarray
    pixels: np.ndarray
    pieces: Sequence[Patches]

    @classmethod
    def of(cls, patches: Patches) -> WholePatches:
        """One or more ordinary patches."""
        return cls(patches.code, patches.pixels, [patches])

    @property
    def code(self) -> int:
        """The class of patches that are all of one, as those of a survey's `sweep` are."""
        return int(self.codes[0])

    def pieces_with_seams(self) -> Iterator[tuple[Patches, int]]:
        """Each piece, and how many pixels of its outline it shares with the pieces next to it."""
        above_px = 0
        upper = self.pieces[0]
        for lower in self.pieces[1:]:
            below_px = _seam_px(upper.runs, lower.runs)
            yield upper, above_px + below_px
            upper = lower
            above_px = below_px
        yield upper, above_px

    def middles(self) -> np.ndarray:
        """Each patch's middle, as a position of `Runs`. A patch counts in the zones that hold it.

        It is the median pixel in reading order, which unlike a centroid lies in the patch.
        """
        middles = np.zeros(len(self.pixels), np.int64)
        rank = self.pixels // 2  # among the pixels of the pieces that are still to come
        for piece in self.pieces:
            by_patch = piece.runs[np.argsort(piece.runs.value, kind="stable")]
            first_rank = np.cumsum(piece.pixels) - piece.pixels
            is_here = (rank >= 0) & (rank < piece.pixels)
            middles[is_here] = by_patch.positions((first_rank + rank)[is_here])
            rank = rank - piece.pixels
        return middles


def _seam_px(upper: Runs, lower: Runs) -> int:
    """The number of pixels of the upper runs that have one of the lower, ordered runs below."""
    moved_down = Runs.between(upper.start + upper.stride, upper.stop + upper.stride, upper.stride)
    shared, _ = moved_down.intersect(lower)
    return int(shared.length.sum())


class VastPatchJoiner:
    """Joins strips into patches, in flat memory however large those grow."""

    def __init__(self) -> None:
        self._joiner = PatchJoiner()
        # By a marker's position: the number of each band that it stands for, and its place on file.
        self._stored: dict[int, list[tuple[int, int]]] = {}

    @cached_property
    def _file(self) -> Spool:
        return Spool()

    def add(self, strip: Strip) -> list[WholePatches]:
        """The patches that have ended with this strip, in the order in which they end."""
        ended = list(self._sort_out(self._joiner.add(strip)))
        runs = self._joiner.open_runs
        is_stored = np.zeros(len(runs), bool)
        for patch in np.flatnonzero(np.bincount(runs.value) > MOST_RUNS):
            own = np.flatnonzero((runs.value == patch) & ~self._are_markers(runs))
            marker = own[0]
            self._stored[int(runs.start[marker])] = self._store(runs[own])
            is_stored[own[1:]] = True
        if is_stored.any():
            self._joiner.forget_runs(is_stored)
        return ended

    def finish(self) -> list[WholePatches]:
        """Those that reach the last row of the last strip."""
        return list(self._sort_out(self._joiner.finish()))

    def join(self, strips: Iterable[Strip]) -> Iterator[WholePatches]:
        """The patches of all strips of an image."""
        for strip in strips:
            yield from self.add(strip)
        yield from self.finish()

    def _sort_out(self, patches: Patches) -> Iterator[WholePatches]:
        runs = patches.runs
        is_marker = self._are_markers(runs)
        is_vast = np.bincount(runs.value, minlength=len(patches)) > MOST_RUNS
        is_vast[runs.value[is_marker]] = True
        first = 0
        for patch in np.flatnonzero(is_vast).tolist():
            if patch > first:
                yield WholePatches.of(patches.select(np.arange(first, patch)))
            is_own = runs.value == patch
            bands = self._store(runs[is_own & ~is_marker])
            for position in runs.start[is_own & is_marker].tolist():
                bands += self._stored.pop(position)
            codes = patches.code[[patch]]
            pieces = self._read(bands, codes, runs.stride)
            yield WholePatches(codes, patches.pixels[[patch]], pieces)
            first = patch + 1
        if first < len(patches):
            rest = patches.select(np.arange(first, len(patches))) if first else patches
            yield WholePatches.of(rest)

    def _are_markers(self, runs: Runs) -> np.ndarray:
        return np.isin(runs.start, list(self._stored))

    def _store(self, ordered: Runs) -> list[tuple[int, int]]:
        """Returns the number of each band that has runs, with its place on file."""
        stored = []
        for band in np.unique(ordered.row // BAND_ROWS).tolist():
            in_band = ordered.in_rows(band * BAND_ROWS, (band + 1) * BAND_ROWS)
            stored.append((band, len(self._file)))
            self._file.append(encode_runs(ordered[in_band]))
        return stored

    def _read(
        self, stored: Sequence[tuple[int, int]], codes: np.ndarray, stride: int
    ) -> Sequence[Patches]:
        """Each band is read when it is asked for."""

        def read_band(wanted: int) -> Patches:
            contents = [self._file.read(place) for band, place in stored if band == wanted]
            runs = decode_runs(contents, stride).union()
            return Patches(
                code=codes,
                pixels=np.array([runs.length.sum()]),
                end=runs.stop[-1:],
                runs=runs.with_values(np.zeros(len(runs), np.int32)),
            )

        return LazyList(np.unique([band for band, _ in stored]), read_band)
