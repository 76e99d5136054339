"""How often labels are right: over all, by class and by group."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import recall_score

from finename.arrays import Ints, Mask
from finename.metrics.intervals import Estimate, share


def top_k_accuracy(ranked: Ints, true: Ints, k: int = 1) -> float:
    """The share of photos whose `true` class is among the first `k` of their row of `ranked`."""
    ranked, true = np.asarray(ranked), np.asarray(true)
    if ranked.ndim != 2 or ranked.shape[:1] != true.shape or not len(true):
        raise ValueError(f"ranked {ranked.shape} must have a row for each of true {true.shape}")
    if ranked.dtype.kind == "f" or k < 1:
        raise ValueError("ranked must hold classes, as argsort(-scores) gives, and k be 1 or more")
    return float((ranked[:, :k] == true[:, np.newaxis]).any(axis=1).mean())


def mean_per_class_accuracy(found: Ints, true: Ints) -> float:
    """Each class that is in `true` counts the same, however many photos it has."""
    return float(recall_score(true, found, labels=np.unique(true), average="macro"))


class Group(NamedTuple):
    name: Any
    photos: int
    accuracy: Estimate


def group_accuracies(right: Mask, groups: NDArray[Any]) -> list[Group]:
    """One for each distinct value of `groups`, the worst first, and of equals the largest."""
    if len(right) != len(groups) or not len(right):
        raise ValueError(f"{len(right)} results do not pair with {len(groups)} groups")
    names, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    counts = np.bincount(group_of, right).astype(int)
    figures = zip(names.tolist(), sizes.tolist(), counts.tolist(), strict=True)
    found = [Group(name, size, share(count, size)) for name, size, count in figures]
    return sorted(found, key=lambda group: (group.accuracy.value, -group.photos))


def worst_group(right: Mask, groups: NDArray[Any]) -> Group:
    """The group with the lowest accuracy. Its interval takes no account of its being chosen."""
    return group_accuracies(right, groups)[0]
