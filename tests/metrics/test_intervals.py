"""Intervals, and paired comparisons."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from finename.metrics.intervals import mean, share
from finename.metrics.significance import difference, holm, mcnemar

seeded = settings(derandomize=True, deadline=None, max_examples=60)
counts = st.tuples(*[st.integers(0, 40)] * 4).filter(any)


def paired(both, only_first, only_second, neither):
    results = [[True, True], [True, False], [False, True], [False, False]]
    return np.repeat(results, [both, only_first, only_second, neither], axis=0).T


@pytest.mark.parametrize(("count", "total"), [(0, 1), (0, 20), (7, 20), (20, 20), (999, 10**5)])
def test_a_share_has_scipys_wilson_interval(count, total):
    interval = binomtest(count, total).proportion_ci(method="wilson")

    assert share(count, total) == pytest.approx((count / total, *interval))


@pytest.mark.parametrize(("count", "total"), [(0, 0), (3, 2), (-1, 2)])
def test_what_is_no_share_is_refused(count, total):
    with pytest.raises(ValueError, match="is not a share"):
        share(count, total)


def test_the_mean_of_four_equal_estimates_has_half_their_margins():
    one = share(80, 100)

    four = mean([one] * 4)

    assert (four.value, four.below, four.above) == pytest.approx(
        (0.8, one.below / 2, one.above / 2)
    )


@pytest.mark.parametrize("chances", [(0.7, 0.15, 0.05, 0.1), (0.1, 0.3, 0.4, 0.2)])
def test_a_difference_is_covered_about_95_times_in_100(chances):
    draws = np.random.default_rng(0).multinomial(100, chances, size=1500)

    estimates = [difference(*paired(*draw)) for draw in draws]

    covered = np.mean([low <= chances[1] - chances[2] <= high for _, low, high in estimates])
    assert 0.93 < covered < 0.975


@seeded
@given(counts)
def test_a_difference_lies_in_its_interval_and_turns_with_its_arguments(four):
    first, second = paired(*four)

    gap, low, high = difference(first, second)

    assert gap == pytest.approx(first.mean() - second.mean())
    assert -1 - 1e-9 <= low <= gap <= high <= 1 + 1e-9
    assert low < high
    assert difference(second, first) == pytest.approx((-gap, -high, -low))
    assert mcnemar(first, second) == pytest.approx(mcnemar(second, first))


def test_mcnemars_test_counts_only_the_disagreements():
    assert mcnemar(*paired(0, 8, 1, 0)) == mcnemar(*paired(50, 8, 1, 9)) == pytest.approx(20 / 512)
    assert mcnemar(*paired(5, 0, 0, 5)) == 1


def test_results_of_different_lengths_do_not_pair():
    with pytest.raises(ValueError, match="do not pair"):
        mcnemar(np.ones(1, dtype=bool), np.ones(3, dtype=bool))


def test_holms_adjustment_keeps_the_order_and_stops_at_one():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []
