"""How well confidence tells right labels from wrong ones, and how to repair it.

`probabilities` is (photos, classes), and `true` is (photos,): the column of each true class.
"""

from fractions import Fraction
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.metrics import brier_score_loss, log_loss

from finename.arrays import Floats, Ints, Mask

# Without a floor, one probability that was rounded to 0 would outweigh all the other photos.
LEAST_PROBABILITY = 1e-7
_TEMPERATURES = (0.05, 20)


class Reliability(NamedTuple):
    """A place for each bin that holds any photo."""

    confidence: Floats
    accuracy: Floats
    photos: Ints


def reliability(
    confidence: Floats, right: Mask, bins: int = 15, *, equal_mass: bool = False
) -> Reliability:
    """The mean confidence and the accuracy in bins of equal width, or of equal numbers of photos.

    Bins are closed on the left, as in torchmetrics, so a confidence of 1 has a bin of its own.
    """
    confidence, right = _checked(confidence, right)
    steps = np.linspace(0, 1, bins + 1)
    edges = np.quantile(confidence, steps[:-1]) if equal_mass else steps
    bin_of = np.searchsorted(edges.astype(confidence.dtype), confidence, side="right")
    _, bin_of, photos = np.unique(bin_of, return_inverse=True, return_counts=True)
    sums = np.bincount(bin_of, confidence), np.bincount(bin_of, right)
    return Reliability(sums[0] / photos, sums[1] / photos, photos)


def expected_calibration_error(
    confidence: Floats, right: Mask, bins: int = 15, *, equal_mass: bool = False
) -> float:
    """The mean gap between confidence and accuracy, over the bins of `reliability`."""
    binned = reliability(confidence, right, bins, equal_mass=equal_mass)
    return float(np.average(np.abs(binned.confidence - binned.accuracy), weights=binned.photos))


class RiskCoverage(NamedTuple):
    """A place for each distinct confidence, the highest first."""

    threshold: Floats
    # The share of photos with at least that confidence, and the share of those that are wrong.
    coverage: Floats
    risk: Floats

    @property
    def area(self) -> float:
        """AURC: the mean risk over all coverages. Lower is better."""
        return float(np.diff(self.coverage, prepend=0) @ self.risk)


def risk_coverage(confidence: Floats, right: Mask) -> RiskCoverage:
    """The error rate that is left when only the surest labels are kept."""
    confidence, right = _checked(confidence, right)
    negated, step_of = np.unique(-confidence, return_inverse=True)
    kept, wrong = np.bincount(step_of).cumsum(), np.bincount(step_of, ~right).cumsum()
    return RiskCoverage(-negated, kept / len(right), wrong / kept)


def accuracy_of_surer_half(confidence: Floats, right: Mask) -> float:
    surest_first = np.argsort(-confidence, kind="stable")
    return float(right[surest_first[: (len(right) + 1) // 2]].mean())


def negative_log_likelihood(probabilities: Floats, true: Ints) -> float:
    """In nats. A probability below `LEAST_PROBABILITY` counts as that."""
    floored = _summing_to_one(
        np.maximum(_checked_probabilities(probabilities, true), LEAST_PROBABILITY)
    )
    return float(log_loss(true, floored, labels=np.arange(floored.shape[1])))


def brier_score(probabilities: Floats, true: Ints) -> float:
    """The mean squared distance from certainty in the true class, from 0 to 2."""
    rows = _summing_to_one(_checked_probabilities(probabilities, true))
    labels = np.arange(rows.shape[1])
    return float(brier_score_loss(true, rows, labels=labels, scale_by_half=False))


def fit_temperature(probabilities: Floats, true: Ints) -> float:
    """The temperature with the least NLL, from 0.05 to 20. Above 1, the model was too sure."""
    logits = _logits(_checked_probabilities(probabilities, true))

    def loss(log_temperature: float) -> float:
        scaled = log_softmax(logits / np.exp(log_temperature), axis=1)
        return float(-scaled[np.arange(len(true)), true].mean())

    return float(np.exp(minimize_scalar(loss, bounds=np.log(_TEMPERATURES), method="bounded").x))


def with_temperature(probabilities: Floats, temperature: float) -> Floats:
    """Each row in the same order as before, and less sure for a `temperature` above 1."""
    if not temperature > 0:
        raise ValueError(f"temperature must be above 0, not {temperature}")
    scaled: Floats = softmax(_logits(probabilities) / temperature, axis=1)
    return scaled


def conformal_threshold(probabilities: Floats, true: Ints, coverage: float = 0.9) -> float:
    """The least probability that puts a class in a photo's prediction set.

    Sets then hold the true class with at least that `coverage`, if these photos were drawn at
    random and had no part in fitting the model or its temperature. A `true` of -1 is a class that
    the model lacks. With too many of those, or too few photos, no threshold is enough: it is -inf.
    """
    if not 0 < coverage < 1:
        raise ValueError(f"coverage must lie between 0 and 1, not {coverage}")
    true = np.asarray(true)
    rows = _checked_probabilities(probabilities, np.where(true == -1, 0, true))
    own = np.where(true >= 0, rows[np.arange(len(true)), true], -np.inf)
    rank = ceil((len(true) + 1) * Fraction(str(coverage)))  # In floats, 100 * 0.55 is over 55.
    return float(np.sort(own)[-rank]) if rank <= len(own) else -np.inf


def prediction_sets(probabilities: Floats, threshold: float) -> Mask:
    """(photos, classes). A set always holds the likeliest class, so that none is empty."""
    rows = _not_negative(probabilities)
    sets = rows >= threshold
    sets[np.arange(len(rows)), rows.argmax(axis=1)] = True
    return sets


def _checked(confidence: Floats, right: Mask) -> tuple[Floats, Mask]:
    confidence, right = np.asarray(confidence) * 1.0, np.asarray(right, dtype=bool)
    if confidence.ndim != 1 or confidence.shape != right.shape:
        raise ValueError(f"confidence {confidence.shape} does not pair with right {right.shape}")
    if not len(confidence) or not ((confidence >= 0) & (confidence <= 1)).all():
        raise ValueError("confidence must hold at least one value, and all between 0 and 1")
    return confidence, right


def _logits(probabilities: Floats) -> Floats:
    logits: Floats = np.log(np.maximum(_not_negative(probabilities), 1e-30))
    return logits


def _not_negative(probabilities: Floats) -> Floats:
    rows = np.asarray(probabilities, dtype=float)
    if rows.ndim != 2 or not (rows >= 0).all():
        raise ValueError("probabilities must have a row for each photo, and nothing negative")
    return rows


def _checked_probabilities(probabilities: Floats, true: Ints) -> Floats:
    rows, true = np.asarray(probabilities, dtype=float), np.asarray(true)
    if rows.ndim != 2 or rows.shape[:1] != true.shape or not rows.size:
        raise ValueError(f"probabilities {rows.shape} need a row for each of true {true.shape}")
    if rows.min() < 0 or not np.allclose(rows.sum(axis=1), 1, atol=0.01):
        raise ValueError("each row of probabilities must sum to 1, and hold nothing negative")
    if true.min() < 0 or true.max() >= rows.shape[1]:
        raise ValueError(f"true must hold columns from 0 to {rows.shape[1] - 1}")
    return rows


def _summing_to_one(rows: Floats) -> Floats:
    scaled: Floats = rows / rows.sum(axis=1, keepdims=True)
    return scaled
