"""The moss detector: the colour rule, the network and the user's examples, put together.

The rule draws the outlines, pixel by pixel. The network says, cell by cell, whether the green
there is growth. Where that green looks like the user's examples, they answer in its place.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, special

from ...base.filters import block_sums, enlarge, smooth
from ...base.job import Job
from ...base.windows import Window
from ...legend.legend import Legend
from ...raster.orthophoto import Orthophoto, Tile
from ..examples import DetectorExamples
from .colour_rule import ALLOWANCE, SENSITIVITIES, ColourRule
from .likeness import LIKE_GROWTH, Likeness
from .network import ALIGNMENT, CELL_PIXELS, growth_log_odds, weighted_means
from .reduced import ReducedPhoto, read_surveyed

LEGEND = Legend.of_detector("moss")
NO_GROWTH, GROWTH = (entry.code for entry in LEGEND)
GROWTH_TERMS = ("moss", "alga", "plant", "biological_colonization")

LEAST_LOG_ODDS = (1.0, -1.3, -5.0)  # that the network must give, at sensitivities 0, 50 and 100
# Growth spreads. So a spot must be this much surer, unless it is near plain green that is so sure.
LONE_LOG_ODDS = 2.0
PLAIN_GREEN = 0.03
NEAR_PIXELS = 192
# A cell earns the colour rule's `ALLOWANCE` as its log odds rise to this, and as its share of
# green rises between these: ochre stone has a few green pixels too, and must get none.
SURE_LOG_ODDS = 3.0
OVERGROWN_SHARES = (0.3, 0.6)
LOG_ODDS_PER_GREEN = 40  # puts excess green on the network's scale, for the confidence
CERTAIN_LOG_ODDS = 10.0  # the user's word
DECIDING_VOTE = 0.4  # the mean vote, from -1 to 1, at which the examples answer for a cell
VOTING_CELLS = 3  # the side of the square that votes
POOLED_CELLS = 5  # the side of the square whose green gets one answer, so that patches stay whole
STRIP_ROWS = 48  # at a time, so that the rule's working arrays stay in the processor's cache
RIM_PIXELS = 32  # around a tile, whose cells are pooled and blended with the tile's own


@dataclass(frozen=True)
class MossDetector:
    """Maps growth tile by tile, with the codes of `LEGEND`."""

    photo: Orthophoto
    reduced: ReducedPhoto
    rule: ColourRule
    least_log_odds: float
    examples: DetectorExamples
    likeness: Likeness | None

    @classmethod
    def for_photo(
        cls,
        photo: Orthophoto,
        sensitivity: float,
        job: Job,
        examples: DetectorExamples | None = None,
    ) -> MossDetector:
        """The detector for one photo, at a sensitivity from 0 to 100.

        Only `photo.surface` is looked at: open the photo with `examples.wall_within(...)`.
        """
        examples = examples or DetectorExamples.none(photo.grid)
        rule = ColourRule.for_photo(photo, sensitivity, job)
        return cls(
            photo=photo,
            reduced=ReducedPhoto(photo),
            rule=rule,
            least_log_odds=float(np.interp(sensitivity, SENSITIVITIES, LEAST_LOG_ODDS)),
            examples=examples,
            likeness=Likeness.learn(photo, examples, rule, job),
        )

    def paint(self, window: Window, with_confidence: bool) -> np.ndarray:
        """uint8 layers for a window: class codes and, if asked for, confidence in percent."""
        around = window.grown(RIM_PIXELS).aligned(ALIGNMENT)
        core = window.within(around)
        tile = read_surveyed(self.photo, around)
        excess = _excess_green(self.rule, tile)

        log_odds = excess[core] * np.float32(LOG_ODDS_PER_GREEN)
        asked = excess[core] > -ALLOWANCE
        if asked.any():
            by_cell, allowances = self._judge_cells(around, tile, excess)
            allowance = enlarge(allowances, CELL_PIXELS, *core)[asked]
            by_colour = log_odds[asked] + allowance * LOG_ODDS_PER_GREEN
            log_odds[asked] = np.minimum(by_colour, enlarge(by_cell, CELL_PIXELS, *core)[asked])
        if len(self.examples.sought):
            log_odds[self.examples.sought.mask(window)] = CERTAIN_LOG_ODDS
        if len(self.examples.sound):
            log_odds[self.examples.sound.mask(window)] = -CERTAIN_LOG_ODDS

        codes = ((log_odds > 0).view(np.uint8) + np.uint8(NO_GROWTH)) * tile.valid[core]
        if not with_confidence:
            return codes[None]
        return np.array([codes, 100 * special.expit(np.abs(log_odds)) + 0.5], np.uint8)

    def _judge_cells(
        self, window: Window, tile: Tile, excess: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each cell of a window, log odds of growth, and how far its pixels may lack green."""
        green_pixels = block_sums(excess > 0, CELL_PIXELS)
        log_odds = self._network_margins(window)
        log_odds = weighted_means(log_odds, green_pixels + np.float32(1), POOLED_CELLS)
        amid_green = np.interp(smooth(green_pixels) / CELL_PIXELS**2, OVERGROWN_SHARES, (0, 1))
        if self.likeness is not None:
            votes = _mean_votes(self.likeness, tile, excess)
            log_odds[votes > DECIDING_VOTE] = CERTAIN_LOG_ODDS
            amid_green[votes > DECIDING_VOTE] = 1
            log_odds[votes < -DECIDING_VOTE] = -CERTAIN_LOG_ODDS
        return log_odds, ALLOWANCE * amid_green * np.clip(log_odds / SURE_LOG_ODDS, 0, 1)

    def _network_margins(self, window: Window) -> np.ndarray:
        """For each cell of a window, how far the network's log odds exceed what they must reach."""
        around = window.grown(NEAR_PIXELS)
        margins = growth_log_odds(self.reduced, around) - np.float32(self.least_log_odds)
        sums = self.reduced.sums(around)
        excess = self.rule.excess_green(sums[:3] / np.maximum(sums[3], 1))
        is_sure = (margins > LONE_LOG_ODDS) & (excess > PLAIN_GREEN) & (sums[3] > 0)
        near_cells = NEAR_PIXELS // CELL_PIXELS
        margins[~ndimage.maximum_filter(is_sure, 2 * near_cells + 1)] -= LONE_LOG_ODDS
        return margins[near_cells:-near_cells, near_cells:-near_cells]


