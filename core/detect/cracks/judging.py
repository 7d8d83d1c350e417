"""Deciding which of the pixels that the network marks are cracks.

The network must be sure enough of a patch, unless that looks like the user's crack examples. Each
of its branches must have a width that was asked for, and be no joint, no edge of the survey, and
unlike the user's sound examples. What is then left of the patch must still convince.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, spatial

from ...base.filters import dilate
from ...base.windows import Window
from ...settings.detect import CrackSettings
from ..examples import DetectorExamples
from .branches import Branch
from .evidence import Evidence, Patches
from .joints import find_joints
from .likeness import ExampleLines, drawn_cracks
from .pixels import NOT_SURVEYED, SCORE_STEP, USUAL_WIDTH_PX
from .skeleton import Skeleton
from .surface_kind import SurfaceKinds
from .view import View
from .widths import gauge_branches

CONTEXT_PX = 192  # a patch is judged by what lies this far around a square
EDGE_PX = 4  # a branch whose side is this near to what is not surveyed runs along its edge...
EDGE_SHARE = 0.7  # ...if that holds for this share of its length
# Beside a sure crack, the log odds fall off slowly. That halo is no part of it.
HALO_PX = 5
HALO_DROP = 3.5  # in log odds, from the highest within that distance
HALO_LOGIT = 1.0  # what is surer than this is never halo
SURE_LOGIT = 3.0  # a branch with a lower mean is in doubt
RIM_PX = 3  # wall and crack are compared this far around an outline
SHARP_CONTRAST = 0.6  # a crack's edge is sharp if its brightness over the wall's is below this

# What the sensitivity decides, in log odds, at these three of its values.
SENSITIVITIES = (0, 50, 100)
OUTLINE_LOGITS = (0, -1.2, -2.4)
PEAK_CREDITS = (-2, 0, 2.5)


def outline_score(sensitivity: float) -> int:
    """The score from which a pixel is marked, for a sensitivity from 0 to 100."""
    return round(float(np.interp(sensitivity, SENSITIVITIES, OUTLINE_LOGITS)) / SCORE_STEP)


@dataclass(frozen=True)
class Judge:
    """`read_scores` gives the scores for a window of the view.

    `kinds` is None without the pretrained network.
    """

    view: View
    settings: CrackSettings
    read_scores: Callable[[Window], np.ndarray]
    examples: DetectorExamples
    example_lines: ExampleLines
    kinds: SurfaceKinds | None

    @property
    def evidence(self) -> Evidence:
        """What the settings ask of a patch. Who looks for wide cracks is not put off by width."""
        credit = float(np.interp(self.settings.sensitivity, SENSITIVITIES, PEAK_CREDITS))
        asked_px = max(self.settings.min_width, self.settings.max_width - USUAL_WIDTH_PX)
        return Evidence(credit, asked_px / self.view.reduction, self.kinds, self.view.shape)

    def cracks_in(self, square: Window) -> np.ndarray:
        """The mask of the cracks in a square of the view."""
        around = square.grown(CONTEXT_PX).clipped(self.view.shape)
        core = square.within(around)
        scores = self.read_scores(around)
        drawn = drawn_cracks(self.view, self.examples, around)
        marked = scores >= outline_score(self.settings.sensitivity)
        marked &= ~self.view.mask(self.examples.sound, around)
        marked |= drawn
        if not marked[core].any():
            return drawn[core]

        patches = Patches.of(marked, scores)
        sure = patches.mask(self.evidence.convinces(patches, scores, around) | patches.touch(drawn))
        if not len(self.example_lines.cracks):
            marked = sure  # what is not sure can only count by looking like a crack example
        if not marked[core].any():
            return drawn[core]

        kept, vouched = self._judge_branches(marked, sure, scores, around)
        if not kept[core].any():
            return drawn[core]
        patches = Patches.of(kept, scores)
        is_crack = self.evidence.convinces(patches, scores, around)
        is_crack |= patches.is_line & patches.touch(vouched)
        rimmed = square.grown(RIM_PX).clipped(self.view.shape)
        cracks = (patches.mask(is_crack) & ~_halo(scores))[rimmed.within(around)]
        if cracks.any():
            _trim_outlines(cracks, self.view.read(rimmed)[0].mean(0))
        return cracks[square.within(rimmed)] | drawn[core]

    def _judge_branches(
        self, marked: np.ndarray, sure: np.ndarray, scores: np.ndarray, window: Window
    ) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the marked pixels whose nearest branch may be a crack, and of those branches
        that look like the user's cracks.
        """
        kept, centres, vouched = np.zeros((3, *window.shape), bool)
        skeleton = Skeleton.of(marked)
        paths = list(skeleton.branches())
        if not paths:
            return kept, vouched
        columns, rows = skeleton.points.T
        branches = [Branch.along(skeleton, path, window) for path in paths]
        gauged = gauge_branches(self.view, branches)
        like_crack, like_sound = self.example_lines.compare(gauged)
        widths_px = np.array([each.widths_px.mean() for each in gauged])
        at_edge = _near_edge(skeleton, scores == NOT_SURVEYED)
        logits = SCORE_STEP * scores[rows, columns]
        in_doubt = np.array([logits[path].mean() < SURE_LOGIT for path in paths]) & ~like_crack

        is_crack = np.array([sure[rows[path], columns[path]].any() for path in paths])
        is_crack = (is_crack | like_crack) & ~like_sound & ~find_joints(branches, in_doubt)
        is_crack &= (widths_px >= self.settings.min_width) & (widths_px <= self.settings.max_width)
        is_crack &= np.array([at_edge[path].mean() < EDGE_SHARE for path in paths])
        for index in np.flatnonzero(is_crack):
            points = rows[paths[index]], columns[paths[index]]
            centres[points] = True
            vouched[points] |= like_crack[index]

        on_branches = skeleton.points[[len(others) > 0 for others in skeleton.links], ::-1]
        nearest = on_branches[spatial.KDTree(on_branches).query(np.argwhere(marked))[1]]
        kept[marked] = centres[nearest[:, 0], nearest[:, 1]]
        return kept, vouched


