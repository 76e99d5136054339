from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finename.metrics.calibration import accuracy_of_surer_half, expected_calibration_error
from finename.metrics.matching import matched


def test_a_surplus_class_counts_as_wrong():
    right = matched(np.array([7, 7, 8, 9, 9]), np.array([0, 0, 0, 1, 1]))
    assert right.tolist() == [True, True, False, True, True]


@settings(derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=20))
def test_the_match_is_the_best_of_all_pairings(pairs):
    found, true = np.array(pairs).T
    best = max((np.array(order)[found] == true).sum() for order in permutations(range(4)))
    assert matched(found, true).sum() == best


def test_labels_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="2 found labels do not pair with 1"):
        matched(np.array([0, 1]), np.array([0]))


def test_calibration_error_weighs_each_bin_by_its_photos():
    confidence, right = np.array([1.0, 1.0, 1.0, 0.25]), np.array([True, True, False, False])
    assert expected_calibration_error(confidence, right) == pytest.approx((1 + 0.25) / 4)
    assert accuracy_of_surer_half(confidence, right) == 1


def test_confidence_outside_0_to_1_is_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        expected_calibration_error(np.array([87.0]), np.array([True]))
