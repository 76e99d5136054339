"""How well confidence tells right labels from wrong ones."""

from typing import NamedTuple

import numpy as np

from finename.arrays import Floats, Ints, Mask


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


def _checked(confidence: Floats, right: Mask) -> tuple[Floats, Mask]:
    confidence, right = np.asarray(confidence) * 1.0, np.asarray(right, dtype=bool)
    if confidence.ndim != 1 or confidence.shape != right.shape:
        raise ValueError(f"confidence {confidence.shape} does not pair with right {right.shape}")
    if not len(confidence) or not ((confidence >= 0) & (confidence <= 1)).all():
        raise ValueError("confidence must hold at least one value, and all between 0 and 1")
    return confidence, right
