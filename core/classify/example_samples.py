"""Samples of each example, read once however often the other examples change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..base.errors import UnusableInput
from ..base.job import Job
from ..base.messages import tr
from ..base.windows import cluster_pixels
from ..features.colour import pick_pixels
from ..legend.legend import Legend
from ..legend.naming import stated_roles
from ..legend.words import distinct_names, name_key
from ..raster.orthophoto import Orthophoto
from ..regions.rasterizing import rasterize_shapes
from ..regions.shapes import Shape
from .deep_samples import surroundings_at
from .draft import Scene
from .examples import Samples

SAMPLES_PER_EXAMPLE = 300


@dataclass(frozen=True)
class _Sampled:
    """Samples x (row, column), samples x bands and, by a view's step, samples x surroundings."""

    places: np.ndarray
    bands: np.ndarray
    surroundings: dict[float, np.ndarray] = field(default_factory=dict)


class ExampleSamples:
    """The samples of one photo's examples. Use it from one thread at a time."""

    def __init__(self, photo: Orthophoto) -> None:
        self._photo = photo
        self._by_outline: dict[bytes, _Sampled] = {}

    def describe(self, shapes: Sequence[Shape], scene: Scene, job: Job) -> None:
        """Sample the examples that are new, describe all in the scene's view, and forget others."""
        known = self._by_outline
        self._by_outline = {
            _outline(shape): known.get(_outline(shape)) or self._sample(shape, job)
            for shape in shapes
        }
        step = scene.view.step
        for sampled in self._by_outline.values():
            if step in sampled.surroundings or not len(sampled.places):
                continue
            if scene.holds(sampled.places):
                sampled.surroundings[step] = scene.features_at(sampled.places)
            else:
                sampled.surroundings[step] = surroundings_at(scene.view, sampled.places, job)

    def places(self, shapes: Sequence[Shape]) -> np.ndarray:
        """Samples x (row, column), of examples that have been described."""
        return np.vstack([self._by_outline[_outline(shape)].places for shape in shapes])

    def labelled(self, shapes: Sequence[Shape], step: float) -> tuple[Samples, np.ndarray, Legend]:
        """Samples with the features of `TextureClassifier`, their places, and their classes."""
        shapes = [shape for shape in shapes if len(self._by_outline[_outline(shape)].places)]
        stated = stated_roles((shape.name, shape.role) for shape in shapes)
        legend = Legend.named(distinct_names(shape.name for shape in shapes), stated=stated)
        if len(legend) < 2:
            raise UnusableInput(tr("Paint examples of at least two classes on the photo."))
        codes = legend.codes
        parts = []
        for shape in shapes:
            sampled = self._by_outline[_outline(shape)]
            count = len(sampled.places)
            features = np.hstack([sampled.bands, sampled.surroundings[step]])
            code = np.full(count, codes[name_key(shape.name)], np.uint8)
            parts.append(Samples(features, sampled.bands[:, :3], code, np.full(count, shape.id)))
        return Samples.concatenate(parts), self.places(shapes), legend

    def _sample(self, shape: Shape, job: Job) -> _Sampled:
        photo = self._photo
        runs = rasterize_shapes([shape], photo.grid, job.quiet())
        area = int(runs.length.sum())
        places = [np.empty((0, 2), int)]
        bands = [np.empty((0, photo.bands.count), np.float32)]
        ranks = np.random.default_rng(0).choice(area, min(area, SAMPLES_PER_EXAMPLE), replace=False)
        rows, columns = np.divmod(runs.positions(np.sort(ranks)), runs.stride)
        for window, members in cluster_pixels(rows, columns) if area else ():
            tile = photo.read(window)
            pixels = pick_pixels(tile, rows[members] - window.top, columns[members] - window.left)
            places.append(np.column_stack([rows, columns])[members][pixels.valid])
            bands.append(pixels.scaled().T[pixels.valid])
        return _Sampled(np.vstack(places), np.vstack(bands))


def _outline(shape: Shape) -> bytes:
    return b"".join(ring.tobytes() for rings in shape.parts for ring in rings)
