"""Parting a class into patches that can be outlined, and dots for all that is too fine for that.

An outline around every pit would blacken the wall, and leaving pits out would clean it. So what is
too fine becomes dots, which together cover as much of the paper as it covers of the wall.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base.job import Job
from ..base.windows import Window
from ..regions.runs import Runs, expand_ranges

# On paper. These were chosen by eye, on plates of real murals and walls in grey.
NARROWEST_PATCH_MM = 1.0  # in a narrower one, the two outlines leave hardly any room between them
DOT_MM = 0.3  # about the finest line of a technical drawing
SOLID_SHARE = 0.9  # decay that is denser than this is drawn as a patch, without its pinholes
NEIGHBOURS = np.ones((3, 3), bool)
COORDINATE_BITS = 24


@dataclass(frozen=True)
class Cells:
    """Rows x columns of cells, each `factor` pixels and `side_mm` on paper a side."""

    shape: tuple[int, int]
    factor: int
    side_mm: float

    @property
    def pixels(self) -> int:
        """The pixels in a cell."""
        return self.factor**2


def part_by_size(counts: Runs, cells: Cells, job: Job) -> tuple[Runs, Runs]:
    """The ordered runs of cells that are patches, and of those that are dots.

    `counts` has the pixels of a class in each cell, as from `count_in_cells`.
    """
    rows, columns = cells.shape
    radius = int(NARROWEST_PATCH_MM / cells.side_mm / 2)
    margin = 3 * radius + 2  # as far as `_find_patches` looks
    strip_rows = max(job.tile_size**2 // columns, 4 * margin)

    def part_strip(top: int) -> tuple[Runs, Runs]:
        strip = Window(top, 0, min(top + strip_rows, rows), columns)
        seen = strip.grown(margin).clipped(cells.shape)
        nearby = counts.within_rows(seen)
        if not len(nearby):
            return nearby, nearby
        image = nearby.paint(seen)
        patches, rounded_off = _find_patches(image, cells.pixels, radius)
        image[rounded_off] = 0
        own = strip.within(seen)
        return Runs.from_pixels(patches[own], top), Runs.from_pixels(image[own], top)

    patches, fine = zip(*job.map(part_strip, range(0, rows, strip_rows)))
    return Runs.union_of(patches, columns + 1), _as_dots(Runs.concatenate(fine), cells)


def _find_patches(counts: np.ndarray, full: int, radius: int) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the patches, and of the cells that these account for.

    A patch grows from where a square of this radius is nearly solid, into the cells that are at
    least half covered. The thinner cells along its edge make up for those that were rounded up.
    """
    side = 2 * radius + 1
    sums = ndimage.uniform_filter(counts.astype(np.float32), side, mode="constant") * side**2
    solid = np.rint(sums) >= SOLID_SHARE * full * side**2
    if not solid.any():
        return solid, solid
    half_covered = 2 * counts >= full
    steps = max(2 * radius, 1)  # so that its corners and short spurs are still part of it
    patches = ndimage.binary_dilation(solid, NEIGHBOURS, steps, mask=half_covered)
    return patches, ndimage.binary_dilation(patches, NEIGHBOURS, mask=~half_covered)


def _as_dots(counts: Runs, cells: Cells) -> Runs:
    """Square dots with the area that the counts add up to, each where some of that area is.

    This is error diffusion along a space-filling curve. The squares are taken in Z order, in which
    neighbours stay together, and one is inked whenever the running sum passes another dot's area.
    """
    rows, columns = cells.shape
    side = max(round(DOT_MM / cells.side_mm), 1)
    run, position = expand_ranges(counts.start, counts.length)
    row, column = np.divmod(position, counts.stride)
    squares, first, square = np.unique(
        _z_order(row // side, column // side), return_index=True, return_inverse=True
    )
    pixels = np.bincount(square, counts.value[run], len(squares))
    dots_so_far = np.ceil(np.cumsum(pixels) / (cells.pixels * side**2))
    inked = first[np.diff(dots_so_far, prepend=0) > 0]

    top = row[inked] // side * side
    left = column[inked] // side * side
    dot, dot_row = expand_ranges(top, np.minimum(side, rows - top))
    row_start = dot_row * counts.stride
    right = np.minimum(left + side, columns)
    return Runs.between(row_start + left[dot], row_start + right[dot], counts.stride).union()


def _z_order(row: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Each place's rank along Morton's curve: the bits of its row and column, interleaved.

    >>> _z_order(np.array([0, 0, 1, 1, 0]), np.array([0, 1, 0, 1, 2])).tolist()
    [0, 1, 2, 3, 4]
    """
    numbers = np.arange(max(row.max(initial=0), column.max(initial=0)) + 1, dtype=np.int64)
    spread = np.zeros_like(numbers)
    for bit in range(COORDINATE_BITS):
        spread |= (numbers >> bit & 1) << (2 * bit)
    return 2 * spread[row] + spread[column]
