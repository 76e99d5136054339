"""Whether a difference is more than chance: between two results, or of a slice from the rest."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.stats import binomtest, hypergeom

from finename.arrays import Floats, Ints, Mask
from finename.metrics.intervals import Estimate, share

_SHUFFLES = 999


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


def _counts(first: Mask, second: Mask) -> tuple[int, int, int, int]:
    if len(first) != len(second):
        raise ValueError(f"{len(first)} results do not pair with {len(second)}")
    neither, only_second, only_first, both = np.bincount(2 * first + second, minlength=4).tolist()
    return both, only_first, only_second, neither


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted, so that a threshold bounds the chance of any false finding among them all."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


def weakness(wrong_inside: Ints, inside: Ints, wrong: Ints | int, photos: Ints | int) -> Floats:
    """Fisher's one-sided p-value for each slice, of `inside` out of `photos`."""
    p_values: Floats = hypergeom.sf(wrong_inside - 1, photos, wrong, inside)
    return p_values


def expected_errors(wrong: Mask, classes: Ints) -> Floats:
    """For each photo, the error rate of its class."""
    _, classes = np.unique(classes, return_inverse=True)
    rates: Floats = (np.bincount(classes, wrong) / np.bincount(classes))[classes]
    return rates


def weakness_within_classes(wrong: Mask, classes: Ints, slices: Mask) -> Floats:
    """For each of `slices` (slices, photos), a p-value that allows for all having been tried.

    The errors are shuffled within each class, so a slice is never weak merely for holding hard
    classes. Each slice is held against the weakest of every shuffle (Westfall and Young).
    """
    order = np.argsort(classes, kind="stable")
    wrong, classes, inside = wrong[order], classes[order], slices[:, order].astype(np.float32)
    excess = (wrong - expected_errors(wrong, classes)).astype(np.float32)
    random = np.random.default_rng(0)
    shuffles = (np.argsort(classes + random.random(len(classes))) for _ in range(_SHUFFLES))
    # The photos as they are come first, and so count as one more shuffle.
    sums = np.stack([inside @ excess, *(inside @ excess[each] for each in shuffles)])
    scores = sums.round(3) / np.maximum(sums.std(axis=0), 1e-3)
    p_values: Floats = (scores.max(axis=1)[:, np.newaxis] >= scores[0]).mean(axis=0)
    return p_values
