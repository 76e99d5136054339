"""Joins classes that are one kind under two names."""

import numpy as np

from finename.arrays import Floats, Ints, blocks, unit
from finename.methods.discovery.inputs import PhotosAndNames
from finename.methods.discovery.shares import typical_size
from finename.methods.partition import FREE, Pins, membership, renumbered


def merge(inputs: PhotosAndNames, looks: Floats, classes: Ints, pins: Pins, bias: float) -> Ints:
    """Join each class with its nearest, for as long as some pair is more likely one than two."""
    while classes.max() > 0:
        nearest, odds = sameness(inputs, looks, classes)
        is_known = pins.known(classes) != FREE
        odds = np.where(is_known & is_known[nearest], -np.inf, odds + bias)
        into, busy = np.arange(len(nearest)), set[int]()
        for first in np.argsort(-odds, kind="stable")[: np.count_nonzero(odds > 0)]:
            pair = (int(first), int(nearest[first]))
            if busy.isdisjoint(pair):
                into[first] = nearest[first]
            busy.update(pair)
        if not busy:
            break
        classes = renumbered(into[classes])
    return classes


def sameness(inputs: PhotosAndNames, looks: Floats, classes: Ints) -> tuple[Ints, Floats]:
    """For each of two or more classes, its nearest by looks, and the log odds that they are one.

    The weights come from a logistic fit to such pairs in the development sets. How the two names
    are spelt plays no part.
    """
    sizes, prototypes = np.bincount(classes), unit(membership(classes).T @ looks)
    everyone = np.arange(len(sizes))
    cosines = prototypes @ prototypes.T
    cosines[everyone, everyone] = -np.inf
    nearest = cosines.argmax(axis=1)
    # Two halves of a kind stand apart from the rest, and two look-alike kinds stand in a crowd.
    to_others = unit(prototypes + prototypes[nearest]) @ prototypes.T
    to_others[everyone, everyone] = to_others[everyone, nearest] = 0
    smaller, larger = np.sort([sizes, sizes[nearest]], axis=0)
    return nearest, (
        -5.95
        + 7.0 * cosines[everyone, nearest]
        - 3.6 * to_others.max(axis=1)
        - 1.8 * np.sqrt(_cost_of_one_name(inputs.pooled(classes), nearest))
        + 5.8 / smaller
        + _size_odds(typical_size(sizes), larger)
    )


# The largest classes that the weights were fitted on. Past that, only relative size counts.
_LARGEST_FITTED = 30


def _size_odds(typical: float, larger: Ints) -> Floats:
    odds: Floats = 0.8 * np.log(min(typical, _LARGEST_FITTED)) - 1.1 * np.log(larger / typical)
    return odds


def _cost_of_one_name(pooled: PhotosAndNames, partners: Ints) -> Floats:
    """The logits a photo that each class and its partner would lose by sharing a name."""
    costs = []
    for block in blocks(len(pooled), len(pooled.names)):
        own, other = pooled.of_photos(block).logits(), pooled.of_photos(partners[block]).logits()
        costs.append(own.max(axis=1) + other.max(axis=1) - (own + other).max(axis=1))
    cost: Floats = np.maximum(np.concatenate(costs), 0)
    return cost