def _excess_green(rule: ColourRule, tile: Tile) -> np.ndarray:
    """The rule's answer for a tile, and far from green where it is not valid."""
    excess = np.empty(tile.valid.shape, np.float32)
    for top in range(0, len(excess), STRIP_ROWS):
        rows = slice(top, top + STRIP_ROWS)
        strip = Tile(tile.bands[:, rows], tile.valid[rows], tile.white)
        excess[rows] = rule.excess_green(strip.rgb())
    excess[~tile.valid] = -1
    return excess


def _mean_votes(likeness: Likeness, tile: Tile, excess: np.ndarray) -> np.ndarray:
    """For each cell, the mean vote of the green pixels in and around it, from -1 to 1.

    So the rim of a painted shape, whose colour is mixed with the wall's, goes with the shape.
    """
    nearly_green = excess > -ALLOWANCE
    votes = np.zeros(excess.shape, np.int8)
    votes[nearly_green] = likeness.vote(tile.rgb()[:, nearly_green])
    is_voter = (excess > 0) | (votes == LIKE_GROWTH)
    voters = block_sums(is_voter, CELL_PIXELS)
    means = block_sums(votes * is_voter, CELL_PIXELS) / np.maximum(voters, 1)
    return weighted_means(means, voters, VOTING_CELLS)
