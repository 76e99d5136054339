"""Finds the pairs of photos that are nearly the same, without comparing all with all."""

from collections.abc import Iterator

import numpy as np

from finename.arrays import Floats, Ints

_COMPARED_WHOLE = 4000
_LEAF, _TREES = 400, 6
_NEIGHBOURS = 3


def near_pairs(looks: Floats, least: float) -> Ints:
    """(pairs, 2), the lower row first: each photo's few nearest with a cosine of `least` or more.

    Up to 4,000 photos the search is exact. Beyond, photos meet only in the leaves of random trees,
    which part a close pair seldom.
    """
    rows, random = np.arange(len(looks)), np.random.default_rng(0)
    leaves: list[Ints] = [rows]
    if len(rows) > _COMPARED_WHOLE:
        leaves = [leaf for _ in range(_TREES) for leaf in _leaves(looks, rows, random)]
    found = []
    for leaf in leaves:
        cosines = looks[leaf] @ looks[leaf].T
        np.fill_diagonal(cosines, -np.inf)
        for _ in range(_NEIGHBOURS):
            nearest = np.arange(len(leaf)), cosines.argmax(axis=1)
            found.append(np.column_stack([leaf, leaf[nearest[1]]])[cosines[nearest] >= least])
            cosines[nearest] = -np.inf
    return np.unique(np.sort(np.concatenate(found), axis=1), axis=0)


def _leaves(looks: Floats, rows: Ints, random: np.random.Generator) -> Iterator[Ints]:
    if len(rows) <= _LEAF:
        yield rows
        return
    one, other = looks[random.choice(rows, 2, replace=False)]
    for half in np.array_split(rows[np.argsort(looks[rows] @ (one - other))], 2):
        yield from _leaves(looks, half, random)
