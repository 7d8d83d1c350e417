"""The one training-sample step: from example polygons to labelled pixels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.errors import UnusableInput, format_list
from ..base.grid import Grid
from ..base.job import Job
from ..base.messages import tr, tr_plural
from ..base.windows import Window, cluster_pixels
from ..features.colour import pick_pixels
from ..legend.legend import Legend
from ..maps.labelled import LabelledPolygons
from ..raster.orthophoto import Orthophoto, Tile
from ..regions.shapes import Shape

Describer = Callable[[Tile, np.ndarray, np.ndarray], np.ndarray]
"""Gives features x pixels for the given rows and columns of a tile."""

# Enough for any mean and covariance, and few enough to keep memory flat.
MOST_PER_CLASS = 100_000
MOST_IN_ALL = 1_000_000
GOLDEN_FRACTION = 0.6180339887  # its multiples never fall into step with a polygon's rows


@dataclass(frozen=True)
class Samples:
    """One row for each pixel: its features, colour from 0 to 1, class code and polygon's id."""

    features: np.ndarray
    rgb: np.ndarray
    code: np.ndarray
    polygon: np.ndarray

    def __getitem__(self, which: np.ndarray) -> Samples:
        return Samples(self.features[which], self.rgb[which], self.code[which], self.polygon[which])

    @classmethod
    def concatenate(cls, parts: Sequence[Samples]) -> Samples:
        """All the samples of several sets, in order."""
        return cls(
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.rgb for part in parts]),
            np.concatenate([part.code for part in parts]),
            np.concatenate([part.polygon for part in parts]),
        )

    def weights(self) -> np.ndarray:
        """A weight for each sample, such that each class has 1 in all.

        A polygon counts by the root of its number of pixels, since those are much alike.
        """
        _, polygon, sizes = np.unique(self.polygon, return_inverse=True, return_counts=True)
        weights = sizes[polygon] ** -0.5
        for code in np.unique(self.code):
            own = self.code == code
            weights[own] /= weights[own].sum()
        return weights

    def folds(self, count: int) -> np.ndarray:
        """Deal each class's polygons into groups to hold out: the group of each sample, from 0.

        It is -1 for a class with only one polygon, which cannot be spared.
        """
        folds = np.full(len(self.code), -1)
        for code in np.unique(self.code).tolist():
            own = self.code == code
            polygons, place = np.unique(self.polygon[own], return_inverse=True)
            if len(polygons) > 1:
                folds[own] = (place + code) % count
        return folds

    def balanced(self, per_class: int) -> Samples:
        """Equally many samples of each class, drawn at random by their `weights`."""
        rng = np.random.default_rng(0)
        weights = self.weights()
        drawn = []
        for code in np.unique(self.code):
            own = np.flatnonzero(self.code == code)
            drawn.append(rng.choice(own, per_class, p=weights[own]))
        return self[np.concatenate(drawn)]


