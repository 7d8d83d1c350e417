"""Finding cracks: the network marks pixels, and what it marks is then judged by its shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

import numpy as np
from scipy import special

from ...base.filters import enlarge
from ...base.job import Job
from ...base.windows import Window, join_tile_rows
from ...features.dinov2 import Dinov2
from ...legend.legend import Legend
from ...maps.writing import PendingMap
from ...raster.scratch import Scratch
from ...settings.detect import CrackSettings
from ...settings.record import Record
from ..examples import DetectorExamples
from .close_look import CloseLook
from .judging import Judge
from .likeness import ExampleLines
from .lookalikes import warn_of_lookalikes
from .pixels import NOT_SURVEYED, SCORE_STEP, crack_scores
from .surface_kind import SurfaceKinds
from .too_wide import warn_of_wide_cracks
from .view import View

LEGEND = Legend.of_detector("crack")
NO_CRACK, CRACK = (entry.code for entry in LEGEND)
CRACK_TERMS = ("crack", "craquelure")  # the classes of examples that show what is sought
ENLARGED_OUTLINE = 0.45  # just under a half, so that a diagonal of single view pixels stays whole

Reader = Callable[[Window], np.ndarray]


@contextmanager
def find_cracks(
    view: View,
    settings: CrackSettings,
    record: Record,
    job: Job,
    examples: DetectorExamples | None = None,
    network: Dinov2 | None = None,
) -> Iterator[PendingMap]:
    """Search the view, and yield its crack map on the photo's grid, ready to be written.

    The pretrained `network` tells plain wall from ornament, and looks closely at faint lines; None
    does without.
    """
    searching, judging = job.stages(3, 1)
    no_examples = DetectorExamples.none(view.photo.grid)
    examples = examples or no_examples

    with ExitStack() as files:
        read_scores = files.enter_context(
            _stored(view, lambda square: crack_scores(view, square), searching)
        )
        kinds = SurfaceKinds(view, network, job) if network else None
        close_look = CloseLook(view, network, job) if network else None
        judge_by = partial(Judge, view, settings, read_scores, kinds=kinds, close_look=close_look)
        untaught = judge_by(no_examples, ExampleLines())
        example_lines = ExampleLines.learn(view, examples, untaught.cracks_in, job.quiet())
        judge = judge_by(examples, example_lines)
        read_cracks = files.enter_context(_stored(view, judge.cracks_in, judging))
        warn_of_wide_cracks(judge.too_wide.values(), view.photo.grid, job)
        warn_of_lookalikes(judge.lookalikes.values(), example_lines.sound, view.photo.grid, job)

        def paint(window: Window, with_confidence: bool) -> np.ndarray:
            is_crack = _on_photo_grid(view, read_cracks, window) > ENLARGED_OUTLINE
            if view.reduction == 1:
                surveyed = read_scores(window) != NOT_SURVEYED
            else:
                surveyed = view.photo.read(window).valid
                is_crack &= ~examples.ruled_out(window)
            layers = [(is_crack + np.uint8(NO_CRACK)) * surveyed]
            if with_confidence:
                logits = np.float32(SCORE_STEP) * _on_photo_grid(view, read_scores, window)
                layers.append(np.rint(100 * special.expit(np.where(is_crack, logits, -logits))))
            return np.array(layers, np.uint8)

        yield PendingMap(view.photo.grid, LEGEND, paint, record)


@contextmanager
def _stored(view: View, compute: Reader, job: Job) -> Iterator[Reader]:
    """Compute every square of the view into a file of int8, and yield a reader of its windows."""
    with closing(Scratch(1, view.shape, np.int8, view.photo.file.path)) as scratch:
        with closing(job.map(compute, view.squares())) as results:
            for strip in join_tile_rows(zip(view.squares(), results), view.shape[1]):
                scratch.append(strip[None])
        yield lambda window: scratch.read(window)[0]


def _on_photo_grid(view: View, read: Reader, window: Window) -> np.ndarray:
    """Values of the view, interpolated for a window of the photo."""
    if view.reduction == 1:
        return read(window)
    reduced = Window(*(edge // view.reduction for edge in window)).grown(2).clipped(view.shape)
    values = read(reduced).astype(np.float32)
    return enlarge(values, view.reduction, *window.within(view.in_photo(reduced)))
