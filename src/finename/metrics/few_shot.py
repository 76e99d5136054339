"""How well a few labelled photos of a class stand for the rest."""

from typing import NamedTuple

import numpy as np

from finename.arrays import Floats, Ints, unit
from finename.metrics.intervals import Estimate, mean_share

QUERIES, EPISODES = 15, 600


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
