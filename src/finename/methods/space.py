"""The space in which photos are compared by looks, in discovery and in learning alike."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, blocks, unit

AXES = 256
# The mean of few classes is mostly those classes, so less of it is taken away.
_OWN_SHARE = 0.8


@dataclass(frozen=True)
class Space:
    """Centres each encoder's vector, gives them all equal weight, and projects them."""

    centre: Floats
    # The columns at which the second and later encoders start.
    edges: Ints
    # (width, axes)
    projection: Floats

    @classmethod
    def of(cls, photos: Floats, text_width: int, class_count: float) -> Self:
        """The principal axes of `photos`, which show about `class_count` classes."""
        centre = photos.mean(axis=0) * np.float32(1 - _OWN_SHARE / np.sqrt(class_count))
        edges = np.array([text_width])
        even = balanced(photos - centre, edges)
        if len(photos) < photos.shape[1]:
            axes = unit(np.linalg.eigh(even @ even.T).eigenvectors.T[-AXES:] @ even).T
        else:
            axes = np.linalg.eigh(even.T @ even).eigenvectors[:, -AXES:]
        return cls(centre, edges, axes)

    def __call__(self, photos: Floats) -> Floats:
        return unit(balanced(photos - self.centre, self.edges) @ self.projection)

    def whitened(self, looks: Floats, shares: csr_array, shrinkage: float) -> Self:
        return replace(self, projection=self.projection @ whitening(looks, shares, shrinkage))


def whitening(looks: Floats, shares: csr_array, shrinkage: float, floor: float = 1e-5) -> Floats:
    """An (axes, axes) matrix that shrinks what varies within classes, such as pose and background.

    `looks` is (photos, axes) and `shares` (photos, classes). Each direction's spread gains
    `shrinkage` times the mean spread. `floor` keeps classes of one photo, which have no spread,
    from amplifying rounding.
    """
    weights, sums = shares.sum(axis=1)[:, np.newaxis], shares.T @ looks
    counts = np.maximum(shares.sum(axis=0), 1e-6)[:, np.newaxis]
    spread = ((weights * looks).T @ looks - sums.T @ (sums / counts)) / weights.sum()
    identity = np.eye(len(spread), dtype=spread.dtype)
    spread += (shrinkage * max(np.trace(spread), 0) / len(spread) + floor) * identity
    root = cholesky(spread, check_finite=False)
    matrix: Floats = solve_triangular(root, identity, check_finite=False)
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
