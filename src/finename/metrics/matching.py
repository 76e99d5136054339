"""Scores for discovered classes, whose ids have nothing to do with the true ones."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from finename.arrays import Ints, Mask


def partners(found: Ints, true: Ints, preferred: Mask) -> Ints:
    """The true class of each found one, under the one-to-one match that gets most photos right.

    `found` and `true` are (photos,), and count from 0. `preferred` is (found classes, true
    classes), and only settles ties. A class that shares no photo with a partner, and prefers none,
    gets -1.
    """
    if len(found) != len(true):
        raise ValueError(f"{len(found)} found labels do not pair with {len(true)} true ones")
    worth = preferred / (min(preferred.shape) + 1)
    np.add.at(worth, (found, true), 1)
    rows, columns = linear_sum_assignment(worth, maximize=True)
    partner = np.full(len(worth), -1)
    partner[rows] = np.where(worth[rows, columns] > 0, columns, -1)
    return partner


def matched(found: Ints, true: Ints) -> Mask:
    """Which photos are right under the best one-to-one match of found classes to true ones.

    Both arguments are (photos,), and may hold ids or names.
    """
    found_classes, found = np.unique(found, return_inverse=True)
    true_classes, true = np.unique(true, return_inverse=True)
    indifferent = np.zeros((len(found_classes), len(true_classes)), dtype=bool)
    right: Mask = partners(found, true, indifferent)[found] == true
    return right


def clustering_accuracy(found: Ints, true: Ints) -> float:
    """cACC: the share of photos that are `matched`. Those of a surplus class are wrong."""
    if not len(true):
        raise ValueError("there must be at least one photo")
    return float(matched(found, true).mean())
