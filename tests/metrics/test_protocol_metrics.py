"""The protocols' metrics, against other libraries and on cases with known answers."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import NearestCentroid

from finename.arrays import unit
from finename.metrics.likeness import few_shot, retrieval
from finename.metrics.open_set import open_set


def clusters(sizes, noise, seed=0):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    centres = random.standard_normal((len(sizes), 16))
    return centres[labels] + noise * random.standard_normal((len(labels), 16)), labels


def test_open_set_figures_follow_their_definitions_even_with_ties():
    random = np.random.default_rng(0)
    known, strangers = random.normal(1.5, 1, 200).round(1), random.normal(0, 1, 70).round(1)
    right = random.random(200) < 0.8

    result = open_set(known, right, strangers)

    both = np.concatenate([known, strangers])
    assert result.auroc.value == pytest.approx(roc_auc_score(np.arange(270) < 200, both))
    highest = max(each for each in known if np.mean(known >= each) >= 0.95)
    assert result.fpr_at_95.value == pytest.approx(np.mean(strangers >= highest))
    thresholds = [np.inf, *np.unique(both)[::-1]]
    correct = [np.mean(right & (known >= each)) for each in thresholds]
    passed = [np.mean(strangers >= each) for each in thresholds]
    assert result.oscr.value == pytest.approx(np.trapezoid(correct, passed))
    assert all(each.low < each.value < each.high for each in result)


def test_open_set_needs_strangers():
    with pytest.raises(ValueError, match="one stranger"):
        open_set(np.ones(3), np.ones(3, bool), np.ones(0))


def test_retrieval_agrees_with_torchmetrics_and_scikit_learn():
    import torch
    from torchmetrics.retrieval import RetrievalHitRate, RetrievalMAP

    vectors, labels = clusters([9, 7, 5, 3, 2, 1], noise=1.5)
    is_other = ~np.eye(len(labels), dtype=bool)
    # Above 0, since torchmetrics counts no photo with a lower score as found.
    scores = (2 + unit(vectors) @ unit(vectors).T)[is_other].reshape(len(labels), -1)
    is_mate = (labels[:, np.newaxis] == labels)[is_other].reshape(scores.shape)
    queries = np.indices(scores.shape)[0]
    theirs = [torch.from_numpy(each.ravel()) for each in (scores, is_mate, queries)]

    result = retrieval(vectors, labels)

    assert result.queries == 26
    for k, recall in result.recall.items():
        hit_rate = RetrievalHitRate(top_k=k, empty_target_action="skip")
        assert recall.value == pytest.approx(hit_rate(*theirs).item())
    mean_precision = result.mean_average_precision.value
    assert mean_precision == pytest.approx(RetrievalMAP("skip")(*theirs).item())
    each_query = map(average_precision_score, is_mate[:-1], scores[:-1])
    assert mean_precision == pytest.approx(np.mean(list(each_query)))


def test_map_at_r_counts_only_the_nearest_r():
    angles = np.arange(6) / 10
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])

    result = retrieval(vectors, np.array([0, 0, 1, 0, 1, 0]), queries=np.array([0]))

    assert result.map_at_r.value == pytest.approx((1 + 2 / 3) / 3)
    assert result.mean_average_precision.value == pytest.approx((1 + 2 / 3 + 3 / 5) / 3)


def test_vectors_that_are_all_alike_earn_nothing_by_their_order():
    assert retrieval(np.ones((6, 4)), np.array([0, 0, 0, 1, 1, 1])).recall[2].value == 0


def test_few_shot_agrees_with_episodes_scored_by_scikit_learn():
    vectors, labels = clusters([20] * 5, noise=2)
    random, theirs = np.random.default_rng(1), []
    for _ in range(100):
        is_shot = np.concatenate([random.permutation(20) < 5 for _ in range(5)])
        model = NearestCentroid().fit(unit(vectors[is_shot]), labels[is_shot])
        theirs.append(model.score(unit(vectors[~is_shot]), labels[~is_shot]))

    result = few_shot(vectors, labels, ways=5, shots=5)

    assert (result.queries, result.classes) == (15, 5)
    assert result.accuracy.value == pytest.approx(np.mean(theirs), abs=0.015)
    assert result.accuracy.above == pytest.approx(1.96 * np.std(theirs) / 600**0.5, rel=0.25)


def test_few_shot_is_at_chance_where_labels_mean_nothing():
    vectors, labels = clusters([8] * 30 + [2, 1], noise=1000)

    result = few_shot(vectors, labels, ways=5, shots=1)

    assert (result.queries, result.classes) == (7, 30)
    assert result.accuracy.value == pytest.approx(0.2, abs=0.02)


def test_few_shot_says_when_classes_are_too_small():
    with pytest.raises(ValueError, match="1 classes have over 5 photos, and 2 are needed"):
        few_shot(*clusters([6, 5], noise=1), ways=2, shots=5)
