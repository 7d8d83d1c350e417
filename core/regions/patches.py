"""Connected patches of an image of any height, found in one sweep from the top down.

The image is cut into strips of whole rows, and threads find the patches of each strip alone. The
strips are then joined in order. A patch that reaches the last row so far is *open*, since it may go
on in the next strip. All others are complete, and are handed on and forgotten.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.job import Job
from ..base.windows import Window, tile_windows
from .graphs import connected_groups
from .runs import Runs, label_runs

TILES_PER_STRIP = 2  # a strip has up to as many pixels as this many tiles, which bounds its memory
CODE_COUNT = 256  # class codes are bytes


@dataclass(frozen=True)
class Patches:
    """For each patch: its class `code`, its number of `pixels`, and the position of its `end`.

    A patch ends where its last run stops. `runs` is ordered, and has each run's patch as value. It
    need not hold all patches: see `find_patches`.
    """

    code: np.ndarray
    pixels: np.ndarray
    end: np.ndarray
    runs: Runs

    def __len__(self) -> int:
        return len(self.code)

    def select(self, which: np.ndarray) -> Patches:
        """The patches with these indexes, in this order, numbered anew from 0."""
        new_index = np.full(len(self), -1, np.int32)
        new_index[which] = np.arange(len(which))
        runs = _renumber(self.runs, new_index)
        return Patches(self.code[which], self.pixels[which], self.end[which], runs[runs.value >= 0])


@dataclass(frozen=True)
class Strip:
    """The patches of some whole rows, and the runs of all patches in the first and last row."""

    patches: Patches
    first_row: Runs
    last_row: Runs


class PatchJoiner:
    """Is given the strips of an image from the top down, and gives back the complete patches."""

    def __init__(self) -> None:
        self._open: tuple[Patches, Runs] | None = None  # the open patches, and their last row

    def add(self, strip: Strip) -> Patches:
        """The patches that end before this strip's last row, in the order in which they end."""
        if self._open is None:
            patches = strip.patches
            last_row = strip.last_row
        else:
            patches, last_row = _join_strip(*self._open, strip)
        still_open = np.unique(last_row.value)
        complete = np.setdiff1d(np.arange(len(patches)), still_open, assume_unique=True)
        last_row = last_row.with_values(np.searchsorted(still_open, last_row.value))
        self._open = patches.select(still_open), last_row
        return _select_by_end(patches, complete)

    @property
    def open_runs(self) -> Runs:
        """The runs so far of the patches that are open, each with its patch as value."""
        patches, _ = self._last_added()
        return patches.runs

    def forget_runs(self, is_forgotten: np.ndarray) -> None:
        """Drop some of the `open_runs`. Their patches keep their sizes, and go on as before."""
        patches, last_row = self._last_added()
        self._open = replace(patches, runs=patches.runs[~is_forgotten]), last_row

    def finish(self) -> Patches:
        """Those that reach the last row of the last strip."""
        patches, _ = self._last_added()
        return _select_by_end(patches, np.arange(len(patches)))

    def _last_added(self) -> tuple[Patches, Runs]:
        if self._open is None:
            raise ValueError("No strip was added.")
        return self._open


def find_patches(
    read: Callable[[Window], np.ndarray],
    shape: tuple[int, int],
    outlined: Collection[int],
    job: Job,
) -> Iterator[Patches]:
    """Yield batches of the 8-connected patches of equal codes, other than 0.

    `read` gives a window's codes, as rows x columns of uint8. Only patches whose code is in
    `outlined` bring their runs. Patches come in the order in which they end, whatever the size of
    the strips. A batch can be empty.

    Here each row is a strip, and the two arms of the U are found to be one patch in the last:

    >>> codes = np.array([[1, 2, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    >>> batches = find_patches(lambda window: codes[window.slices], (3, 3), [], Job(tile_size=1))
    >>> [(batch.code.tolist(), batch.pixels.tolist()) for batch in batches if len(batch)]
    [([2], [1]), ([1], [7])]
    """
    joiner = PatchJoiner()
    for strip in label_strips(read, shape, outlined, job):
        yield joiner.add(strip)
    yield joiner.finish()


