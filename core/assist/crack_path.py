"""The darkest way between two pixels: a minimal path (Cohen and Kimmel, 1997) along valleys.

Pixels are (row, column). A long path is first found on a coarse grid, and then followed piece by
piece in the photo's own pixels, so that the work grows with its length and not with an area.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..base.filters import block_sums, dilate
from ..base.windows import window_around
from ..raster.sampling import pixel_window
from .valleys import BLOCK_PX, Valleys

DETOUR_SHARE = 0.4  # of the distance between its ends: so far may a crack stray from the chord
LEAST_DETOUR_PX = 24
MOST_DETOUR_PX = 600
MOST_CELLS = 30_000  # on the coarse grid
PIECE_PX = 200
CORRIDOR_CELLS = 3  # the fine path stays within so many cells of the coarse one
NOISE_DEPTH = 0.02  # a shallower valley attracts no path
STEPS = ((0, 1), (1, -1), (1, 0), (1, 1))  # to half of a pixel's neighbours


def snap_to_valley(valleys: Valleys, click: tuple[int, int], snap_px: float) -> np.ndarray:
    """The pixel in the middle of the dark line near a clicked one.

    Depth counts for less with distance, so that a click moves across its crack and not along it.
    """
    around = pixel_window(*click).grown(math.ceil(2 * snap_px))
    window = around.clipped(valleys.photo.grid.shape)
    rows, columns = np.ogrid[window.slices]
    apart_px = np.hypot(rows - click[0], columns - click[1])
    pull = (valleys.read(window) + NOISE_DEPTH) * np.exp(-0.5 * (apart_px / snap_px) ** 2)
    return np.add(np.unravel_index(pull.argmax(), pull.shape), window[:2])


def darkest_path(valleys: Valleys, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The pixels from one to the other, as n x 2. Each touches the next."""
    guide, cell_px = _coarse_path(valleys, start, end)
    cells_in_piece = max(PIECE_PX // cell_px, 4 * CORRIDOR_CELLS)
    path = [start[None]]
    while len(guide) > 2 * cells_in_piece:
        # A piece ends in the middle of a cell, and not on the crack: so only half of it is kept.
        ahead = guide[: 2 * cells_in_piece]
        piece = _fine_path(valleys, path[-1][-1], ahead[-1], ahead, cell_px)
        last = np.hypot(*(piece - guide[cells_in_piece]).T).argmin()
        path.append(piece[: last + 1])
        guide = guide[cells_in_piece:]
    path.append(_fine_path(valleys, path[-1][-1], end, guide, cell_px))
    return np.vstack([path[0], *(piece[1:] for piece in path[1:])])


def _coarse_path(valleys: Valleys, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, int]:
    """A pixel in the middle of each cell on the way, and the side of a cell."""
    shape = valleys.photo.grid.shape
    distance_px = math.dist(start, end)
    detour_px = min(round(DETOUR_SHARE * distance_px) + LEAST_DETOUR_PX, MOST_DETOUR_PX)
    cell_px = 1
    while 2 * detour_px * (distance_px + detour_px) > MOST_CELLS * cell_px**2:
        cell_px *= 2
    window = (
        window_around(*np.transpose([start, end])).grown(detour_px).clipped(shape).aligned(BLOCK_PX)
    )
    rows, columns = np.ogrid[
        window.top : window.bottom : cell_px, window.left : window.right : cell_px
    ]
    is_open = _distances_to_chord(rows, columns, start, end) <= detour_px
    is_open &= (rows < shape[0]) & (columns < shape[1])

    depths = np.zeros(is_open.shape, np.float32)
    side = BLOCK_PX // cell_px
    for row, column in np.argwhere(block_sums(is_open, side)).tolist():
        block = valleys.block(window.top + row * BLOCK_PX, window.left + column * BLOCK_PX)
        cells = np.s_[row * side : (row + 1) * side, column * side : (column + 1) * side]
        # A high power lets a thin line stand for its cell.
        depths[cells] = (block_sums(np.square(np.square(block)), cell_px) / cell_px**2) ** 0.25
    corner = np.array(window[:2])
    way = _cheapest_path(depths, is_open, (start - corner) // cell_px, (end - corner) // cell_px)
    return np.minimum(way * cell_px + corner + cell_px // 2, np.subtract(shape, 1)), cell_px


def _distances_to_chord(
    rows: np.ndarray, columns: np.ndarray, start: np.ndarray, end: np.ndarray
) -> np.ndarray:
    """How far points, given by their two coordinates, lie from the straight line between two."""
    down, right = end - start
    along = ((rows - start[0]) * down + (columns - start[1]) * right) / (down**2 + right**2)
    along = along.clip(0, 1)
    return np.hypot(rows - start[0] - along * down, columns - start[1] - along * right)


def _fine_path(
    valleys: Valleys, start: np.ndarray, end: np.ndarray, guide: np.ndarray, cell_px: int
) -> np.ndarray:
    """The path between two pixels that keeps near a part of the coarse path."""
    marks = np.vstack([start, guide, end])
    around = window_around(*marks.T).grown(CORRIDOR_CELLS * cell_px).aligned(cell_px)
    window = around.clipped(valleys.photo.grid.shape)
    corner = np.array(window[:2])
    cells = np.zeros(np.floor_divide(around.shape, cell_px), bool)
    cells[tuple(((marks - around[:2]) // cell_px).T)] = True
    is_open = dilate(cells, CORRIDOR_CELLS).repeat(cell_px, 0).repeat(cell_px, 1)
    is_open = is_open[window.within(around)]
    return _cheapest_path(valleys.read(window), is_open, start - corner, end - corner) + corner


def _cheapest_path(
    depths: np.ndarray, is_open: np.ndarray, start: np.ndarray, end: np.ndarray
) -> np.ndarray:
    """Dijkstra's path over the open pixels, which must join the two ends."""
    pixels = np.argwhere(is_open)
    count = len(pixels)
    open_depths = depths[is_open].astype(float)
    # A valley twice as deep is worth a way four times as long. The median is the wall's own grain.
    costs = 1 / np.square(open_depths + NOISE_DEPTH + np.median(open_depths))
    numbers = np.full(np.add(is_open.shape, 2), -1, np.int32)
    numbers[1:-1, 1:-1][is_open] = np.arange(count)
    rows, columns = pixels.T + 1
    neighbours = np.column_stack([numbers[rows + down, columns + right] for down, right in STEPS])
    # A step to a closed pixel leads back to where it began.
    neighbours = np.where(neighbours < 0, np.arange(count, dtype=np.int32)[:, None], neighbours)
    step_costs = (costs[:, None] + costs[neighbours]) * np.hypot(*np.transpose(STEPS))
    offsets = len(STEPS) * np.arange(count + 1, dtype=np.int32)
    links = sparse.csr_matrix((step_costs.ravel(), neighbours.ravel(), offsets), (count, count))
    goal = numbers[tuple(end + 1)]
    _, onward = csgraph.dijkstra(links, directed=False, indices=goal, return_predecessors=True)
    path = [numbers[tuple(start + 1)]]
    while path[-1] != goal:
        path.append(onward[path[-1]])
    return pixels[path]
