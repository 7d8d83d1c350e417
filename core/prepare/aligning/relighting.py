"""Bringing a later photo into the light of an earlier one, without evening out what has changed.

For each colour band, in logarithms:  earlier = curve(later) + gradient(column, row).
The curve takes exposure, cast and the camera's tones. The gradient is a polynomial, which follows
a fall of light or a lens's dark corners, but cannot follow a patch.

Both are fitted to small cells of the two photos. The fit starts from the differences between
neighbouring cells: a cleaned surface, however large, upsets those only along its border. Cells
that then disagree with the commonest result have changed, and count only by those differences.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base.job import Job
from ...base.warp import Lattice
from ...base.windows import Window
from ...raster.resampling import Picture, Pixels
from .registration import Photo, PhotoPair, Registration, reduce_window

MOST_CELLS = 6000
SMALLEST_CELL = 3  # pixels a side; a single pixel's tone depends too much on sharpness
FEWEST_CELLS = 200
MOSTLY_UNCHANGED = 0.75  # of a cell, since two maps never agree along every edge
BLACK = 0.01  # of white, added before taking a logarithm
CLIPPED = 0.98  # of white; a brighter cell may have been brighter still
KNOTS = np.log(np.array([0, 0.03, 0.07, 0.13, 0.22, 0.33, 0.46, 0.62, 0.8, 1]) + BLACK)
CURVE_STEPS = 4096  # of the table by which a curve is applied
GRADIENT_DEGREES = (2, 4)  # the higher could follow a broad stain, so it must earn its place:
BETTER_FIT = 0.7  # by bringing the median miss down to this share
GRADIENT_NODES = 32  # along the longer side
# Costs, for each cell, of a bend in the curve, and of any correction at all. They decide only
# where few cells do: so tones that only new decay has go on in line with the others.
CURVE_STIFFNESS = 2e-4
PULL_TO_NONE = 1e-6
NEIGHBOUR_STEP = 2  # cells; nearer neighbours are so alike that noise would flatten the curve
SHADOW = 0.15  # of white; in darker cells a miss counts in levels, and not in percent
LEAST_NOISE = 0.008  # of a logarithm: one level in a mid-tone of 8 bits
CHANGED_NOISES = 3.0  # a cell that misses by this many times the noise has changed
ROUNDS = 8
MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Relighting:
    """`curves` is bands x `KNOTS`, of logarithms of gains. `gains` has a factor for each band.

    One band's curve and gain serve for any number of bands.
    """

    curves: np.ndarray
    gains: Lattice

    @classmethod
    def fit(
        cls,
        pair: PhotoPair,
        found: Registration,
        job: Job,
        unchanged: Callable[[Window], np.ndarray] | None = None,
    ) -> Relighting | None:
        """From the overlap of two registered photos. None if too little of it is usable.

        Any `unchanged` gives, for a window of the earlier photo, the only pixels to go by.
        """
        factor = max(pair.earlier.factor_for(found.box.shape, MOST_CELLS), SMALLEST_CELL)
        detail = pair.earlier.factor
        cells = reduce_window(found.box, factor)
        earlier, valid = pair.earlier.reduced(factor).read(cells)
        laid = pair.laid(found.warp, found.box, detail)
        later, later_valid = laid.reduced(factor // detail).read(cells)
        if unchanged:
            valid = valid & (_shares(unchanged, pair, factor, job)[cells.slices] > MOSTLY_UNCHANGED)
        if len(earlier) != len(later):  # one photo is grey
            earlier = earlier.mean(0, keepdims=True)
            later = later.mean(0, keepdims=True)

        usable = valid & later_valid & (np.maximum(earlier, later) < CLIPPED)
        if usable.sum((1, 2)).min() < FEWEST_CELLS:
            return None
        rows, columns = np.mgrid[cells.slices]
        centres = (np.dstack([columns, rows]) + 0.5) * factor

        def fit_bands(degree: int) -> list[_BandFit]:
            terms = _gradient_terms(centres, found.box, degree)
            return [_fit_band(*band, terms) for band in zip(earlier, later, usable)]

        plain, supple = job.map(fit_bands, GRADIENT_DEGREES)
        is_better = sum(fit.miss for fit in supple) < BETTER_FIT * sum(fit.miss for fit in plain)
        fits = supple if is_better else plain
        gains = Lattice.covering(found.box, max(found.box.shape) / GRADIENT_NODES, len(fits))
        terms = _gradient_terms(gains.nodes(), found.box, GRADIENT_DEGREES[is_better])
        at_nodes = [np.exp(np.clip(terms @ fit.gradient, *fit.limits)) for fit in fits]
        return cls(np.array([fit.curve for fit in fits]), gains.with_values(np.array(at_nodes).T))

    @cached_property
    def _tables(self) -> np.ndarray:
        """For each band, what each of `CURVE_STEPS` tones becomes, with `BLACK` still added."""
        tones = np.linspace(0, 1, CURVE_STEPS) + BLACK
        gains = [np.exp(np.interp(np.log(tones), KNOTS, curve)) for curve in self.curves]
        return np.asarray(tones * gains, np.float32)

    def apply(self, colours: np.ndarray, window: Window, white: float = 1.0) -> np.ndarray:
        """A window's colour bands x rows x columns of float32, in the earlier light."""
        gains = self.gains.over(window)
        relit = np.empty_like(colours)
        for band, values in enumerate(colours):
            own = band if len(self.curves) == len(colours) else 0
            steps = (values * np.float32((CURVE_STEPS - 1) / white) + np.float32(0.5)).astype(int)
            (self._tables[own] * np.float32(white)).take(steps, mode="clip", out=relit[band])
            relit[band] *= gains[own]
        relit -= np.float32(BLACK * white)
        return np.clip(relit, 0, white, out=relit)

    def relit(self, laid: Picture) -> Picture:
        """A picture of colours from 0 to 1, on the earlier photo's pixels, in the earlier light."""

        def read(window: Window) -> Pixels:
            colours, valid = laid.read(window)
            return self.apply(colours, window), valid

        return Picture(laid.shape, read, laid.cost)

    def to_json(self) -> dict[str, Any]:
        """In types that JSON can hold."""
        return {"curves": self.curves.tolist(), "gains": self.gains.to_json()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Relighting:
        """What `to_json` gave."""
        curves = np.array(stored["curves"], float).reshape(-1, len(KNOTS))
        return cls(curves, Lattice.from_json(stored["gains"]))


class _BandFit(NamedTuple):
    """The curve at `KNOTS`, the gradient's coefficients, and the cells' median miss.

    `limits` are the gradient's extremes on the cells: beyond those, a polynomial runs wild.
    """

    curve: np.ndarray
    gradient: np.ndarray
    limits: tuple[float, float]
    miss: float


class _Equations(NamedTuple):
    """n x unknowns, the n values that they should give, and how much a miss of each matters."""

    design: np.ndarray
    wanted: np.ndarray
    sureness: np.ndarray

    def misses(self, solution: np.ndarray) -> np.ndarray:
        return np.asarray(np.abs(self.wanted - self.design @ solution) * self.sureness)

    def weights(self, solution: np.ndarray, noise: float) -> np.ndarray:
        """Tukey's biweight, which falls to nothing for what has changed."""
        shares = self.misses(solution) / (CHANGED_NOISES * noise)
        return np.asarray((np.maximum(1 - shares**2, 0) * self.sureness) ** 2)


def _shares(
    mask: Callable[[Window], np.ndarray], pair: PhotoPair, factor: int, job: Job
) -> np.ndarray:
    """The share of each cell of `factor` pixels a side that a mask of the earlier photo covers."""

    def read(window: Window) -> Pixels:
        return mask(window)[None], np.ones(window.shape, bool)

    overview = Photo.of(Picture(pair.earlier.picture.shape, read), job.quiet())
    (shares,), _ = overview.reduced(factor).whole()
    return np.asarray(shares)


def _gradient_terms(points: np.ndarray, box: Window, degree: int) -> np.ndarray:
    """The polynomial's terms, but for its constant, along a last axis in place of (column, row)."""
    rows, columns = box.shape
    x = 2 * (points[..., 0] - box.left) / columns - 1
    y = 2 * (points[..., 1] - box.top) / rows - 1
    terms = np.polynomial.legendre.legvander2d(x, y, [degree, degree])
    degrees = np.add.outer(np.arange(degree + 1), np.arange(degree + 1)).ravel()
    return np.asarray(terms[..., (degrees > 0) & (degrees <= degree)])


def _fit_band(
    earlier: np.ndarray, later: np.ndarray, usable: np.ndarray, terms: np.ndarray
) -> _BandFit:
    """From rows x columns of cells, and the gradient's terms at each."""
    tones = np.log(np.maximum(later, 0) + BLACK)
    wanted = np.log(np.maximum(earlier, 0) + BLACK) - tones
    knot_shares = np.dstack([np.interp(tones, KNOTS, unit) for unit in np.eye(len(KNOTS))])
    design = np.dstack([knot_shares, terms])
    sureness = np.minimum((earlier + BLACK) / SHADOW, 1) * usable
    cells = _Equations(design[usable], wanted[usable], sureness[usable])
    steps = _between_neighbours(design, wanted, sureness)

    solution = np.zeros(design.shape[-1])
    noise = LEAST_NOISE
    for _ in range(ROUNDS if len(steps.wanted) else 0):
        noise = max(MAD_TO_DEVIATION * float(np.median(steps.misses(solution))), LEAST_NOISE)
        solution = _solve(steps.design, steps.wanted, steps.weights(solution, noise))
    solution[: len(KNOTS)] += _commonest(cells.wanted - cells.design @ solution)
    both = _Equations(*map(np.concatenate, zip(cells, steps)))
    for _ in range(ROUNDS):
        solution = _solve(both.design, both.wanted, both.weights(solution, noise))

    curve, gradient = np.split(solution, [len(KNOTS)])
    seen = terms[usable] @ gradient
    miss = max(float(np.median(cells.misses(solution))), LEAST_NOISE)
    return _BandFit(curve, gradient, (seen.min(), seen.max()), miss)


def _between_neighbours(design: np.ndarray, wanted: np.ndarray, sureness: np.ndarray) -> _Equations:
    """The equations of the differences between cells, from those of rows x columns of cells."""

    def pairs(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each cell that has a neighbour below it or to its right, and that neighbour."""
        step = NEIGHBOUR_STEP
        in_line = (-1, *cells.shape[2:])
        first = [cells[:-step].reshape(in_line), cells[:, :-step].reshape(in_line)]
        second = [cells[step:].reshape(in_line), cells[:, step:].reshape(in_line)]
        return np.concatenate(first), np.concatenate(second)

    pair_sureness = np.minimum(*pairs(sureness))
    usable = pair_sureness > 0
    return _Equations(
        np.subtract(*pairs(design))[usable],
        np.subtract(*pairs(wanted))[usable],
        pair_sureness[usable],
    )


def _solve(design: np.ndarray, wanted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted least squares, with the costs of bending the curve and of correcting at all."""
    slopes = np.diff(np.eye(len(KNOTS)), axis=0) / np.diff(KNOTS)[:, None]
    bends = np.diff(slopes, axis=0)
    costs = PULL_TO_NONE * np.eye(design.shape[1])
    costs[: len(KNOTS), : len(KNOTS)] += CURVE_STIFFNESS * bends.T @ bends
    weighted = design.T * (weights / max(weights.sum(), 1))
    return np.linalg.solve(weighted @ design + costs, weighted @ wanted)


def _commonest(values: np.ndarray) -> float:
    """The middle of the shortest range that holds a third of the values."""
    ordered = np.sort(values)
    third = len(ordered) // 3
    start = int((ordered[third:] - ordered[: len(ordered) - third]).argmin())
    return float(ordered[start + third // 2])