def label_strips(
    read: Callable[[Window], np.ndarray],
    shape: tuple[int, int],
    outlined: Collection[int],
    job: Job,
) -> Iterator[Strip]:
    """The strips of an image from the top down, for a joiner. See `find_patches`."""
    is_outlined = np.isin(np.arange(CODE_COUNT), list(outlined))

    def label(window: Window) -> Strip:
        return label_strip(Runs.from_pixels(read(window), window.top), window, is_outlined)

    return job.map(label, strip_windows(shape, job))


def strip_windows(shape: tuple[int, int], job: Job) -> list[Window]:
    """Cover an image with whole rows: a power of two each, to line up with the file's blocks."""
    _, columns = shape
    most_rows = max(TILES_PER_STRIP * job.tile_size**2 // columns, 1)
    rows = 2 ** (most_rows.bit_length() - 1)
    return tile_windows(shape, rows, columns)


def label_strip(runs: Runs, window: Window, is_outlined: np.ndarray | None = None) -> Strip:
    """The patches of one strip's ordered runs, as if there were no other strip.

    The runs have codes as values. `is_outlined` says by code which bring runs; by default all.
    """
    count, patch_of_run = label_runs(runs)
    labelled = runs.with_values(patch_of_run)
    outlined = labelled if is_outlined is None else labelled[is_outlined[runs.value]]
    pieces = Patches(runs.value, runs.length, runs.stop, outlined)
    return Strip(
        patches=_merge_pieces(pieces, patch_of_run, count),
        first_row=labelled[labelled.in_rows(window.top, window.top + 1)],
        last_row=labelled[labelled.in_rows(window.bottom - 1, window.bottom)],
    )


def _join_strip(above: Patches, last_row: Runs, strip: Strip) -> tuple[Patches, Runs]:
    """Join the patches so far, which have these runs in their last row, with the strip below.

    Returns the patches of both together, and their runs in the new last row.
    """
    below = strip.patches
    # The patches of both are now pieces. Those above keep their numbers, and those below follow.
    code = np.concatenate([above.code, below.code])
    upper_run, lower_run = last_row.overlapping_pairs(strip.first_row, down=1, reach=1)
    upper_piece = last_row.value[upper_run]
    lower_piece = strip.first_row.value[lower_run] + len(above)
    alike = code[upper_piece] == code[lower_piece]
    count, patch_of_piece = connected_groups(len(code), upper_piece[alike], lower_piece[alike])

    patch_of_upper, patch_of_lower = np.split(patch_of_piece, [len(above)])
    runs = [_renumber(above.runs, patch_of_upper), _renumber(below.runs, patch_of_lower)]
    pieces = Patches(
        code=code,
        pixels=np.concatenate([above.pixels, below.pixels]),
        end=np.concatenate([above.end, below.end]),
        runs=Runs.concatenate(runs),
    )
    return _merge_pieces(pieces, patch_of_piece, count), _renumber(strip.last_row, patch_of_lower)


def _merge_pieces(pieces: Patches, patch_of_piece: np.ndarray, count: int) -> Patches:
    """Add pieces up to `count` patches. Their runs are passed on, and name the patches already."""
    code = np.zeros(count, np.uint8)
    code[patch_of_piece] = pieces.code
    pixels = np.bincount(patch_of_piece, pieces.pixels, count).astype(np.int64)
    # Where an index repeats, numpy keeps the last value, which is here the latest end.
    order = np.argsort(pieces.end, kind="stable")
    end = np.zeros(count, np.int64)
    end[patch_of_piece[order]] = pieces.end[order]
    return Patches(code, pixels, end, pieces.runs)


def _renumber(runs: Runs, new_index: np.ndarray) -> Runs:
    return runs.with_values(new_index[runs.value])


def _select_by_end(patches: Patches, which: np.ndarray) -> Patches:
    return patches.select(which[np.argsort(patches.end[which])])
