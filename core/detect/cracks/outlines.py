"""The final outline of a crack: without its halo, on along its faint trace, and on real edges."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ...base.filters import dilate
from .patches import EIGHT_NEIGHBOURS
from .pixels import SCORE_STEP
from .skeleton import pixels_of

# Beside a crack, the log odds fall off slowly. That halo is no part of it.
HALO_PX = 5
HALO_DROP = 3.5  # in log odds, from the highest within that distance
HALO_SHARE = 0.3  # of the rise from the outline to that highest: a faint, fine crack has one too
HALO_LOGIT = 1.0  # what is surer than this is never halo
# Where a crack fades, it goes on as a low ridge of the log odds.
RIDGE_DROP = 0.8  # in log odds, below the outline and below the highest across the ridge
RIDGE_PX = 2  # half the width of that ridge
RIDGE_OVERSHADOWED = 1.5  # what lies this far below the highest within `HALO_PX` is halo instead
RIDGE_HEIGHT = 0.8  # above the mean within that distance; lines across a plateau are a tangle
LARGEST_GAP_PX2 = 900  # a larger gap between cracks is a piece of wall
GAP_LOGIT = -2.5  # so is a small one, if the network's mean in it is below this
RIM_PX = 3  # wall and crack are compared this far around an outline
SHARP_CONTRAST = 0.6  # a crack's edge is sharp if its brightness over the wall's is below this


def redraw_by_scores(cracks: np.ndarray, scores: np.ndarray, outline: int) -> np.ndarray:
    """A mask of cracks, less their halo, and with the faint ridges that carry them on.

    `outline` is the score from which pixels were marked.
    """
    ridges = _faint_ridges(scores, outline)
    numbers, _ = ndimage.label(cracks | ridges, EIGHT_NEIGHBOURS)
    redrawn = cracks.copy()
    redrawn[ridges] = np.isin(numbers[ridges], numbers[cracks])

    rows, columns = pixels_of(cracks & (scores < HALO_LOGIT / SCORE_STEP))
    own = scores[rows, columns].astype(np.int16)
    around = squares_around(scores, rows, columns, HALO_PX)
    highest = around.max((1, 2)).astype(np.int16)
    is_fine = around.mean((1, 2)) < outline
    is_halo = highest - own > HALO_DROP / SCORE_STEP
    is_halo |= is_fine & (own < outline + HALO_SHARE * (highest - outline))
    redrawn[rows[is_halo], columns[is_halo]] = False
    return _with_gaps_filled(redrawn, scores)


def trim_to_photo(cracks: np.ndarray, grey: np.ndarray) -> None:
    """Take the wall just inside their outlines out of a mask of cracks.

    The network draws generously, as its teachers did: where an edge is sharp, go by the photo.
    """
    rows, columns = pixels_of(cracks & dilate(~cracks, RIM_PX - 1))
    around = squares_around(grey, rows, columns, RIM_PX)
    floor = around.min((1, 2))
    wall = around.max((1, 2))
    is_wall = (floor < SHARP_CONTRAST * wall) & (grey[rows, columns] > (floor + wall) / 2)
    cracks[rows[is_wall], columns[is_wall]] = False


def _faint_ridges(scores: np.ndarray, outline: int) -> np.ndarray:
    """The mask of the pixels that just miss being marked, and stand out from those around."""
    drop = round(RIDGE_DROP / SCORE_STEP)
    ridges = (scores < outline) & (scores >= outline - drop)
    rows, columns = pixels_of(ridges)
    own = scores[rows, columns].astype(np.int16)
    around = squares_around(scores, rows, columns, HALO_PX)
    is_crest = squares_around(scores, rows, columns, RIDGE_PX).max((1, 2)) - own <= drop
    is_crest &= around.max((1, 2)) - own < RIDGE_OVERSHADOWED / SCORE_STEP
    is_crest &= own - around.mean((1, 2)) >= RIDGE_HEIGHT / SCORE_STEP
    ridges[rows, columns] = is_crest
    return ridges


def _with_gaps_filled(cracks: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The mask with the rubble inside wide cracks, around which a centre line would loop."""
    gaps, count = ndimage.label(~cracks)
    is_small = np.bincount(gaps.ravel()) <= LARGEST_GAP_PX2
    is_small[0] = False
    if not is_small.any():
        return cracks
    in_small = is_small[gaps]
    excess = np.bincount(gaps[in_small], scores[in_small] - GAP_LOGIT / SCORE_STEP, count + 1)
    return cracks | (excess > 0)[gaps]


def squares_around(
    image: np.ndarray, rows: np.ndarray, columns: np.ndarray, reach: int
) -> np.ndarray:
    """Pixels x side x side: the square that reaches so far around each pixel."""
    side = 2 * reach + 1
    return sliding_window_view(np.pad(image, reach, "edge"), (side, side))[rows, columns]
