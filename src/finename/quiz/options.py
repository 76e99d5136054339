"""Which classes a question offers, and in what order."""

from collections.abc import Iterator

import numpy as np

from finename.arrays import Floats, Ints

LETTERS = "ABCDE"
_WRONG = len(LETTERS) - 1


def best_wrong_classes(scores: Floats, truth: Ints) -> Ints:
    """Each photo's four wrong classes with the highest `scores`, which are (photos, classes).

    A tie goes to the first class, as in `argmax`, so the top class is always among the options.
    """
    rows, left = np.arange(len(truth)), scores.copy()
    taken = [truth]
    for _ in range(_WRONG):
        left[rows, taken[-1]] = -np.inf
        taken.append(left.argmax(axis=1))
    return np.stack(taken[1:], axis=1)


def balanced_orders(random: np.random.Generator) -> Iterator[list[int]]:
    """Endless orders of the options, in which 0 stands for the true class.

    It comes once under each letter in every five questions, so a quiz is balanced wherever it ends.
    """
    while True:
        for place in random.permutation(len(LETTERS)).tolist():
            order = (1 + random.permutation(_WRONG)).tolist()
            order.insert(place, 0)
            yield order
