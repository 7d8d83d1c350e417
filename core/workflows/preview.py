"""The live map of the part of a photo that is in view, while its examples are being painted.

A `draft` answers a stroke at once. `train` and `refine` then give the very map that "Classify by
appearance" makes from the same examples. Drafts and refinements may each have a thread.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..base.job import Job
from ..base.windows import Window, join_tile_rows, tile_windows
from ..classify.deep_training import DeepTraining, train_deep
from ..classify.draft import NetworkAdvice, NetworkScene, Scene, draft_layers
from ..classify.example_samples import ExampleSamples
from ..classify.examples import Examples
from ..features.cache import FEATURE_COUNT
from ..features.view import PhotoView, kept_views
from ..legend.legend import Legend
from ..maps.cleanup import remove_specks
from ..measure.cross_validation import CrossValidation, Suspect
from ..raster.orthophoto import Orthophoto
from ..raster.sampling import shift_window
from ..regions.shapes import Shape
from ..settings.classify import DeepSettings

MOST_DRAFT_SPOTS = 300_000  # so that a draft is painted in a tenth of a second
REFINED_PIECE_PX = 768  # small enough for a cancelled refinement to end soon
KEPT_SCENES = 3
KEPT_SAMPLES_PER_EXAMPLE = 64
# "Where next?" looks for doubt in squares of this share of the wall's longer side.
DOUBT_SQUARE_SHARE = 1 / 14


@dataclass(frozen=True, eq=False)
class Picture:
    """Class codes of `legend` over a `window` of the photo, each for a square of `step` pixels."""

    window: Window
    step: int
    codes: np.ndarray
    legend: Legend


@dataclass(frozen=True)
class Learned:
    """A full training, and the legend of its examples."""

    training: DeepTraining
    legend: Legend


class Preview:
    """Keeps what it has seen of one photo. Every example has an id, which no other ever gets."""

    def __init__(self, photo: Orthophoto) -> None:
        self._photo = photo
        self._training_views = kept_views(photo)
        self._draft_views = kept_views(photo)
        self._samples = ExampleSamples(photo)
        self._scenes: dict[Window, Scene] = {}
        self._advice: NetworkAdvice | None = None

    def look_at(self, window: Window, shapes: Sequence[Shape], job: Job) -> Scene:
        """Get ready for drafts of a window, before the next stroke asks for one."""
        scene = self._scenes.pop(window, None) or Scene.of(self._view_for(window), window, job)
        self._scenes = dict([*self._scenes.items(), (window, scene)][-KEPT_SCENES:])
        self._samples.describe(shapes, scene, job)
        return scene

    def draft(self, window: Window, shapes: Sequence[Shape], job: Job) -> Picture:
        """A rough map of a window. Raises unless the examples are of two classes or more."""
        scene, layers, legend = self._draft(window, shapes, job)
        return Picture(scene.window, scene.spot_px, layers[0], legend)

    def train(self, shapes: Sequence[Shape], uses_network: bool, job: Job) -> Learned:
        """Learn from the examples as mapping the wall does."""
        examples = Examples.of(shapes, self._photo.grid, job.quiet())
        training = train_deep(
            examples, self._photo, uses_network, job, self._training_views, paints_all=False
        )
        return Learned(training, examples.legend)

    def refine(self, learned: Learned, window: Window, step: int, job: Job) -> Picture:
        """The map of a window as the survey will have it, in every `step`-th row and column."""
        looking, painting = job.stages(1, 1)
        painter = learned.training.painter_of(window, looking)
        side = max(int(min(painter.piece_px, REFINED_PIECE_PX * step) // step), 1) * step

        def paint(piece: Window) -> tuple[Window, np.ndarray]:
            in_photo = shift_window(piece, window.top, window.left)
            tile = self._photo.read(in_photo)
            return piece, painter.paint(in_photo, tile, False, step)[0] * tile.valid[::step, ::step]

        pieces = painting.map(paint, tile_windows(window.shape, side, side))
        codes = np.vstack(list(join_tile_rows(pieces, window.shape[1])))
        return Picture(window, step, _without_specks(codes, step), learned.legend)

    def advise_drafts(self, learned: Learned, window: Window, job: Job) -> None:
        """Let the next drafts of this window use the network's features."""
        training = learned.training
        if training.grid is None:
            self._advice = None
            return
        samples = training.samples
        by_example = {}
        for example in np.unique(samples.polygon).tolist():
            own = np.flatnonzero(samples.polygon == example)
            kept = own[:: len(own) // KEPT_SAMPLES_PER_EXAMPLE + 1]
            by_example[example] = samples.features[kept, -FEATURE_COUNT:]
        spot_px = round(2 * self._step_for(window))
        scene = NetworkScene.of(training.grid, window.aligned(spot_px), job)
        _, _, weight = training.painter.classifier.blend.weights.tolist()
        self._advice = NetworkAdvice(scene, weight, by_example, training.unlabelled)

    def least_certain(
        self, shapes: Sequence[Shape], visited: Sequence[Window], job: Job
    ) -> Window | None:
        """The square of the wall with the most doubt, but none with an example or seen before."""
        shape = self._photo.grid.shape
        scene, (codes, confidence), _ = self._draft(Window(0, 0, *shape), shapes, job)
        side = max(round(max(codes.shape) * DOUBT_SQUARE_SHARE), 1)
        doubt = ndimage.uniform_filter((100.0 - confidence) * (codes > 0), side)
        is_known = np.zeros(codes.shape, bool)
        rows, columns = (self._samples.places(shapes) // scene.spot_px).T
        is_known[rows, columns] = True
        for window in visited:
            is_known[Window(*(edge // scene.spot_px for edge in window)).slices] = True
        is_open = (codes > 0) & ~ndimage.maximum_filter(is_known, side // 2 + 1)
        if not is_open.any():
            return None
        row, column = divmod(int(np.where(is_open, doubt, -1).argmax()), codes.shape[1])
        square = Window(row, column, row + 1, column + 1).grown(side // 2)
        return Window(*(edge * scene.spot_px for edge in square)).clipped(shape)

    def _draft(
        self, window: Window, shapes: Sequence[Shape], job: Job
    ) -> tuple[Scene, np.ndarray, Legend]:
        scene = self.look_at(window, shapes, job)
        samples, places, legend = self._samples.labelled(shapes, scene.view.step)
        advice = self._advice
        if advice and advice.scene.window != scene.window:
            advice = None
        return scene, draft_layers(scene, samples, places, advice, job), legend

    def _view_for(self, window: Window) -> PhotoView:
        return self._draft_views(self._step_for(window))

    @staticmethod
    def _step_for(window: Window) -> int:
        """A power of 2, so that nearby zoom levels share their view and their samples."""
        least = math.sqrt(math.prod(window.shape) / MOST_DRAFT_SPOTS) / 2
        return 2 ** max(math.ceil(math.log2(least)), 0)


def doubtful_examples(learned: Learned, job: Job) -> list[Suspect]:
    """Those that a classifier which has not seen them takes for another class."""
    training = learned.training
    return list(
        CrossValidation.of(training.samples, learned.legend, training.refit, job).suspects()
    )


def _without_specks(codes: np.ndarray, step: int) -> np.ndarray:
    min_pixels = DeepSettings().min_pixels // step**2
    if min_pixels < 2:
        return codes
    whole = Window(0, 0, *codes.shape)
    return remove_specks(lambda window: codes[window.slices], whole.shape, whole, min_pixels)
