"""The space in which one domain's photos are compared by looks."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, blocks, unit

AXES = 256
# The mean of few classes is mostly those classes, so less of it is taken away.
_OWN_SHARE = 0.8


@dataclass(frozen=True)
class Space:
    """Centres each encoder's vector, gives the two equal weight, and projects them."""

    centre: Floats
    # (width, axes)
    projection: Floats
    # Where the second encoder's columns start.
    text_width: int

    @classmethod
    def of(cls, photos: Floats, text_width: int, class_count: float) -> Self:
        """The principal axes of `photos`, which show about `class_count` classes."""
        centre = photos.mean(axis=0) * np.float32(1 - _OWN_SHARE / np.sqrt(class_count))
        even = balanced(photos - centre, [text_width])
        if len(photos) < photos.shape[1]:
            axes = unit(np.linalg.eigh(even @ even.T).eigenvectors.T[-AXES:] @ even).T
        else:
            axes = np.linalg.eigh(even.T @ even).eigenvectors[:, -AXES:]
        return cls(centre, axes, text_width)

    def __call__(self, photos: Floats) -> Floats:
        return unit(balanced(photos - self.centre, [self.text_width]) @ self.projection)

    def whitened(self, looks: Floats, shares: csr_array, shrinkage: float) -> Self:
        """Shrink what varies within classes, such as pose and background."""
        return replace(self, projection=self.projection @ whitening(looks, shares, shrinkage))


def whitening(looks: Floats, shares: csr_array, shrinkage: float) -> Floats:
    """An (axes, axes) matrix, from `looks` (photos, axes) and `shares` (photos, classes)."""
    sums = shares.T @ looks
    counts = np.maximum(shares.sum(axis=0), 1e-6)[:, np.newaxis]
    spread, directions = np.linalg.eigh(looks.T @ looks - sums.T @ (sums / counts))
    spread = np.maximum(spread, 0) / len(looks)
    # The constant keeps classes of one photo, which have no spread, from amplifying rounding.
    matrix: Floats = directions / np.sqrt(spread + shrinkage * spread.mean() + 1e-5)
    return matrix


def balanced(centred: Floats, edges: Ints | list[int]) -> Floats:
    """With each encoder's part at length 1. `edges` are the columns at which later ones start."""
    return np.hstack([unit(part) for part in np.split(centred, edges, axis=1)])


def nearest_neighbours(vectors: Floats, count: int) -> Ints:
    """For each unit vector the `count` nearest others, nearest first. There must be that many."""
    found = []
    for block in blocks(len(vectors), len(vectors)):
        distances = -(vectors[block] @ vectors.T)
        np.fill_diagonal(distances[:, block], np.inf)
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1, kind="stable")
        found.append(np.take_along_axis(nearest, order, axis=1))
    return np.concatenate(found)
