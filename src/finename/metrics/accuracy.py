"""How often labels are right, and how far the wrong ones stray."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import recall_score

from finename.arrays import Ints, Mask
from finename.metrics.intervals import Estimate, share

# The groups above each class, from broad to narrow.
Lineages = Sequence[Sequence[str]]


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


def ancestor_heights(found: Ints, true: Ints, lineages: Lineages) -> Ints:
    """For each pair of classes the height of the lowest group above both, or 0 if they are one.

    As in Bertinetto and others (CVPR 2020), the height of a group is the longest way down from it
    to a class, and one root stands above all. Classes count from 0.
    """
    found, true = np.broadcast_arrays(found, true)
    if found.size and min(found.min(), true.min()) < 0:
        raise ValueError("classes must count from 0")
    depth = max(map(len, lineages)) + 1
    numbers: dict[tuple[str, ...], int] = {}
    groups = np.full((len(lineages), depth), -1)
    heights = np.zeros(groups.size, dtype=int)
    for own, lineage in enumerate(lineages):
        for level in range(len(lineage) + 1):
            group = groups[own, level] = numbers.setdefault(tuple(lineage[:level]), len(numbers))
            heights[group] = max(heights[group], len(lineage) + 1 - level)
    shared = ((groups[found] == groups[true]) & (groups[true] >= 0)).sum(axis=-1)
    return np.where(found == true, 0, heights[groups[true, shared - 1]])


def mistake_severity(found: Ints, true: Ints, lineages: Lineages) -> float:
    """The mean height over the wrong labels, or NaN where there are none."""
    heights = ancestor_heights(found, true, lineages)
    return float(heights[heights > 0].mean()) if heights.any() else float("nan")


def hierarchical_distance(ranked: Ints, true: Ints, lineages: Lineages, k: int = 1) -> float:
    """The mean height over the first `k` of each row of `ranked`, right or wrong."""
    top, true = np.asarray(ranked)[:, :k], np.asarray(true)[:, np.newaxis]
    return float(ancestor_heights(top, true, lineages).mean())
