"""Scores for discovered classes, whose ids have nothing to do with the true ones."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from finename.arrays import Ints, Mask


def matched(found: Ints, true: Ints) -> Mask:
    """Which photos are right under the best one-to-one match of found classes to true ones.

    Both arguments are (photos,). The mean of the result is the clustering accuracy, cACC.
    """
    if len(found) != len(true):
        raise ValueError(f"{len(found)} found labels do not pair with {len(true)} true ones")
    found_classes, found = np.unique(found, return_inverse=True)
    true_classes, true = np.unique(true, return_inverse=True)
    together = np.zeros((len(found_classes), len(true_classes)), dtype=np.int64)
    np.add.at(together, (found, true), 1)
    partner = np.full(len(found_classes), -1)
    rows, columns = linear_sum_assignment(together, maximize=True)
    partner[rows] = columns
    right: Mask = partner[found] == true
    return right
