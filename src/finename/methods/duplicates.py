"""Groups of photos that are all but the same picture."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from finename.arrays import Floats, Ints

# Likeness is the mean of the encoders' cosines. Each is for the crowds that the one before leaves.
LIKENESSES = (0.94, 0.97, 0.99)
# A larger group is a chain of look-alikes, which in a dense class would take in all its photos.
_CROWD = 20
# A random sketch of this width doubles a squared distance less than once in 100,000 times.
_SKETCH_WIDTH, _SKETCH_SLACK = 64, 2
_BLOCK = 128


def duplicate_groups(vectors: Floats, likenesses: Sequence[float] = LIKENESSES) -> Ints:
    """For each photo, the first photo of its group. All `vectors` have one length."""
    least, *stricter = likenesses
    groups = _linked(vectors, least)
    firsts = np.unique(groups, return_index=True)[1][groups]
    crowded = np.flatnonzero(np.bincount(groups)[groups] > _CROWD)
    if stricter and len(crowded):
        firsts[crowded] = crowded[duplicate_groups(vectors[crowded], stricter)]
    return firsts


def joined(groups: Ints, photos: Ints, others: Ints) -> Ints:
    """`groups` numbered anew, with that of each of `photos` made one with that of its other."""
    ends = (groups[photos], groups[others])
    links = coo_array((np.ones(len(photos), dtype=bool), ends), shape=(len(groups), len(groups)))
    numbers = connected_components(links, directed=False)[1][groups]
    return np.unique(numbers, return_inverse=True)[1]


def _linked(vectors: Floats, least: float) -> Ints:
    """Short sketches rule out most pairs, and the rest are measured."""
    groups: Ints = np.arange(len(vectors))
    squared_length = float(vectors[0] @ vectors[0])
    mixing = np.random.default_rng(0).standard_normal((vectors.shape[1], _SKETCH_WIDTH))
    sketches = vectors @ (mixing / np.sqrt(_SKETCH_WIDTH * squared_length)).astype(np.float32)
    halves = (sketches**2).sum(axis=1) / 2
    for start in range(0, len(vectors), _BLOCK):
        block = slice(start, start + _BLOCK)
        # Minus half the squared distance, which for unit vectors is their cosine less 1.
        nearness = sketches[block] @ sketches[start:].T
        nearness -= halves[block, None]
        may_be_near = nearness.max(axis=0) - halves[start:] >= _SKETCH_SLACK * (least - 1)
        others = start + np.flatnonzero(may_be_near)
        is_alike = vectors[block] @ vectors[others].T >= least * squared_length
        own, other = np.nonzero(is_alike & (groups[block, None] != groups[others]))
        if len(own):
            groups = joined(groups, start + own, others[other])
    return groups
