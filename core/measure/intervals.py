"""The area of a class from a stratified random sample, with a 95% interval.

The estimate is equation 9 of Olofsson et al., "Good practices for estimating area and assessing
accuracy of land change" (2014): each stratum's share of hits, weighted by its size.

Their interval is 1.96 standard errors each way, which fails for small samples: a stratum without a
hit has a standard error of 0, however much it may hide. So each stratum gets a binomial interval of
its own, and their margins are added in squares as its standard errors would be (the "method of
variance estimates recovery"; Zou, Huang and Zhang, 2009). With many hits the two agree.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

TAIL = 0.025  # on each side of a 95% interval
# How much of the observed count's own probability is left out of a tail: 0 gives the interval of
# Clopper and Pearson, and 0.5 that of Jeffreys. The first is wider than need be, and the second
# holds a rare class too seldom. Halfway is close to the "mid-P" interval.
LENIENCE = 0.25


class Interval(NamedTuple):
    """An estimate and its limits, in the unit of the strata's sizes."""

    estimate: float
    low: float
    high: float


class Counts(NamedTuple):
    """For one class, arrays with a value for each stratum.

    A stratum has `pixels`, of which `spots` were drawn. `hits` of those showed the class, and
    `unsure` could not be told. `is_mapped` says whether the map has the class there.
    """

    pixels: np.ndarray
    spots: np.ndarray
    hits: np.ndarray
    unsure: np.ndarray
    is_mapped: np.ndarray


def estimate_area(counts: Counts) -> Interval:
    """The class's area in pixels.

    Spots that cannot be told are seldom a random few. So the lower limit takes none of them for the
    class, and the upper limit all. Where no spot of a stratum could be told, the estimate follows
    the map.

    Of 1,000 pixels mapped as crust, 18 in 20 spots are crust. Of the other 9,000, none in 100 is,
    which still leaves room for some:

    >>> counts = Counts(*np.array([(1000, 9000), (20, 100), (18, 0), (0, 0), (1, 0)]))
    >>> [round(pixels) for pixels in estimate_area(counts)]
    [900, 699, 1190]
    """
    told = counts.spots - counts.unsure
    shares = np.where(told > 0, counts.hits / np.maximum(told, 1), counts.is_mapped)
    most_hits = counts.hits + counts.unsure
    surface = float(counts.pixels.sum())
    return Interval(
        float(counts.pixels @ shares),
        _lower_limit(counts.pixels, counts.spots, counts.hits),
        surface - _lower_limit(counts.pixels, counts.spots, counts.spots - most_hits),
    )


def _lower_limit(pixels: np.ndarray, spots: np.ndarray, hits: np.ndarray) -> float:
    """In pixels. The upper limit of a class is what the lower limit of all else leaves."""
    shares = hits / spots
    least_shares = betaincinv(np.maximum(hits, 1) + LENIENCE, spots - hits + 1 - LENIENCE, TAIL)
    is_certain = (hits == 0) | (spots == pixels)
    margins = np.where(is_certain, 0, shares - least_shares)
    return float(pixels @ shares - np.linalg.norm(pixels * margins))
