"""What the metrics promise, on cases whose answer is known."""

import numpy as np
import pytest
from scipy.stats import hypergeom

from finename import metrics
from finename.metrics.significance import weakness_within_classes

# The height of "bird" is 2, and that of the root 3.
LINEAGES = [("bird", "crow"), ("bird", "crow"), ("bird",), ("fish",), ()]


def test_every_public_name_is_there():
    assert all(callable(getattr(metrics, name)) for name in metrics.__all__)


@pytest.mark.parametrize(("sample", "population"), [(100, 370), (30, 40), (100, 100_000)])
def test_the_interval_covers_every_true_share_95_times_in_100(sample, population):
    counts = np.arange(sample + 1)
    _, low, high = np.array([metrics.share_of_population(c, sample, population) for c in counts]).T
    for total in np.linspace(0, population, 41).astype(int):
        covers = (low <= total / population) & (total / population <= high)
        assert hypergeom.pmf(counts, population, total, sample) @ covers >= 0.95


def test_a_sample_of_everything_leaves_no_doubt_but_the_undecided():
    assert metrics.share_of_population(45, 50, 50) == (0.9, 0.9, 0.9)
    assert metrics.share_of_population(36, 50, 50, undecided=10) == (0.9, 0.72, 0.92)


def test_classes_that_the_model_lacks_put_the_coverage_out_of_reach():
    probabilities = np.tile([0.7, 0.3], (19, 1))
    assert metrics.conformal_threshold(probabilities, [0] * 17 + [1, -1]) == 0.3
    assert metrics.conformal_threshold(probabilities, [0] * 17 + [-1, -1]) == -np.inf
    assert metrics.conformal_threshold(probabilities[:8], [0] * 8) == -np.inf


def test_a_mistake_is_as_severe_as_the_lowest_group_that_holds_both_classes():
    found, true = [0, 1, 2, 3, 4], [0, 0, 0, 0, 3]
    assert metrics.mistake_severity(found, true, LINEAGES) == (1 + 2 + 3 + 3) / 4
    at_1 = metrics.hierarchical_distance(np.array(found)[:, None], true, LINEAGES)
    assert at_1 == pytest.approx(0.8 * metrics.mistake_severity(found, true, LINEAGES))
    assert metrics.hierarchical_distance([[0, 1, 3]], [0], LINEAGES, k=2) == 0.5
    assert np.isnan(metrics.mistake_severity([0], [0], LINEAGES))


def test_namesakes_in_two_branches_are_two_groups():
    assert metrics.mistake_severity([0], [1], [("bird", "ray"), ("fish", "ray")]) == 3


def test_the_area_under_the_risk_is_its_mean_over_all_coverages():
    curve = metrics.risk_coverage([0.9, 0.8, 0.7, 0.6], [True, False, True, False])
    assert curve.area == pytest.approx((0 + 1 / 2 + 1 / 3 + 1 / 2) / 4)


def test_a_slice_is_not_weak_merely_for_holding_a_hard_class():
    random = np.random.default_rng(0)
    classes, is_dark = random.integers(4, size=400), random.random(400) < 0.2
    wrong = random.random(400) < 0.05 + 0.5 * (classes == 0) + 0.4 * is_dark
    slices = np.array([classes == 0, is_dark, random.random(400) < 0.2])
    hard_class, dark, chance = weakness_within_classes(wrong, classes, slices)
    assert dark == 0.001
    assert min(hard_class, chance) > 0.05


@pytest.mark.parametrize(
    ("metric", "arguments", "cause"),
    [
        ("top_k_accuracy", ([[0.2, 0.8]], [1]), "must hold classes"),
        ("brier_score", ([[2.0, -1.0]], [0]), "nothing negative"),
        ("negative_log_likelihood", ([[0.5, 0.5]], [2]), "from 0 to 1"),
        ("risk_coverage", ([0.5, float("nan")], [True, True]), "between 0 and 1"),
        ("share_of_population", (5, 4, 10), "no sample"),
        ("clustering_accuracy", ([], []), "at least one photo"),
        ("with_temperature", ([[0.5, 0.5]], 0), "above 0"),
        ("with_temperature", ([[2.0, -1.0]], 2), "nothing negative"),
        ("prediction_sets", ([[2.0, -1.0]], 0.1), "nothing negative"),
    ],
)
def test_arrays_that_cannot_be_meant_are_refused(metric, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(metrics, metric)(*arguments)


def test_ones_and_zeros_say_what_is_right_as_booleans_do():
    known, right, strangers = [0.9, 0.2, 0.8, 0.7], np.array([0, 0, 1, 1]), [0.5, 0.6]
    for spelt in (right, right.tolist(), right.astype(bool)):
        assert metrics.open_set_scores(known, spelt, strangers).oscr.value == 0.5
