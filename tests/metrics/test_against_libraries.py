"""Each metric gives what the field's own library gives."""

import numpy as np
import pytest
import torch
from fairlearn.metrics import MetricFrame
from mapie.classification import SplitConformalClassifier
from scipy.special import softmax
from sklearn import metrics as sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import calibration_curve
from torchmetrics.functional.classification import (
    binary_calibration_error,
    multiclass_calibration_error,
)

from finename import metrics

CLASSES = 12


def model(photos, seed, temperature=1.0):
    """Probabilities that are too sure by `temperature`, and true classes of uneven sizes."""
    random = np.random.default_rng(seed)
    logits = 2 * random.standard_normal((photos, CLASSES)) + np.linspace(0, 2, CLASSES)
    true = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    return softmax(temperature * logits, axis=1), true


@pytest.mark.parametrize("k", [1, 5])
def test_top_k(k):
    probabilities, true = model(400, 0)
    expected = sklearn.top_k_accuracy_score(true, probabilities, k=k, labels=range(CLASSES))
    assert metrics.top_k_accuracy(np.argsort(-probabilities), true, k) == pytest.approx(expected)


def test_mean_per_class_leaves_out_a_class_that_only_the_model_has():
    probabilities, true = model(400, 1)
    found, true = probabilities.argmax(axis=1)[true > 0], true[true > 0]
    with pytest.warns(UserWarning, match="classes not in y_true"):
        expected = sklearn.balanced_accuracy_score(true, found)
    assert metrics.mean_per_class_accuracy(found, true) == pytest.approx(expected)


def test_nll_and_brier():
    probabilities, true = model(400, 2)
    nll = torch.nn.functional.nll_loss(torch.tensor(probabilities).log(), torch.tensor(true))
    brier = ((probabilities - np.eye(CLASSES)[true]) ** 2).sum(axis=1).mean()
    assert metrics.negative_log_likelihood(probabilities, true) == pytest.approx(nll.item())
    assert metrics.brier_score(probabilities, true) == pytest.approx(brier)


@pytest.mark.parametrize("temperature", [0.5, 1, 3])
def test_ece(temperature):
    probabilities, true = model(1000, 3, temperature)
    expected = multiclass_calibration_error(
        torch.tensor(probabilities), torch.tensor(true), CLASSES, n_bins=15
    )
    right = probabilities.argmax(axis=1) == true
    ece = metrics.expected_calibration_error(probabilities.max(axis=1), right)
    assert ece == pytest.approx(expected.item(), abs=1e-5)


def test_ece_on_the_very_edges_of_its_bins():
    confidence = np.array([0, 0.2, 0.25, 0.25, 0.45, 0.5, 0.5, 0.75, 0.8, 1, 1])
    right = np.array([1, 1, 0, 0, 1, 0, 0, 1, 1, 0, 1])
    expected = binary_calibration_error(torch.tensor(confidence), torch.tensor(right), n_bins=4)
    assert metrics.expected_calibration_error(confidence, right, 4) == pytest.approx(
        expected.item()
    )


def test_bins_of_equal_mass():
    probabilities, true = model(300, 4, 2)
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == true
    accuracy, mean = calibration_curve(right, confidence, n_bins=15, strategy="quantile")
    binned = metrics.reliability(confidence, right, equal_mass=True)
    assert binned.accuracy == pytest.approx(accuracy)
    assert binned.confidence == pytest.approx(mean)


def test_risk_is_what_precision_leaves():
    probabilities, true = model(300, 5)
    confidence, right = probabilities.max(axis=1).round(2), probabilities.argmax(axis=1) == true
    precision, _, thresholds = sklearn.precision_recall_curve(right, confidence)
    curve = metrics.risk_coverage(confidence, right)
    assert curve.threshold[::-1] == pytest.approx(thresholds)
    assert 1 - curve.risk[::-1] == pytest.approx(precision[:-1])


def test_the_temperature_undoes_overconfidence():
    probabilities, true = model(4000, 6, temperature=2.5)
    temperature = metrics.fit_temperature(probabilities, true)
    assert temperature == pytest.approx(2.5, rel=0.05)
    assert metrics.with_temperature(probabilities, 2.5) == pytest.approx(model(4000, 6)[0])


class Given(ClassifierMixin, BaseEstimator):
    """Takes probabilities for features, and gives them back."""

    def fit(self, *_):
        self.classes_ = np.arange(CLASSES)
        return self

    def predict_proba(self, probabilities):
        return probabilities

    def predict(self, probabilities):
        return probabilities.argmax(axis=1)


@pytest.mark.parametrize(("answers", "coverage"), [(75, 0.9), (200, 0.9), (150, 0.8)])
def test_prediction_sets(answers, coverage):
    probabilities, true = model(answers + 500, 7)
    mapie = SplitConformalClassifier(Given().fit(), coverage, "lac", prefit=True)
    mapie.conformalize(probabilities[:answers], true[:answers])
    expected = mapie.predict_set(probabilities[answers:])[1][..., 0]
    threshold = metrics.conformal_threshold(probabilities[:answers], true[:answers], coverage)
    assert (metrics.prediction_sets(probabilities[answers:], threshold) == expected).all()


def test_worst_group():
    probabilities, true = model(400, 8)
    found, groups = probabilities.argmax(axis=1), np.array(list("abcde") * 80)
    frame = MetricFrame(
        metrics=sklearn.accuracy_score, y_true=true, y_pred=found, sensitive_features=groups
    )
    worst = metrics.worst_group(found == true, groups)
    assert (worst.name, worst.photos) == (frame.by_group.idxmin(), 80)
    assert worst.accuracy.value == pytest.approx(frame.group_min())
