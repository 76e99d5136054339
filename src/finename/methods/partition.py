"""Which photo is in which class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Ints, Mask

FREE = -1


@dataclass(frozen=True)
class Pins:
    """What an earlier fit settled, and a later one must keep."""

    # (photos,): the known class that a photo must stay in, or FREE.
    classes: Ints
    # (known classes,): each one's name, and whether it is an unnamed group under that name.
    names: Ints
    unnamed: Mask

    @property
    def held(self) -> Mask:
        held: Mask = self.classes != FREE
        return held

    def of_photos(self, which: Ints) -> Self:
        return type(self)(self.classes[which], self.names, self.unnamed)

    def known(self, classes: Ints) -> Ints:
        """For each of `classes`, the known class whose photos it holds, or FREE."""
        known = np.full(classes.max() + 1, FREE)
        known[classes[self.held]] = self.classes[self.held]
        return known


@dataclass(frozen=True)
class Partition:
    # (photos,)
    classes: Ints
    # (classes,): the position of each class's name, and the expert that tells it from its peers.
    names: Ints
    experts: Ints
    # (classes,): true for a group found by looks, which its name only describes.
    unnamed: Mask


def membership(classes: Ints, count: int | None = None) -> csr_array:
    """A (photos, classes) matrix with a 1 for each photo's class."""
    ones = np.ones(len(classes), dtype=np.float32)
    shape = None if count is None else (len(classes), count)
    return csr_array((ones, (np.arange(len(classes)), classes)), shape=shape)


def renumbered(classes: Ints) -> Ints:
    """The same partition, with the classes counted from 0 without gaps."""
    return np.unique(classes, return_inverse=True)[1]
