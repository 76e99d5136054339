"""Classes by looks alone, for photos that no name tells apart."""

from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from finename.arrays import Floats, Ints, unit
from finename.methods.discovery.shares import typical_size
from finename.methods.discovery.tuning import Tuning
from finename.methods.partition import FREE, Pins, membership, renumbered
from finename.methods.space import Space, nearest_neighbours

# The tree is quadratic, so it is built on this many photos, and the rest join its classes.
_TREE_PHOTOS = 2000
# Past this many photos, more of them add no certainty that two groups differ.
_CERTAIN_SIZE = 8
# Unrelated photos have a cosine near 0.3, and 99% of pairs of one kind are above this.
_RELATED = 0.43
_MANY_CLASSES = 10
_LEAST_GAP_SHARE = 0.6
_MOST_PARTS = 8


def group(photos: Floats, text_width: int, pins: Pins, tuning: Tuning) -> Ints:
    """Each photo's class, of as many classes as stand apart. Pinned classes stay as they are."""
    classes = np.zeros(len(photos), dtype=int)
    looks = Space.of(photos, text_width, max(1, len(photos) / _CERTAIN_SIZE))(photos)
    if len(photos) > 3:
        sample = looks[:: 1 + (len(looks) - 1) // _TREE_PHOTOS]
        usual = len(photos) / tuning.named_size
        classes = _coarsened(sample, _cut_tree(sample, tuning.group_gap), tuning.fineness, usual)
        classes = renumbered((looks @ unit(membership(classes).T @ sample).T).argmax(axis=1))
    return _keeping(pins, looks, _coherent(unit(photos), classes))


def for_class_sizes(tuning: Tuning, named_sizes: Ints, photo_count: int) -> Tuning:
    """The named classes of a folder say how large its other classes may be.

    Small groups never stand far apart, so less is asked where the named classes are small too.
    """
    is_telling = (
        np.count_nonzero(named_sizes) >= _MANY_CLASSES and 3 * named_sizes.sum() >= photo_count
    )
    if not (tuning.adaptive and is_telling):
        return tuning
    size = typical_size(named_sizes)
    share = np.clip(size / _CERTAIN_SIZE, _LEAST_GAP_SHARE, 1)
    return replace(tuning, group_gap=tuning.group_gap * float(share), named_size=size)


def _coherent(photos: Floats, classes: Ints) -> Ints:
    """Break up groups of unrelated photos, which are near only for want of anything nearer."""
    classes = classes.copy()
    for each in range(classes.max() + 1):
        rows = np.flatnonzero(classes == each)
        likeness = photos[rows] @ photos[rows].sum(axis=0) - 1
        if 1 < len(rows) <= _TREE_PHOTOS and likeness.min() < _RELATED * (len(rows) - 1):
            tree = linkage(photos[rows], "average", "cosine")
            classes[rows] = classes.max() + fcluster(tree, 1 - _RELATED, "distance")
    return renumbered(classes)


def _cut_tree(looks: Floats, gap: float) -> Ints:
    """Cut Ward's tree where a join costs `gap` times the distance between near neighbours."""
    tree, count = linkage(looks, "ward"), len(looks)
    children, sizes = tree[:, :2].astype(int), np.concatenate([np.ones(count), tree[:, 3]])
    uncertainty = (1 / sizes[children]).sum(axis=1)
    costs = np.zeros(2 * count - 1)
    costs[count:] = tree[:, 2] ** 2 / 2 * uncertainty / (uncertainty + 1 / _CERTAIN_SIZE)
    for join, pair in enumerate(children, start=count):
        costs[join] = max(costs[join], *costs[pair])
    # The second neighbour, since the first may be a frame of the same burst.
    spacing = 1 - (looks * looks[nearest_neighbours(looks, 2)[:, 1]]).sum(axis=1).mean()
    return renumbered(fcluster(tree, gap * max(spacing, 0.05), "monocrit", monocrit=costs[count:]))


def _coarsened(looks: Floats, finest: Ints, fineness: float, usual: float) -> Ints:
    """The tree cuts a large class by pose and light, and joining those parts sets it apart better.

    Families of kinds stand further apart still, so only a few parts may become one. For the same
    reason, each halving of the classes below the `usual` number counts twice against it.
    """
    partitions = [_settled(looks, finest)]
    while (count := partitions[-1].max() + 1) > max(2, (finest.max() + 1) / _MOST_PARTS):
        classes = partitions[-1]
        for _ in range(max(1, count // 10)):
            classes = _with_nearest_joined(looks, classes)
        partitions.append(_settled(looks, classes))

    def merit(classes: Ints) -> float:
        count = int(classes.max()) + 1
        return _silhouette(looks, classes) * float((count * min(count, usual or 1)) ** fineness)

    return max(partitions, key=merit)


def _settled(looks: Floats, classes: Ints) -> Ints:
    """K-means, in which a photo has no part in its own class's centre, unless it is alone there."""
    everyone = np.arange(len(looks))
    for _ in range(5):
        sums = membership(classes).T @ looks
        cosines, has_peers = looks @ unit(sums).T, np.bincount(classes)[classes] > 1
        cosines[everyone, classes] = (looks * unit(sums[classes] - has_peers[:, None] * looks)).sum(
            1
        )
        classes = renumbered(cosines.argmax(axis=1))
    return classes


def _with_nearest_joined(looks: Floats, classes: Ints) -> Ints:
    """One step of Ward's method."""
    sizes = np.bincount(classes)
    means = membership(classes).T @ looks / sizes[:, np.newaxis]
    squares = np.square(means).sum(axis=1)
    costs = (np.add.outer(squares, squares) - 2 * means @ means.T) / np.add.outer(
        1 / sizes, 1 / sizes
    )
    np.fill_diagonal(costs, np.inf)
    one, other = np.unravel_index(costs.argmin(), costs.shape)
    return renumbered(np.where(classes == one, other, classes))


def _silhouette(looks: Floats, classes: Ints) -> float:
    """By cosine. Sums of unit vectors give it without the distances of all pairs."""
    if not classes.max():
        return 0.0
    sizes, own = np.bincount(classes), (np.arange(len(looks)), classes)
    totals = looks @ (membership(classes).T @ looks).T
    within = 1 - (totals[own] - 1) / np.maximum(sizes[classes] - 1, 1)
    totals[own] = -np.inf
    between = 1 - (totals / sizes).max(axis=1)
    widths = (between - within) / np.maximum(np.maximum(between, within), 1e-6)
    return float(np.where(sizes[classes] > 1, widths, 0).mean())


def _keeping(pins: Pins, looks: Floats, groups: Ints) -> Ints:
    """A group that is mostly new photos is a new class. Other new photos join a known one."""
    if not pins.held.any():
        return groups
    known = renumbered(pins.classes[pins.held])
    nearest = (looks @ unit(membership(known).T @ looks[pins.held]).T).argmax(axis=1)
    is_new = np.bincount(groups, pins.classes == FREE) > 2 * np.bincount(groups, pins.held)
    classes = np.where(is_new[groups], known.max() + 1 + groups, nearest)
    classes[pins.held] = known
    return renumbered(classes)
