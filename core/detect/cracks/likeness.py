"""Learning from the user's examples which lines are cracks on this wall, and which are not.

Most sound examples are drawn for the classifier, with no thought of cracks, and lie on whatever
hairlines are there. So one teaches only if it follows a line that would be reported as a crack,
and it says nothing of much longer lines. A round or square dab follows nothing: it teaches only if
it covers a whole line.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
from scipy import ndimage, spatial

from ...base.job import Job
from ...base.windows import Window
from ...regions.runs import Runs
from ..examples import DetectorExamples
from .branches import Branch
from .drawn import drawn_cracks
from .looks import Looks
from .patches import CONTEXT_PX, EIGHT_NEIGHBOURS
from .skeleton import Skeleton
from .view import View
from .widths import gauge_branches

LEAST_EXAMPLE_PX = 8  # less of a line than this inside a polygon is a slip of the hand
LEAST_OVERLAP = 0.5  # of the line's length or the example's; less is a crossing in passing
STROKE_SLENDERNESS = 2.5  # a sound example that is less slender than this is a dab
WHOLE_SHARE = 0.9  # of a line, which a dab must cover
LENGTH_TOLERANCE = 1.0  # a natural logarithm: a line 2.7 times as long as a sound one is unlike it
NO_EXAMPLE = -1


@dataclass(frozen=True)
class ExampleLines:
    """How the lines in the user's examples look."""

    cracks: Looks = field(default_factory=Looks)
    sound: Looks = field(default_factory=Looks)

    @classmethod
    def learn(
        cls,
        view: View,
        examples: DetectorExamples,
        read_reported: Callable[[Window], np.ndarray],
        job: Job,
    ) -> ExampleLines:
        """`read_reported` gives what would be crack without examples, for a window of the view."""

        def looks_in(
            polygons: Runs, read: Callable[[Window], np.ndarray], slenderness: float
        ) -> Looks:
            squares = [square for square in view.squares() if view.mask(polygons, square).any()]
            in_square = partial(_looks_in, view, polygons, read, slenderness)
            return Looks.joined(list(job.map(in_square, squares)))

        return cls(
            cracks=looks_in(examples.sought, partial(drawn_cracks, view, examples), 0),
            sound=looks_in(examples.sound, read_reported, STROKE_SLENDERNESS),
        )

    def __bool__(self) -> bool:
        return bool(self.cracks or self.sound)

    def compare(self, looks: Looks) -> tuple[np.ndarray, np.ndarray]:
        """For each branch, whether it looks like a crack example, and which sound line it is like.

        That is an index into `sound`, or `NO_EXAMPLE`. If it is like both, the nearer counts.
        """
        from_crack, _ = spatial.KDTree(self.cracks.measures).query(looks.measures)
        like_sound = np.full(len(looks), NO_EXAMPLE)
        for index in range(len(looks) if self.sound else 0):
            distances = self._from_sound(looks.measures[index], looks.whole_px[index])
            if distances.min() < min(from_crack[index], 1):
                like_sound[index] = distances.argmin()
        return (from_crack <= 1) & (like_sound == NO_EXAMPLE), like_sound

    def _from_sound(self, measures: np.ndarray, whole_px: float) -> np.ndarray:
        """How unlike each sound line a branch is, in tolerances. To be shorter is no difference."""
        in_looks = np.linalg.norm(self.sound.measures - measures, axis=1)
        in_length = np.maximum(np.log(whole_px / self.sound.whole_px), 0) / LENGTH_TOLERANCE
        return np.hypot(in_looks, in_length)


def _looks_in(
    view: View,
    polygons: Runs,
    read_lines: Callable[[Window], np.ndarray],
    slenderness: float,
    square: Window,
) -> Looks:
    """The looks of the branches that the polygons were drawn on, in and around one square.

    A polygon of at least this `slenderness` need only follow a part of a line.
    """
    around = square.grown(CONTEXT_PX).clipped(view.shape)
    examples, _ = ndimage.label(view.mask(polygons, around), EIGHT_NEIGHBOURS)
    lines = read_lines(around)
    if not lines[examples > 0].any():
        return Looks()
    spans_px = _stroke_spans(examples, slenderness)
    skeleton = Skeleton.of(lines)
    columns, rows = skeleton.points.T
    example_at = examples[rows, columns]
    networks = skeleton.networks()

    @cache
    def is_network_meant(number: int) -> bool:
        return _is_meant(example_at[networks == number], spans_px)

    # A stroke that only crosses a net of cracks still covers whole branches of it.
    paths = [
        path
        for path in skeleton.branches()
        if _is_meant(example_at[path], spans_px) and is_network_meant(networks[path[0]])
    ]
    if not paths:
        return Looks()
    gauged = gauge_branches(view, [Branch.along(skeleton, path, around) for path in paths])
    return Looks.of(gauged, skeleton, paths)


def _stroke_spans(examples: np.ndarray, slenderness: float) -> np.ndarray:
    """The longer side of each numbered example, or infinity for a dab that is less slender.

    Slenderness is that side over the mean width, which is the area over that side.
    """
    spans_px = np.array([max(examples[box].shape) for box in ndimage.find_objects(examples)])
    widths_px = np.bincount(examples.ravel())[1:] / spans_px
    return np.where(spans_px >= slenderness * widths_px, spans_px, np.inf)


def _is_meant(examples_along: np.ndarray, spans_px: np.ndarray) -> bool:
    """Whether an example was drawn on a line, and does not just cross or graze it.

    `examples_along` has the example at each pixel of the line, from 1 on, or 0 for none.
    `spans_px` are those of `_stroke_spans`.
    """
    inside_px = np.bincount(examples_along, minlength=len(spans_px) + 1)[1:]
    line_px = len(examples_along)
    by_stroke_px = LEAST_OVERLAP * np.minimum(spans_px, line_px)
    needed_px = np.where(np.isfinite(spans_px), by_stroke_px, WHOLE_SHARE * line_px)
    return bool((inside_px >= np.maximum(needed_px, LEAST_EXAMPLE_PX)).any())