def _halo(scores: np.ndarray) -> np.ndarray:
    """The mask of the doubtful pixels that lie beside far surer ones."""
    nearby = ndimage.maximum_filter(scores, 2 * HALO_PX + 1).astype(np.int16)
    return (scores < HALO_LOGIT / SCORE_STEP) & (nearby - scores > HALO_DROP / SCORE_STEP)


def _trim_outlines(cracks: np.ndarray, grey: np.ndarray) -> None:
    """Take the wall just inside their outlines out of a mask of cracks.

    The network draws generously, as its teachers did: where an edge is sharp, go by the photo.
    """
    rows, columns = np.nonzero(cracks & dilate(~cracks, RIM_PX - 1))
    side = 2 * RIM_PX + 1
    around = sliding_window_view(np.pad(grey, RIM_PX, "edge"), (side, side))[rows, columns]
    floor = around.min((1, 2))
    wall = around.max((1, 2))
    is_wall = (floor < SHARP_CONTRAST * wall) & (grey[rows, columns] > (floor + wall) / 2)
    cracks[rows[is_wall], columns[is_wall]] = False


def _near_edge(skeleton: Skeleton, not_surveyed: np.ndarray) -> np.ndarray:
    """For each point, whether it is on the image's rim, or its side near what is not surveyed."""
    last = np.array(not_surveyed.shape[::-1]) - 1
    near = np.minimum(skeleton.points, last - skeleton.points).min(1) < EDGE_PX
    for angle in np.arange(8) * np.pi / 4:
        step = np.outer(skeleton.radius + EDGE_PX, (np.cos(angle), np.sin(angle)))
        columns, rows = np.clip(skeleton.points + step.round().astype(int), 0, last).T
        near |= not_surveyed[rows, columns]
    return near
