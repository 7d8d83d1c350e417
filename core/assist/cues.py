"""What the outlining network is shown: a small picture, and how each pixel relates to the clicks.

A small network cannot follow a patch across a picture by itself. So it is handed what a magic wand
and a geodesic segmentation (Bai and Sapiro, 2007) would know, and learns only how to weigh that.
Nothing here tells it a patch's own colour, so that it treats paint loss, moss and stains alike.

The weights are trained on these very numbers: a change here needs a new training.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from ..base.filters import halve

# From red, green and blue to lightness, red against green, and yellow against blue. The last two
# are stretched, since hue tells materials apart more surely than light does.
OPPONENTS = np.array([[0.3, 0.59, 0.11], [2, -2, 0], [0.8, 0.8, -1.6]], np.float32)
BLACK_LEVEL = np.float32(0.03)  # keeps the square root from stretching the noise of deep shadows
LEAST_CONTRAST = np.float32(0.02)  # so that the grain of a blank wall is not taken for a pattern
CUES_OF_A_CLICK = 6


class Seed(NamedTuple):
    """A click on a picture: its pixel, and whether that is inside the patch."""

    row: int
    column: int
    adds: bool


def to_tones(rgb: np.ndarray) -> np.ndarray:
    """Three opponent tones, in which distances are roughly as seen, for 3 x rows x columns."""
    return np.einsum("tb,brc->trc", OPPONENTS, np.sqrt(rgb + BLACK_LEVEL))


def blur(planes: np.ndarray, passes: int = 1) -> np.ndarray:
    """The 3 x 3 binomial filter over the last two axes, so many times, and true up to the rim."""
    for _ in range(2 * passes):
        padded = np.concatenate([planes[..., :1, :], planes, planes[..., -1:, :]], axis=-2)
        pairs = padded[..., 1:, :] + padded[..., :-1, :]
        sums = pairs[..., 1:, :] + pairs[..., :-1, :]
        planes = sums.swapaxes(-1, -2) * np.float32(0.25)
    return planes


class Cues:
    """The cues of one picture, which is RGB x rows x columns from 0 to 1, with even sides."""

    def __init__(self, rgb: np.ndarray) -> None:
        tones = to_tones(rgb)
        contrast = np.sqrt(tones.var(axis=(1, 2)).sum()) + LEAST_CONTRAST
        self._tones = tones / contrast
        self._soft_tones = blur(self._tones)
        grain = halve(_length(self._tones - self._soft_tones)[None])
        roughness = np.log(blur(grain) + np.float32(0.02))
        # At half the size: the colour and the roughness of a neighbourhood.
        self._looks = np.concatenate([blur(halve(self._tones)), roughness])
        self._of_seed: dict[Seed, np.ndarray] = {}

    def planes(self, seeds: Sequence[Seed], before: np.ndarray) -> np.ndarray:
        """The network's input, 17 x rows x columns.

        At least one of the seeds adds. `before` is the patch as it was before the last of them.
        """
        nearness = np.zeros((2, CUES_OF_A_CLICK, *self._tones.shape[1:]), np.float32)
        for seed in seeds:
            if seed not in self._of_seed:
                self._of_seed[seed] = self._nearness_to(seed.row, seed.column)
            of_its_kind = nearness[int(seed.adds)]
            np.maximum(of_its_kind, self._of_seed[seed], out=of_its_kind)
        inside = [self._soft_tones[:, seed.row, seed.column] for seed in seeds if seed.adds]
        tones = np.arcsinh(self._tones - np.mean(inside, axis=0)[:, None, None])
        roughness = _double(self._looks[3:]) + np.float32(2)
        return np.concatenate([tones, roughness, before[None], *(3 * nearness)], dtype=np.float32)

    def _nearness_to(self, row: int, column: int) -> np.ndarray:
        """Six planes that are 1 at a pixel, and fall towards 0 by six kinds of distance from it."""
        coarse = (row // 2, column // 2)
        by_colour = _length(self._tones - self._soft_tones[:, row, column, None, None])
        by_look = _length(self._looks - self._looks[:, coarse[0], coarse[1], None, None])

        # With a high power, a path costs about as much as its worst pixel: a wand's tolerance.
        toll = np.square(np.square(by_colour))
        by_barrier = _path_costs(toll[:, 1:] + toll[:, :-1], toll[1:] + toll[:-1], (row, column))
        across = np.square(np.diff(self._looks, axis=2)).sum(0)
        down = np.square(np.diff(self._looks, axis=1)).sum(0)
        by_edges = _path_costs(across, down, coarse)

        rows, columns = (np.arange(side, dtype=np.float32) for side in by_colour.shape)
        apart_px = np.sqrt((rows[:, None] - row) ** 2 + (columns - column) ** 2)
        planes = [
            1 / (1 + by_colour),
            _double(1 / (1 + by_look)),
            1 / (1 + 0.5 * np.sqrt(np.sqrt(by_barrier))),
            _double(1 / (1 + np.sqrt(by_edges))),
            1 / (1 + apart_px / 16),
            np.maximum(1 - apart_px / 4, 0),
        ]
        return np.array(planes, np.float32)


def _path_costs(across: np.ndarray, down: np.ndarray, start: tuple[int, int]) -> np.ndarray:
    """The cost of the cheapest path from a pixel to each, given those of steps right and down."""
    rows = len(across)
    columns = down.shape[1]
    count = rows * columns
    # Each pixel has two links. At the right and lower rims they lead back to the pixel itself.
    costs = np.ones((rows, columns, 2))
    costs[:, :-1, 0] = across + 1e-6
    costs[:-1, :, 1] = down + 1e-6
    targets = np.arange(count, dtype=np.int32).repeat(2).reshape(costs.shape)
    targets[:, :-1, 0] += 1
    targets[:-1, :, 1] += columns
    offsets = np.arange(0, 2 * count + 1, 2, dtype=np.int32)
    links = sparse.csr_matrix((costs.ravel(), targets.ravel(), offsets), (count, count))
    totals = csgraph.dijkstra(links, directed=False, indices=start[0] * columns + start[1])
    return totals.reshape(rows, columns).astype(np.float32)


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(vectors).sum(0))


def _double(planes: np.ndarray) -> np.ndarray:
    return planes.repeat(2, axis=-1).repeat(2, axis=-2)
