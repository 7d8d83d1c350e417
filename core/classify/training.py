"""The one training-sample step: from example polygons to labelled pixels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import UnusableInput, listed
from ..geometry.runs import Runs
from ..geometry.shapes import Shape, cover
from ..job import Job, Window
from ..maps.legend import Legend, distinct_names
from ..maps.vocabulary import name_key
from ..raster.grid import Grid
from ..raster.orthophoto import Orthophoto, Tile

Describer = Callable[[Tile, np.ndarray, np.ndarray], np.ndarray]
"""Gives features x pixels for the given rows and columns of a tile."""

MOST_PER_CLASS, MOST_IN_ALL = 100_000, 1_000_000
GATHERING_CELL = 512


@dataclass(frozen=True)
class Samples:
    """One row per pixel: its features, its colour from 0 to 1, its class code and the id of its polygon."""

    features: np.ndarray
    rgb: np.ndarray
    code: np.ndarray
    polygon: np.ndarray

    def __getitem__(self, which: np.ndarray) -> Samples:
        return Samples(self.features[which], self.rgb[which], self.code[which], self.polygon[which])


@dataclass(frozen=True)
class Training:
    """Example polygons as runs, whose values index `codes` and `ids`."""

    legend: Legend
    runs: Runs
    codes: np.ndarray
    ids: np.ndarray

    @classmethod
    def of(cls, shapes: Sequence[Shape], grid: Grid, job: Job, not_decay: Sequence[str] = ()) -> Training:
        """Check the polygons against the image's grid. No pixel is read yet, so a refusal comes at once."""
        if skipped := [shape.id for shape in shapes if not shape.name.strip() or not shape.parts]:
            job.warn(f"Training features without a class or without a geometry are skipped: {listed(skipped)}.")
        shapes = [shape for shape in shapes if shape.name.strip() and shape.parts]
        legend = Legend.named(distinct_names(shape.name for shape in shapes), not_decay)
        if len(legend) < 2:
            found = f"only one class, “{legend.classes[0].name}”" if len(legend) else "no polygon with a class"
            raise UnusableInput(
                f"The training layer has {found}. Draw examples of at least two classes, sound surface included."
            )
        if len(legend) == len(shapes) > 10:
            job.warn("Every training polygon is a class of its own: check that the class field is not an id.")
        code_of = {name_key(entry.name): entry.code for entry in legend}
        codes = np.array([code_of[name_key(shape.name)] for shape in shapes], np.uint8)
        ids = np.array([shape.id for shape in shapes])

        runs = cover(shapes, grid)
        if not len(runs):
            raise UnusableInput(
                "All training polygons lie outside the image: check that they were drawn on it, and their CRS."
            )
        if len(missing := np.delete(ids, runs.value)):
            job.warn(f"Training polygons outside the image, or smaller than a pixel, are skipped: {listed(missing)}.")
        disputed = Runs.joined([runs[codes[runs.value] == entry.code].union() for entry in legend]).covered_twice()
        if len(disputed):
            involved = ids[np.unique(runs.cut_to(disputed)[0].value)]
            job.warn(
                f"{disputed.length.sum():,} pixels claimed by two classes are left out: polygons {listed(involved)}."
            )
            runs = runs.outside(disputed)
        _require_every_class(legend, codes[runs.value])
        return cls(legend, runs, codes, ids)

    def sample(
        self, photo: Orthophoto, describe: Describer, job: Job, margin: int = 0, per_class: int = MOST_PER_CLASS
    ) -> Samples:
        positions, polygon = self._picked(min(per_class, MOST_IN_ALL // len(self.legend)))
        rows, columns = np.divmod(positions, self.runs.stride)
        cells = rows // GATHERING_CELL * self.runs.stride + columns // GATHERING_CELL
        order = np.argsort(cells, kind="stable")

        def gather(members: np.ndarray) -> tuple[np.ndarray, ...]:
            row, column = rows[members], columns[members]
            window = Window(int(row.min()), int(column.min()), int(row.max()) + 1, int(column.max()) + 1)
            tile = photo.read(window, margin)
            row, column = row - window.top + tile.core[0].start, column - window.left + tile.core[1].start
            valid = tile.valid[row, column]
            row, column = row[valid], column[valid]
            rgb = Tile(tile.bands[:, row, column], valid[valid], tile.white).rgb()
            return describe(tile, row, column).T, rgb.T, polygon[members[valid]]

        gathered = job.map(gather, np.split(order, np.flatnonzero(np.diff(cells[order])) + 1))
        features, rgb, found = map(np.concatenate, zip(*gathered))
        if len(empty := self.ids[np.setdiff1d(polygon, found)]):
            job.warn(f"Training polygons on empty parts of the image are skipped: {listed(empty)}.")
        samples = Samples(features, rgb, self.codes[found], self.ids[found])
        _require_every_class(self.legend, samples.code)
        for entry in self.legend:
            own = samples.code == entry.code
            colour = ", ".join(f"{value:.0f}" for value in 255 * samples.rgb[own].mean(0, dtype=float))
            polygons = len(np.unique(samples.polygon[own]))
            job.info(
                f"Examples of {entry.name}: {own.sum():,} pixels in {polygons} polygon(s), mean colour RGB {colour}."
            )
        return samples

    def _picked(self, per_class: int) -> tuple[np.ndarray, np.ndarray]:
        """Pixel positions, each once, and their polygons. Large polygons are thinned; small ones keep every pixel."""
        sizes = np.bincount(self.runs.value, self.runs.length, len(self.codes)).astype(np.int64)
        quotas = sizes.copy()
        for entry in self.legend:
            own = self.codes == entry.code
            quotas[own] = np.minimum(sizes[own], fair_share(sizes[own], per_class))
        polygon = np.repeat(np.arange(len(sizes)), quotas)
        nth = np.arange(len(polygon)) - (np.cumsum(quotas) - quotas)[polygon]
        # One pixel from each of equal stretches, at a place in it that does not fall into step with the rows.
        low, high = ((nth + end) * sizes[polygon] // quotas[polygon] for end in (0, 1))
        ranks = low + (nth * 0.6180339887 % 1 * (high - low)).astype(np.int64)
        positions, first = np.unique(
            self.runs.positions((np.cumsum(sizes) - sizes)[polygon] + ranks), return_index=True
        )
        return positions, polygon[first]


def fair_share(sizes: np.ndarray, total: int) -> int:
    """The most that any one may keep, so that all together keep about `total`."""
    ordered = np.sort(sizes)
    shares = (total - np.cumsum(ordered) + ordered) // np.arange(len(ordered), 0, -1)
    return max(1, int(shares.max()))


def _require_every_class(legend: Legend, codes: np.ndarray) -> None:
    counts = np.bincount(codes, minlength=256)
    if empty := [entry.name for entry in legend if not counts[entry.code]]:
        raise UnusableInput(
            f"No usable training pixels are left for “{listed(empty)}”: "
            "its polygons lie outside the image, on empty parts of it, or under those of another class."
        )
