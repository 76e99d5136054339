"""How well vectors tell classes apart: from a few labelled photos, and by retrieval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from finename.arrays import Floats, Ints, unit
from finename.metrics.intervals import Estimate, mean_share, share

QUERIES, EPISODES = 15, 600

_QUERIES_AT_ONCE = 128


class FewShot(NamedTuple):
    accuracy: Estimate
    # For each class of an episode.
    queries: int
    # How many had enough photos to be drawn.
    classes: int


def few_shot(
    vectors: Floats, labels: Ints, ways: int, shots: int, episodes: int = EPISODES
) -> FewShot:
    """Each seeded episode draws `ways` classes, and gives its queries the nearest mean of `shots`.

    A class has 15 queries, or fewer where half of the classes could not spare so many.
    """
    if len(vectors) != len(labels):
        raise ValueError(f"{len(vectors)} vectors do not pair with {len(labels)} labels")
    vectors, labels = np.asarray(vectors), np.asarray(labels)
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    sizes = sorted((len(rows) for rows in members if len(rows) > shots), reverse=True)
    if len(sizes) < ways:
        raise ValueError(f"{len(sizes)} classes have over {shots} photos, and {ways} are needed")
    queries = min(QUERIES, sizes[max(ways - 1, len(sizes) // 2)] - shots)
    members = [rows for rows in members if len(rows) >= shots + queries]
    random, gallery = np.random.default_rng(0), unit(vectors)
    classes = np.array([random.choice(len(members), ways, replace=False) for _ in range(episodes)])
    drawn = np.empty((episodes, ways, shots + queries), dtype=int)
    for place in np.unique(classes):
        orders = np.tile(members[place], (int((classes == place).sum()), 1))
        drawn[classes == place] = random.permuted(orders, axis=1)[:, : shots + queries]
    accuracies, true = [], np.repeat(np.arange(ways), queries)
    for rows in drawn:
        means = gallery[rows[:, :shots]].mean(axis=1)
        nearness = 2 * (gallery[rows[:, shots:].ravel()] @ means.T) - (means**2).sum(axis=1)
        accuracies.append(float(np.mean(nearness.argmax(axis=1) == true)))
    return FewShot(mean_share(accuracies), queries, len(members))


class Retrieval(NamedTuple):
    # By K: the share of queries with at least one photo of their class among the nearest K.
    recall: dict[int, Estimate]
    mean_average_precision: Estimate
    # The same over only the nearest R, where R photos are of the query's class.
    map_at_r: Estimate
    queries: int


def retrieval(
    vectors: Floats, labels: Ints, queries: Ints | None = None, ks: Sequence[int] = (1, 2, 4, 8)
) -> Retrieval:
    """Each of the rows `queries`, or every row, ranks all the others by cosine.

    A query that is alone in its class is left out. In a tie, the other class comes first.
    """
    if len(vectors) != len(labels):
        raise ValueError(f"{len(vectors)} vectors do not pair with {len(labels)} labels")
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    queries = np.arange(len(labels)) if queries is None else np.asarray(queries)
    queries = queries[sizes[classes[queries]] > 1]
    if not len(queries):
        raise ValueError("no query has another photo of its class")
    gallery, figures = unit(np.asarray(vectors)), []
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        block = queries[start : start + _QUERIES_AT_ONCE]
        for query, distances in zip(block, -gallery[block] @ gallery.T, strict=True):
            ranks = _ranks_of_mates(distances, classes, query)
            precisions = np.arange(1, len(ranks) + 1) / ranks
            within_r = precisions * (ranks <= len(ranks))
            figures.append((ranks[0], precisions.mean(), within_r.mean()))
    first, average_precision, at_r = np.transpose(figures)
    recall = {k: share(int((first <= k).sum()), len(first)) for k in ks}
    return Retrieval(recall, mean_share(average_precision), mean_share(at_r), len(first))


def _ranks_of_mates(distances: Floats, classes: Ints, query: int) -> Ints:
    """Ascending, and counted from 1."""
    is_mate = classes == classes[query]
    others = np.sort(distances[~is_mate])
    is_mate[query] = False
    mates = np.sort(distances[is_mate])
    return np.searchsorted(others, mates, side="right") + np.arange(1, len(mates) + 1)