@dataclass(frozen=True)
class Examples:
    """Training polygons of at least two classes, each of which has pixels on the image."""

    polygons: LabelledPolygons

    @classmethod
    def of(
        cls, shapes: Sequence[Shape], grid: Grid, job: Job, not_decay: Sequence[str] = ()
    ) -> Examples:
        """From shapes that are named after their classes. No pixel of the photo is read."""
        polygons = LabelledPolygons.of(shapes, grid, job, "training", not_decay)
        if len(polygons.legend) < 2:
            raise UnusableInput(
                tr(
                    "The training layer has only one class, “{name}”. "
                    "Draw examples of at least two classes, sound surface included.",
                    name=polygons.legend.classes[0].name,
                )
            )
        _require_every_class(polygons.legend, polygons.codes[polygons.runs.value])
        return cls(polygons)

    @property
    def legend(self) -> Legend:
        """The classes, with codes from 1 on."""
        return self.polygons.legend

    def polygon_pixels(self) -> np.ndarray:
        """The number of pixels that each polygon covers."""
        runs = self.polygons.runs
        return np.bincount(runs.value, runs.length, len(self.polygons.codes)).astype(np.int64)

    def sample(
        self,
        photo: Orthophoto,
        describe: Describer,
        job: Job,
        margin: int = 0,
        per_class: int = MOST_PER_CLASS,
    ) -> Samples:
        """Describe up to about `per_class` pixels of each class, and log what was found.

        `describe` gets tiles with `margin` pixels around those that it is asked about.
        """
        positions, polygon = self._pick(min(per_class, MOST_IN_ALL // len(self.legend)))
        rows, columns = np.divmod(positions, self.polygons.runs.stride)
        ids = self.polygons.ids

        def gather(cluster: tuple[Window, np.ndarray]) -> tuple[np.ndarray, ...]:
            window, members = cluster
            tile = photo.read(window, margin)
            top, left = tile.origin
            members = members[tile.valid[rows[members] - top, columns[members] - left]]
            pixels = (rows[members] - top, columns[members] - left)
            return describe(tile, *pixels).T, pick_pixels(tile, *pixels).rgb().T, polygon[members]

        gathered = job.map(gather, cluster_pixels(rows, columns))
        features, rgb, found = map(np.concatenate, zip(*gathered))
        empty = ids[np.setdiff1d(polygon, found)]
        if len(empty):
            job.warn(
                tr(
                    "Training polygons on empty parts of the image are skipped: {ids}.",
                    ids=format_list(empty),
                )
            )
        samples = Samples(features, rgb, self.polygons.codes[found], ids[found])
        _require_every_class(self.legend, samples.code)
        _log_classes(self.legend, samples, job)
        return samples

    def _pick(self, per_class: int) -> tuple[np.ndarray, np.ndarray]:
        """Positions of pixels, each once, and the indexes of their polygons.

        Small polygons keep every pixel. A large one is cut into as many equal stretches as it may
        keep pixels, and gives one from each.
        """
        sizes = self.polygon_pixels()
        quotas = sizes.copy()
        for entry in self.legend:
            own = self.polygons.codes == entry.code
            quotas[own] = np.minimum(sizes[own], fair_share(sizes[own], per_class))
        polygon = np.repeat(np.arange(len(sizes)), quotas)
        stretch = np.arange(len(polygon)) - (np.cumsum(quotas) - quotas)[polygon]
        start = stretch * sizes[polygon] // quotas[polygon]
        stop = (stretch + 1) * sizes[polygon] // quotas[polygon]
        ranks = start + (stretch * GOLDEN_FRACTION % 1 * (stop - start)).astype(np.int64)
        ranks += (np.cumsum(sizes) - sizes)[polygon]
        positions, first = np.unique(self.polygons.runs.positions(ranks), return_index=True)
        return positions, polygon[first]


def fair_share(sizes: np.ndarray, total: int) -> int:
    """The most that any one may keep, so that all together keep about `total`.

    >>> fair_share(np.array([10, 500, 900]), 100)  # 10 + 45 + 45
    45
    """
    ordered = np.sort(sizes)
    left_by_smaller = total - (np.cumsum(ordered) - ordered)
    shares = left_by_smaller // np.arange(len(ordered), 0, -1)
    return max(1, int(shares.max()))


def _log_classes(legend: Legend, samples: Samples, job: Job) -> None:
    for entry in legend:
        own = samples.code == entry.code
        red, green, blue = 255 * samples.rgb[own].mean(0, dtype=float)
        job.info(
            tr_plural(
                "Examples of {name}: {pixels:,} pixels in {count} polygon, "
                "mean colour RGB {red:.0f}, {green:.0f}, {blue:.0f}.",
                "Examples of {name}: {pixels:,} pixels in {count} polygons, "
                "mean colour RGB {red:.0f}, {green:.0f}, {blue:.0f}.",
                len(np.unique(samples.polygon[own])),
                name=entry.label,
                pixels=own.sum(),
                red=red,
                green=green,
                blue=blue,
            )
        )


def _require_every_class(legend: Legend, codes: np.ndarray) -> None:
    present = set(np.unique(codes).tolist())
    empty = [entry.label for entry in legend if entry.code not in present]
    if empty:
        raise UnusableInput(
            tr(
                "No usable training pixels are left for “{names}”: its polygons lie outside the "
                "image, on empty parts of it, or under those of another class.",
                names=format_list(empty),
            )
        )
