"""Near-duplicates: pairs that are alike enough, joined into groups.

Likeness is the mean of the encoders' cosines. Two questions are asked of it, and a mistake costs
them differently, so each has its own threshold.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from finename.arrays import Floats, Ints, blocks

# Could one give the other away? An export keeps such photos in one split. Joining two by mistake
# costs nothing, and parting two copies flatters a model.
SAME_SCENE = 0.94
# Is it the same picture? An audit says so, and a user may delete one. Two photos of one kind reach
# 0.98, and a shrunken copy may have only 0.92, so between these two the pixels must decide.
SAME_PICTURE, MAYBE_SAME_PICTURE = 0.985, 0.9

# In place of `SAME_SCENE`, each for the crowds that the one before leaves.
_IN_CROWDS = (0.97, 0.99)
# A larger group is a chain of look-alikes, which in a dense class would take in all its photos.
_CROWD = 20
# A poor copy is less like its original than some other photos are like each other. But the two are
# still each other's nearest, and such pairs cannot chain.
_LEAST_OF_A_PAIR = 0.85
_BLOCK = 256
_COMPARED_WHOLE = 4000
_LEAF, _TREES = 400, 6
_NEIGHBOURS = 3


def duplicate_groups(vectors: Floats) -> Ints:
    """A number for each photo, which only those of its scene share. `vectors` have one length."""
    photos = np.arange(len(vectors))
    firsts, nearest = _compared(vectors, SAME_SCENE)
    for least in _IN_CROWDS:
        if len(crowded := photos[np.bincount(firsts)[firsts] > _CROWD]):
            firsts[crowded] = crowded[_compared(vectors[crowded], least)[0]]
    paired = photos[nearest[nearest] == photos]
    return joined(firsts, paired, nearest[paired])


def likeness_of(pairs: Ints, vectors: Floats) -> Floats:
    """`pairs` is (pairs, 2): rows of `vectors`, which have one length."""
    products = np.zeros(len(pairs))
    for block in blocks(len(pairs), vectors.shape[1]):
        products[block] = np.einsum("ij,ij->i", *vectors[pairs[block].T])
    return products / float(vectors[0] @ vectors[0])


def joined(groups: Ints, photos: Ints, others: Ints) -> Ints:
    """`groups` numbered anew, with that of each of `photos` made one with that of its other."""
    ends = (groups[photos], groups[others])
    links = coo_array((np.ones(len(photos), dtype=bool), ends), shape=(len(groups), len(groups)))
    numbers = connected_components(links, directed=False)[1][groups]
    return np.unique(numbers, return_inverse=True)[1]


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


def _compared(vectors: Floats, least: float) -> tuple[Ints, Ints]:
    """For each photo the first of its group, and its nearest, or itself where none is near."""
    squared_length = float(vectors[0] @ vectors[0])
    groups: Ints = np.arange(len(vectors))
    nearest, best = groups.copy(), np.full(len(vectors), _LEAST_OF_A_PAIR * squared_length)
    for start in range(0, len(vectors), _BLOCK):
        # Each pair is met once, but for those within a block.
        products = vectors[start : start + _BLOCK] @ vectors[start:].T
        np.fill_diagonal(products, 0)
        for side in (products, products.T):
            highest = side.max(axis=1)
            nearer = np.flatnonzero(highest > best[start : start + len(side)])
            best[start + nearer] = highest[nearer]
            nearest[start + nearer] = start + side[nearer].argmax(axis=1)
        others = np.flatnonzero(products.max(axis=0) >= least * squared_length)
        is_apart = groups[start : start + _BLOCK, None] != groups[start + others]
        own, other = np.nonzero((products[:, others] >= least * squared_length) & is_apart)
        if len(own):
            groups = joined(groups, start + own, start + others[other])
    return np.unique(groups, return_index=True)[1][groups], nearest


def _leaves(looks: Floats, rows: Ints, random: np.random.Generator) -> Iterator[Ints]:
    if len(rows) <= _LEAF:
        yield rows
        return
    one, other = looks[random.choice(rows, 2, replace=False)]
    for half in np.array_split(rows[np.argsort(looks[rows] @ (one - other))], 2):
        yield from _leaves(looks, half, random)
