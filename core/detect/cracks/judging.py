"""Deciding which of the pixels that the network marks are cracks.

The network must be sure enough of a patch, unless that looks like the user's crack examples, or a
close look confirms it. Each of its branches must have a width that was asked for, and be no joint,
no edge of the survey, and unlike the user's sound examples. What is then left of the patch must
still convince.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import spatial

from ...base.filters import dilate
from ...base.windows import Window, window_around
from ...settings.detect import CrackSettings
from ..examples import DetectorExamples
from .branches import Branch
from .close_look import CloseLook
from .drawn import drawn_cracks
from .evidence import FAINT_LOGIT, NEUTRAL_LOG_ODDS, Evidence
from .faint_lines import FaintLines, raised_along
from .joints import find_joints
from .likeness import NO_EXAMPLE, ExampleLines
from .lookalikes import Lookalikes
from .looks import Looks
from .outlines import RIM_PX, redraw_by_scores, trim_to_photo
from .patches import CONTEXT_PX, Patches
from .pixels import NOT_SURVEYED, SCORE_STEP
from .skeleton import Skeleton, pixels_of
from .surface_kind import SurfaceKinds
from .tint import measure_tint
from .too_wide import WideCrack
from .view import View
from .widths import Gauged, gauge_branches

EDGE_PX = 4  # a branch whose side is this near to what is not surveyed runs along its edge...
EDGE_SHARE = 0.7  # ...if that holds for this share of its length
SURE_LOGIT = 3.0  # a branch with a lower mean is in doubt
UNKNOWN_PLAINNESS = 0.65  # without the pretrained network
BLOTTED_WIDTH_PX = 6  # a patch that is finer on average did not fail for its blots
LEAST_UNBLOTTED_PX = 100  # a shorter line that leaves a blot is mostly the tip of a brush stroke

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

    `kinds` and `close_look` are None without the pretrained network. `too_wide` gathers, by square,
    the widest crack that is left out for its width, and `lookalikes` what is left out for the sound
    examples.
    """

    view: View
    settings: CrackSettings
    read_scores: Callable[[Window], np.ndarray]
    examples: DetectorExamples
    example_lines: ExampleLines
    kinds: SurfaceKinds | None
    close_look: CloseLook | None
    too_wide: dict[Window, WideCrack] = field(default_factory=dict)
    lookalikes: dict[Window, Lookalikes] = field(default_factory=dict)

    @property
    def evidence(self) -> Evidence:
        """What the settings ask of a patch. Who looks for wide cracks is not put off by width."""
        credit = float(np.interp(self.settings.sensitivity, SENSITIVITIES, PEAK_CREDITS))
        return Evidence(
            credit=credit,
            asked_width_px=self.settings.min_width / self.view.reduction,
            tint=partial(measure_tint, self.view),
            plainness=self.kinds.plainness if self.kinds else lambda _: UNKNOWN_PLAINNESS,
            close_look=self.close_look.log_odds if self.close_look else lambda _: NEUTRAL_LOG_ODDS,
            shape=self.view.shape,
        )

    def cracks_in(self, square: Window) -> np.ndarray:
        """The mask of the cracks in a square of the view."""
        around = square.grown(CONTEXT_PX).clipped(self.view.shape)
        core = square.within(around)
        scores = self.read_scores(around)
        drawn = drawn_cracks(self.view, self.examples, around)
        sound = self.view.mask(self.examples.sound, around)
        outline = outline_score(self.settings.sensitivity)
        marked = ((scores >= outline) & ~sound) | drawn
        has_inkling = scores[core].max() >= FAINT_LOGIT / SCORE_STEP
        if not marked[core].any() and not (self.close_look and has_inkling and marked.any()):
            return drawn[core]

        sure = self._sure_parts(marked, drawn, scores, around)
        confirmed = self._confirm_faint_lines(scores, sure, around, square) & ~sound
        if confirmed.any():
            scores = raised_along(confirmed, scores)
            confirmed &= scores >= outline
            marked |= confirmed
            sure |= confirmed
        if self.example_lines.cracks:
            marked &= sure | ~dilate(sure, 1)  # parts a sure line from the blot that it runs into
        else:
            marked = sure  # what is not sure can only count by looking like a crack example
        if not marked[core].any():
            return drawn[core]

        kept, vouched = self._judge_branches(marked, sure, scores, around, square)
        if not kept[core].any():
            return drawn[core]
        patches = Patches.of(kept, scores)
        is_crack = self.evidence.convinces(patches, scores, around)
        is_crack |= patches.is_line & patches.touch(vouched | confirmed)
        if not is_crack.any():
            return drawn[core]
        rimmed = square.grown(RIM_PX).clipped(self.view.shape)
        cracks = redraw_by_scores(patches.mask(is_crack), scores, outline) & ~sound
        cracks = cracks[rimmed.within(around)]
        if cracks.any():
            box = window_around(*pixels_of(cracks)).grown(RIM_PX).clipped(rimmed.shape)
            rgb, _ = self.view.read(_in_view(box, rimmed))
            trim_to_photo(cracks[box.slices], rgb.mean(0))
        return cracks[square.within(rimmed)] | drawn[core]

    def _sure_parts(
        self, marked: np.ndarray, drawn: np.ndarray, scores: np.ndarray, window: Window
    ) -> np.ndarray:
        """The mask of the patches that convince or are drawn, and of fine lines in the others.

        A crack that runs into painted hair or a deep shadow makes one patch with it, which is too
        wide to convince. So such a patch is judged again without its blots.
        """
        patches = Patches.of(marked, scores)
        is_sure = self.evidence.convinces(patches, scores, window) | patches.touch(drawn)
        sure = patches.mask(is_sure)
        may_hide_line = ~is_sure & (patches.width_px > BLOTTED_WIDTH_PX)
        may_hide_line &= patches.length_px > LEAST_UNBLOTTED_PX
        for index in np.flatnonzero(may_hide_line).tolist():
            pixels = patches.without_blots(index)
            if LEAST_UNBLOTTED_PX < len(pixels) < len(patches.pixels[index]):
                box = window_around(*pixels.T)
                fine = np.zeros(box.shape, bool)
                fine[tuple((pixels - box[:2]).T)] = True
                parts = Patches.of(fine, scores[box.slices])
                in_view = _in_view(box, window)
                is_long = parts.span_px >= LEAST_UNBLOTTED_PX
                if is_long.any():
                    passes = self.evidence.convinces(parts, scores[box.slices], in_view)
                    sure[box.slices] |= parts.mask(passes & is_long)
        return sure

    def _confirm_faint_lines(
        self, scores: np.ndarray, sure: np.ndarray, window: Window, square: Window
    ) -> np.ndarray:
        if self.close_look is None:
            return np.zeros(window.shape, bool)
        faint_lines = FaintLines(self.close_look, self.evidence.credit)
        return faint_lines.confirmed(scores, sure, window, square)

    def _judge_branches(
        self,
        marked: np.ndarray,
        sure: np.ndarray,
        scores: np.ndarray,
        window: Window,
        square: Window,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the marked pixels whose nearest branch may be a crack, and of those branches
        that look like the user's cracks. The masks are of a window around the square.
        """
        kept, centres, vouched = np.zeros((3, *window.shape), bool)
        skeleton = Skeleton.of(marked)
        paths = list(skeleton.branches())
        if not paths:
            return kept, vouched
        columns, rows = skeleton.points.T
        branches = [Branch.along(skeleton, path, window) for path in paths]
        gauged = gauge_branches(self.view, branches)
        like_crack = np.zeros(len(paths), bool)
        like_sound = np.full(len(paths), NO_EXAMPLE)
        if self.example_lines:
            like_crack, like_sound = self.example_lines.compare(Looks.of(gauged, skeleton, paths))
        widths_px = np.array([each.widths_px.mean() for each in gauged])
        at_edge = _near_edge(skeleton, scores == NOT_SURVEYED)
        logits = SCORE_STEP * scores[rows, columns]
        in_doubt = np.array([logits[path].mean() < SURE_LOGIT for path in paths]) & ~like_crack

        is_crack = np.array([sure[rows[path], columns[path]].any() for path in paths])
        is_crack = (is_crack | like_crack) & ~find_joints(branches, in_doubt)
        is_crack &= np.array([at_edge[path].mean() < EDGE_SHARE for path in paths])
        is_crack &= widths_px >= self.settings.min_width
        middles = np.array([each.middle for each in gauged])
        is_ours = is_crack & self.view.in_photo(square).holds(middles)
        lengths_px = is_ours * np.array([len(path) for path in paths])
        self.lookalikes[square] = Lookalikes.of(lengths_px, like_sound, self.example_lines.sound)
        is_crack &= like_sound == NO_EXAMPLE
        is_too_wide = is_crack & (widths_px > self.settings.max_width)
        self._note_too_wide([gauged[n] for n in np.flatnonzero(is_ours & is_too_wide)], square)
        is_crack &= ~is_too_wide
        for index in np.flatnonzero(is_crack):
            points = rows[paths[index]], columns[paths[index]]
            centres[points] = True
            vouched[points] |= like_crack[index]

        on_branches = skeleton.points[[len(others) > 0 for others in skeleton.links], ::-1]
        nearest = on_branches[
            spatial.KDTree(on_branches).query(np.column_stack(pixels_of(marked)))[1]
        ]
        kept[marked] = centres[nearest[:, 0], nearest[:, 1]]
        return kept, vouched

    def _note_too_wide(self, branches: list[Gauged], square: Window) -> None:
        """Keep the widest of a square's branches."""
        cracks = [WideCrack(float(each.widths_px.mean()), *each.middle) for each in branches]
        if cracks:
            self.too_wide[square] = max(cracks)


def _in_view(box: Window, window: Window) -> Window:
    """Where a box in an array of a window lies in the view."""
    top = window.top
    left = window.left
    return Window(box.top + top, box.left + left, box.bottom + top, box.right + left)


def _near_edge(skeleton: Skeleton, not_surveyed: np.ndarray) -> np.ndarray:
    """For each point, whether it is on the image's rim, or its side near what is not surveyed."""
    last = np.array(not_surveyed.shape[::-1]) - 1
    near = np.minimum(skeleton.points, last - skeleton.points).min(1) < EDGE_PX
    for angle in np.arange(8) * np.pi / 4:
        step = np.outer(skeleton.radius + EDGE_PX, (np.cos(angle), np.sin(angle)))
        columns, rows = np.clip(skeleton.points + step.round().astype(int), 0, last).T
        near |= not_surveyed[rows, columns]
    return near
