"""A rough map of the part of a photo that is on the screen, in a fraction of a second.

It has two of the judges of deep.py, texture and the network, but they learn from few samples and
see the photo no finer than the screen does. All that does not change from stroke to stroke is
worked out once and kept.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..base.algebra import pick_classes
from ..base.job import Job
from ..base.windows import Window, join_tile_rows, tile_windows
from ..features.cells import CellGrid
from ..features.texture import MARGIN, surroundings
from ..features.view import PhotoView, centres, interpolate
from .colour import probabilities_in_chunks
from .examples import Samples
from .logistic import Logistic
from .texture import fit_surroundings

PIECE_SPOTS = 256  # the side of the pieces that are described at once
TEXTURE_SAMPLES_IN_ALL = 1800
NETWORK_SAMPLES_IN_ALL = 240
UNLABELLED_SAMPLES = 200
MOST_PLACES = 4000  # at which the network's features are kept, with 6 kB each


@dataclass(frozen=True)
class Scene:
    """A window of a view, described in spots of 2 x 2 of the view's pixels.

    `features` is those of `surroundings` x rows x columns, and `valid` marks what the photo shows.
    """

    view: PhotoView
    spots: Window
    features: np.ndarray
    valid: np.ndarray

    @classmethod
    def of(cls, view: PhotoView, window: Window, job: Job) -> Scene:
        """For a window of the photo."""
        spot_px = round(2 * view.step)
        spots = Window(*(edge // spot_px for edge in window.aligned(spot_px)))

        def describe(piece: Window) -> tuple[Window, np.ndarray]:
            corner = (spots.top, spots.left) * 2
            tile = view.read(Window(*(2 * np.add(piece, corner)).tolist()), MARGIN)
            rows, columns = (slice(span.start // 2, span.stop // 2) for span in tile.core)
            valid = tile.valid[tile.core][None, ::2, ::2]
            return piece, np.vstack([surroundings(tile, rows, columns), valid])

        pieces = job.map(describe, tile_windows(spots.shape, PIECE_SPOTS, PIECE_SPOTS))
        planes = np.concatenate(list(join_tile_rows(pieces, spots.shape[1])), axis=1)
        return cls(view, spots, planes[:-1], planes[-1] > 0)

    @property
    def spot_px(self) -> int:
        """A spot's side in the photo's pixels."""
        return round(2 * self.view.step)

    @property
    def window(self) -> Window:
        """The pixels of the photo that it covers."""
        return Window(*(edge * self.spot_px for edge in self.spots))

    def holds(self, places: np.ndarray) -> bool:
        """Whether it covers all of places x (row, column) of the photo."""
        top, left, bottom, right = self.window
        return bool(((places >= (top, left)) & (places < (bottom, right))).all())

    def features_at(self, places: np.ndarray) -> np.ndarray:
        """Places x features, for places x (row, column) of the photo that it holds."""
        rows, columns = (places // self.spot_px - (self.spots.top, self.spots.left)).T
        return self.features[:, rows, columns].T


@dataclass(frozen=True)
class NetworkScene:
    """The network's features x rows x columns in a window, at places `spacing_px` apart."""

    window: Window
    spacing_px: float
    features: np.ndarray

    @classmethod
    def of(cls, grid: CellGrid, window: Window, job: Job) -> NetworkScene:
        """For a window of the photo."""
        spacing_px = max(grid.cell_px, math.sqrt(math.prod(window.shape) / MOST_PLACES))
        shape = [math.ceil(side / spacing_px) for side in window.shape]
        places = (np.indices(shape).reshape(2, -1).T + 0.5) * spacing_px + (window.top, window.left)
        features = np.ascontiguousarray(grid.features_at(places, job).T)
        return cls(window, spacing_px, features.reshape(-1, *shape))

    def features_at(self, places: np.ndarray) -> np.ndarray:
        """Places x features: those of the nearest kept place."""
        nearest = ((places - (self.window.top, self.window.left)) / self.spacing_px).astype(int)
        rows, columns = np.clip(nearest, 0, np.array(self.features.shape[1:]) - 1).T
        return self.features[:, rows, columns].T


@dataclass(frozen=True)
class NetworkAdvice:
    """What the last full training has left for drafts.

    `weight` is the network's share in its blend. `by_example` has samples x features by an
    example's id, and `unlabelled` the features of places all over the wall.
    """

    scene: NetworkScene
    weight: float
    by_example: Mapping[int, np.ndarray]
    unlabelled: np.ndarray


def draft_layers(
    scene: Scene,
    samples: Samples,
    places: np.ndarray,
    advice: NetworkAdvice | None,
    job: Job,
) -> np.ndarray:
    """Codes and confidence in percent, as 2 x rows x columns of the scene's spots.

    `samples` have the features of `TextureClassifier` in the scene's view, and lie at `places`.
    """
    per_class = TEXTURE_SAMPLES_IN_ALL // int(samples.code.max())
    perceptron = fit_surroundings(samples, scene.view.photo.bands.count, job, per_class)
    blended = probabilities_in_chunks(perceptron, scene.features)
    by_network = _network_opinion(scene, samples, places, advice, job) if advice else None
    if advice and by_network is not None:
        blended += advice.weight * (by_network - blended)
    return pick_classes(blended, blended) * scene.valid


def _network_opinion(
    scene: Scene, samples: Samples, places: np.ndarray, advice: NetworkAdvice, job: Job
) -> np.ndarray | None:
    """Classes x rows x columns of spots; None while the network has not seen every class."""
    described = _with_network_features(scene, samples, places, advice)
    classes = int(samples.code.max())
    if len(np.unique(described.code)) < classes:
        return None
    unlabelled = advice.unlabelled[:: max(len(advice.unlabelled) // UNLABELLED_SAMPLES, 1)]
    per_class = max(NETWORK_SAMPLES_IN_ALL // classes, 1)
    logistic = Logistic.fit(described, unlabelled, job, rounds=1, per_class=per_class)
    features = advice.scene.features
    by_place = logistic.probabilities(features.reshape(len(features), -1))
    spots_per_place = advice.scene.spacing_px / scene.spot_px
    rows, columns = (centres(0, side, spots_per_place) for side in scene.spots.shape)
    return interpolate(by_place.reshape(classes, *features.shape[1:]), rows, columns)


def _with_network_features(
    scene: Scene, samples: Samples, places: np.ndarray, advice: NetworkAdvice
) -> Samples:
    """Some samples of each example that the network has seen, or that lies in the scene."""
    ids = np.unique(samples.polygon).tolist()
    per_example = 2 * NETWORK_SAMPLES_IN_ALL // len(ids) + 1
    chosen = [np.empty(0, int)]
    features = [advice.unlabelled[:0]]
    for example in ids:
        own = np.flatnonzero(samples.polygon == example)
        own = own[:: len(own) // per_example + 1]
        if example in advice.by_example:
            known = advice.by_example[example]
            features.append(known[np.arange(len(own)) * len(known) // len(own)])
        elif scene.holds(places[own]):
            features.append(advice.scene.features_at(places[own]))
        else:
            continue
        chosen.append(own)
    return replace(samples[np.concatenate(chosen)], features=np.concatenate(features))
