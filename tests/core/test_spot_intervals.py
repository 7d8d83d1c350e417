"""The estimator of the spot check, against published and hand-worked answers."""

import numpy as np
import pytest
from scipy import stats

from decaymap.core.base.languages import Language, in_language
from decaymap.core.measure.intervals import Counts, Interval, estimate_area
from decaymap.core.measure.spot_check import format_interval
from decaymap.core.measure.spot_sampling import allocate

# The example in section 5 of Olofsson et al. (2014): the strata's pixels, the error matrix with a
# row for each stratum, and each class's area and margin in hectares.
PIXELS = np.array([200_000, 150_000, 3_200_000, 6_450_000])
MATRIX = np.array([[66, 0, 5, 4], [0, 55, 8, 12], [1, 0, 153, 11], [2, 1, 9, 313]])
PUBLISHED_HA = [(21_158, 6_158), (11_686, 3_756), (285_770, 15_510), (581_386, 16_282)]
PIXEL_HA = 0.09


def estimate(pixels, spots, hits, unsure=0, is_mapped=0):
    return estimate_area(Counts(*np.broadcast_arrays(pixels, spots, hits, unsure, is_mapped)))


@pytest.mark.parametrize("column", range(4))
def test_the_published_example(column):
    area_ha, margin_ha = PUBLISHED_HA[column]
    spots = MATRIX.sum(1)
    found = estimate(PIXELS * PIXEL_HA, spots, MATRIX[:, column])
    assert found.estimate == pytest.approx(area_ha, abs=1)
    assert found.high - found.low >= 2 * margin_ha * 0.99

    # With 100 times the spots, the interval is the paper's, a tenth as wide.
    many = estimate(PIXELS * PIXEL_HA, 100 * spots, 100 * MATRIX[:, column])
    assert (many.high - many.low) / 2 == pytest.approx(margin_ha / 10, rel=0.02)


def test_a_sample_without_any_error_still_leaves_room_on_both_sides():
    found = estimate([1000, 99_000], [20, 100], [20, 0])
    assert found.estimate == 1000
    assert 800 < found.low < 900
    assert 3500 < found.high < 5000  # about 3 in 100, by the "rule of three"


def test_one_stratum_holds_any_share_at_least_92_times_in_100():
    spots = 80
    hits = np.arange(spots + 1)
    _, low, high = np.array([estimate([1e6], spots, each) for each in hits]).T / 1e6
    for share in np.linspace(0.001, 0.999, 500):
        holds = (low <= share) & (share <= high)
        assert stats.binom.pmf(hits, spots, share)[holds].sum() >= 0.92, share


def test_a_stratum_that_was_seen_whole_is_certain():
    assert estimate([8], [8], [3]) == pytest.approx((3, 3, 3))


def test_spots_that_cannot_be_told_count_both_ways():
    found = estimate([1000], [100], [30], unsure=[25])
    assert found.estimate == pytest.approx(400)
    assert found.low == pytest.approx(estimate([1000], [100], [30]).low)
    assert found.high == pytest.approx(estimate([1000], [100], [55]).high)


def test_where_nothing_could_be_told_the_map_stands_within_the_widest_interval():
    found = estimate([100, 900], [10, 10], [0, 0], unsure=[10, 10], is_mapped=[1, 0])
    assert found == pytest.approx((100, 0, 1000))


def test_no_stratum_loses_spots_as_the_count_grows_or_gets_more_than_its_pixels():
    sizes = [3, 40, 5000, 70_000, 9_000_000]
    spots = np.array([allocate(sizes, count) for count in range(50, 300, 7)])
    assert (np.diff(spots, axis=0) >= 0).all()
    assert (spots <= sizes).all()
    assert spots.sum(1).tolist() == list(range(50, 300, 7))


def test_an_interval_is_written_no_narrower_than_it_is():
    assert format_interval(Interval(0.00312, 0.00209, 0.00551), " m²") == (
        "0.0031 m² (0.0020–0.0056)"
    )
    assert format_interval(Interval(0, 0, 0), "%") == "0.0% (0.0–0.0)"
    with in_language(Language.GERMAN):
        assert format_interval(Interval(1204.2, 990.7, 1500), " m²") == "1.204 m² (990–1.500)"
