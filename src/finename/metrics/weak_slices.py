"""Whether a slice of the photos fails more often than chance would explain."""

import numpy as np
from scipy.stats import hypergeom

from finename.arrays import Floats, Ints, Mask

_SHUFFLES = 999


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
