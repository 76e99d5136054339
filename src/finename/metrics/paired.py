"""Comparisons of two results on the same questions."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.stats import binomtest

from finename.arrays import Mask
from finename.metrics.intervals import Estimate, share


def difference(first: Mask, second: Mask) -> Estimate:
    """The share of `first` less that of `second`, with Newcombe's interval for paired data."""
    both, only_first, only_second, neither = _counts(first, second)
    total = len(first)
    one, other = share(both + only_first, total), share(both + only_second, total)
    agreement = float(both * neither - only_first * only_second)
    if agreement > 0:  # Without this correction, full agreement would give an interval of nothing.
        agreement = max(agreement - total / 2, 0)
    spread = total**2 * sqrt(one.value * (1 - one.value) * other.value * (1 - other.value))
    correlation = agreement / spread if spread else 0.0

    def margin(a: float, b: float) -> float:
        return sqrt(a**2 + b**2 - 2 * correlation * a * b)

    gap = one.value - other.value
    return Estimate(gap, gap - margin(one.below, other.above), gap + margin(one.above, other.below))


def mcnemar(first: Mask, second: Mask) -> float:
    """The exact two-sided p-value for equal shares. Only disagreements bear on it."""
    _, only_first, only_second, _ = _counts(first, second)
    disagreements = only_first + only_second
    return float(binomtest(only_first, disagreements).pvalue) if disagreements else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted, so that a threshold bounds the chance of any false finding among them all."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


def _counts(first: Mask, second: Mask) -> tuple[int, int, int, int]:
    if len(first) != len(second):
        raise ValueError(f"{len(first)} results do not pair with {len(second)}")
    neither, only_second, only_first, both = np.bincount(2 * first + second, minlength=4).tolist()
    return both, only_first, only_second, neither
