"""How well labelled photos hold together by their looks.

`looks` is (photos, axes), in unit vectors. `classes` is (photos,), and counts from 0 without gaps.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, Mask, blocks, unit
from finename.methods.partition import membership
from finename.methods.space import Space, whitening

ROUNDS = 20
_AXES_SAMPLE = 10_000
_MOST_RESAMPLED = 20_000


def looks_of(vectors: Floats, class_count: int) -> Floats:
    """Along the principal axes of the encoders' `vectors`, which know of no label."""
    sample = np.sort(np.random.default_rng(0).permutation(len(vectors))[:_AXES_SAMPLE])
    space = Space.of(vectors[sample], vectors.shape[1], class_count)
    return np.vstack([space(vectors[block]) for block in blocks(*vectors.shape)])


def sharpened(looks: Floats, classes: Ints) -> Floats:
    """With less weight on what varies within classes, such as pose and background."""
    return unit(looks @ whitening(looks, membership(classes), 2).astype(np.float32))


def own_cosines(looks: Floats, classes: Ints) -> Floats:
    """Of each photo with the mean of its classmates. It is NaN for a photo that has none."""
    sums = membership(classes).T @ looks
    cosines = np.einsum("ij,ij->i", looks, unit(sums[classes] - looks))
    return np.where(np.bincount(classes)[classes] > 1, cosines, np.nan)


def rivals(looks: Floats, classes: Ints) -> tuple[Ints, Floats]:
    """For each photo the nearest of two or more classes but its own, and how much nearer it is."""
    means = unit(membership(classes).T @ looks)
    rival, cosines = np.empty(len(looks), dtype=int), np.empty(len(looks))
    for block in blocks(len(looks), len(means)):
        to_means = looks[block] @ means.T
        to_means[np.arange(len(to_means)), classes[block]] = -np.inf
        rival[block], cosines[block] = to_means.argmax(axis=1), to_means.max(axis=1)
    return rival, cosines - own_cosines(looks, classes)


def likeness(looks: Floats, classes: Ints) -> Floats:
    """(classes, classes): the cosine that two classes' means would have with endless photos.

    It is near 1 for two samples of one kind, however small. A class of one photo has NaN.
    """
    sums, sizes = membership(classes).T @ looks, np.bincount(classes)
    pairs = np.where(sizes > 1, sizes * (sizes - 1), np.nan)
    within = np.maximum(((sums**2).sum(axis=1) - sizes) / pairs, 0.01)
    means = sums / (sizes * np.sqrt(within))[:, np.newaxis]
    cosines: Floats = np.minimum(means @ means.T, 1)
    return cosines


class Halves(NamedTuple):
    # Negative in one half and positive in the other. The most telling photos are farthest from 0.
    sides: Floats
    likeness: float

    @property
    def in_first(self) -> Mask:
        return self.sides > 0


def halves(looks: Floats) -> Halves:
    """The photos of one class, parted along the direction in which they differ most."""
    centred = looks - looks.mean(axis=0)
    sides = np.linalg.eigh(centred @ centred.T).eigenvectors[:, -1]
    if not 0 < np.count_nonzero(sides > 0) < len(sides):
        return Halves(sides, 1.0)
    return Halves(sides, float(likeness(looks, (sides > 0).astype(int))[0, 1]))


def stability(looks: Floats, classes: Ints) -> Floats:
    """For each class, how well it forms again from a random half of the photos, from 0 to 1.

    In each round the other half go to the nearest mean. The figure is the overlap (Jaccard) of the
    photos that a class had with those that it gets. A class of one photo has NaN.
    """
    random, sizes = np.random.default_rng(0), np.bincount(classes)
    count, starts = len(sizes), sizes.cumsum() - sizes
    # A large class is tested on a part of its photos, each of which stands for several.
    tested = np.minimum(sizes // 2, max(_MOST_RESAMPLED // (4 * count), 5))
    weights = (sizes // 2) / np.maximum(tested, 1)
    kept, either = np.zeros(count), np.zeros(count)
    for _ in range(ROUNDS):
        order = np.argsort(classes + random.random(len(classes)))
        own = classes[order]
        rank = np.arange(len(order)) - starts[own]
        builds = (rank >= sizes[own] // 2).astype(np.float32)
        means = unit(csr_array((builds, (own, order))) @ looks)
        rows, had = order[rank < tested[own]], own[rank < tested[own]]
        got = np.empty_like(had)
        for block in blocks(len(rows), count):
            got[block] = (looks[rows[block]] @ means.T).argmax(axis=1)
        kept += np.bincount(had, weights[had] * (got == had), count)
        either += np.bincount(had, weights[had], count)
        either += np.bincount(got, weights[had] * (got != had), count)
    overlap: Floats = kept / np.where(sizes > 1, either, np.nan)
    return overlap
