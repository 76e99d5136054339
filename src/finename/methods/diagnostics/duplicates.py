"""Near-duplicates: pairs that are alike enough, joined into groups.

Likeness is the mean of the encoders' cosines. Two questions are asked of it, and a mistake costs
them differently, so each has its own threshold.
"""

from collections.abc import Iterable, Iterator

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
_BLOCK = 1000
# Up to this many photos, every pair is compared.
_COMPARED_WHOLE = 10_000
_LEAF, _TREES = 1000, 8
# The trees cut in this many principal directions, of a sample of this many photos.
_DIRECTIONS, _SAMPLE = 48, 4000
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
    """(pairs, 2), the lower row first: each photo's few nearest, down to a cosine of `least`."""
    found = []
    for rows, among, cosines in _products(looks):
        for _ in range(_NEIGHBOURS):
            nearest = np.arange(len(rows)), cosines.argmax(axis=1)
            found.append(np.column_stack([rows, among[nearest[1]]])[cosines[nearest] >= least])
            cosines[nearest] = -np.inf
    return np.unique(np.sort(np.concatenate(found), axis=1), axis=0)


def _compared(vectors: Floats, least: float) -> tuple[Ints, Ints]:
    """For each photo the first of its group, and its nearest, or itself where none is near."""
    squared_length = float(vectors[0] @ vectors[0])
    groups: Ints = np.arange(len(vectors))
    nearest, best = groups.copy(), np.full(len(vectors), _LEAST_OF_A_PAIR * squared_length)
    links, waiting = list[tuple[Ints, Ints]](), 0
    for rows, among, products in _products(vectors):
        is_nearer = (highest := products.max(axis=1)) > best[rows]
        best[rows[is_nearer]] = highest[is_nearer]
        nearest[rows[is_nearer]] = among[products[is_nearer].argmax(axis=1)]
        # Those that are joined already are left out, since a crowd has millions of such pairs.
        is_apart = groups[rows, np.newaxis] != groups[among]
        own, other = np.nonzero((products >= least * squared_length) & is_apart)
        if len(own):
            links.append((rows[own], among[other]))
            waiting += len(own)
        # Joining takes a pass over all the photos.
        if waiting > len(vectors):
            groups, links, waiting = joined(groups, *np.hstack(links)), [], 0
    if links:
        groups = joined(groups, *np.hstack(links))
    return np.unique(groups, return_index=True)[1][groups], nearest


def _products(vectors: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Some rows, those that they meet, and their products, with minus infinity for a row's own.

    In a large set, photos meet only in the leaves of random trees, which seldom all part a close
    pair.
    """
    every, random = np.arange(len(vectors)), np.random.default_rng(0)
    meetings: Iterable[Ints] = [every]
    if len(every) > _COMPARED_WHOLE:
        sample = vectors[random.permutation(every)[:_SAMPLE]]
        directions = np.linalg.eigh(np.cov(sample.T))[1][:, -_DIRECTIONS:]
        outline = vectors @ directions.astype(vectors.dtype)
        # Shuffled, or every tree would cut a crowd of equal vectors in the same places.
        orders = (random.permutation(every) for _ in range(_TREES))
        meetings = (leaf for order in orders for leaf in _leaves(outline, order, random))
    for among in meetings:
        own = vectors[among]
        for start in range(0, len(among), _BLOCK):
            products = own[start : start + _BLOCK] @ own.T
            np.fill_diagonal(products[:, start:], -np.inf)
            yield among[start : start + _BLOCK], among, products


def _leaves(looks: Floats, rows: Ints, random: np.random.Generator) -> Iterator[Ints]:
    if len(rows) <= _LEAF:
        yield rows
        return
    one, other = looks[random.choice(rows, 2, replace=False)]
    for half in np.array_split(rows[np.argsort(looks[rows] @ (one - other))], 2):
        yield from _leaves(looks, half, random)
