"""Fine lines of which the crack network is unsure, and which a close look shows to be cracks.

A close look is dear, so it is spent on *traces* alone: long, fine and winding stretches where the
crack network has an inkling. Cracks come in families, so near one a weaker trace is worth it too.

docs/accuracy.md says how the numbers were chosen.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.filters import dilate
from ...base.windows import Window, window_around
from .close_look import CloseLook
from .evidence import FAINT_LOGIT
from .outlines import squares_around
from .patches import CONTEXT_PX, Patches
from .pixels import HIGHEST_SCORE, SCORE_STEP
from .skeleton import pixels_of

HALO_PX = 8  # this near to a known crack, an inkling is its halo
LEAST_STRAY_PX = 0.5  # a straighter trace is a seam or an edge
NEAR_PX = CONTEXT_PX

LEAST_LOG_ODDS = 0.75  # that the close look must give
CREDIT_SHARE = 0.3  # of the sensitivity's credit, since the close look's log odds vary less
RISE_LOGIT = 2.0  # is added along a confirmed line, so that all of it is marked
CREST_PX = 2  # but for its flanks: what lies below the highest within this distance...
CREST_DROP = 1.0  # ...by more log odds than this


class Limits(NamedTuple):
    """Which traces get a close look. It takes painted hair and deep shadows for wide cracks."""

    least_span_px: float
    most_width_px: float
    least_peak: float

    def admit(self, traces: Patches) -> np.ndarray:
        """For each trace, whether it is within the limits."""
        is_long = traces.is_line & (traces.span_px >= self.least_span_px)
        is_fine = traces.width_px <= self.most_width_px
        is_winding = traces.stray_px >= LEAST_STRAY_PX
        return is_long & is_fine & is_winding & (traces.peak >= self.least_peak)


ANYWHERE = Limits(least_span_px=60, most_width_px=7, least_peak=-0.8)
NEAR_A_CRACK = Limits(least_span_px=40, most_width_px=12, least_peak=-2.5)


@dataclass(frozen=True)
class FaintLines:
    """`credit` is what the sensitivity adds to the crack network's log odds."""

    close_look: CloseLook
    credit: float

    def confirmed(
        self, scores: np.ndarray, known: np.ndarray, window: Window, square: Window
    ) -> np.ndarray:
        """The mask of the traces that are cracks, of those in a window that reach into a square.

        `scores` and the mask of the `known` cracks are those of the window.
        """
        has_inkling = scores >= FAINT_LOGIT / SCORE_STEP
        is_trace = has_inkling & ~dilate(known, HALO_PX) if known.any() else has_inkling
        in_square = np.zeros(window.shape, bool)
        in_square[square.within(window)] = is_trace[square.within(window)]
        if not in_square.any():
            return in_square

        traces = Patches.of(is_trace, scores)
        is_ours = traces.touch(in_square)
        stands_alone = is_ours & ANYWHERE.admit(traces)
        lines = self._look_at(traces, stands_alone, window)
        is_weaker = is_ours & NEAR_A_CRACK.admit(traces) & ~stands_alone
        lines |= self._look_at(traces, _are_near(traces, is_weaker, known | lines), window)
        if lines.any():
            lines |= dilate(lines, HALO_PX) & has_inkling & ~is_trace  # joins them to known cracks
        return lines

    def _look_at(self, traces: Patches, chosen: np.ndarray, window: Window) -> np.ndarray:
        """The mask of those of the chosen traces that the close look takes for cracks."""
        is_crack = np.zeros_like(chosen)
        for index in np.flatnonzero(chosen).tolist():
            log_odds = self.close_look.log_odds(traces.pixels[index] + window[:2])
            is_crack[index] = log_odds + CREDIT_SHARE * self.credit >= LEAST_LOG_ODDS
        return traces.mask(is_crack)


def raised_along(lines: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """A copy of the scores that is surer on the crests of a mask of confirmed lines."""
    rise = round(RISE_LOGIT / SCORE_STEP)
    rows, columns = pixels_of(lines)
    own = scores[rows, columns]
    highest = squares_around(scores, rows, columns, CREST_PX).max((1, 2))
    is_crest = own >= highest - CREST_DROP / SCORE_STEP
    raised = scores.copy()
    raised[rows, columns] = np.where(is_crest, np.minimum(own, HIGHEST_SCORE - rise) + rise, own)
    return raised


def _are_near(traces: Patches, chosen: np.ndarray, cracks: np.ndarray) -> np.ndarray:
    """For each trace, whether it is chosen, and a mask of cracks has any pixel near it."""
    is_near = np.zeros_like(chosen)
    for index in np.flatnonzero(chosen).tolist():
        around = window_around(*traces.pixels[index].T).grown(NEAR_PX).clipped(cracks.shape)
        is_near[index] = cracks[around.slices].any()
    return is_near
