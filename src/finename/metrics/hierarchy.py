"""How far mistakes stray in a hierarchy of classes, after Bertinetto and others (CVPR 2020).

Classes count from 0. `lineages` gives the groups above each class, from broad to narrow. The height
of a group is the longest way down from it to a class, and one root stands above all.
"""

from collections.abc import Sequence

import numpy as np

from finename.arrays import Ints

Lineages = Sequence[Sequence[str]]


def ancestor_heights(found: Ints, true: Ints, lineages: Lineages) -> Ints:
    """For each pair of classes the height of the lowest group above both, or 0 if they are one."""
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
