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
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    sizes = sorted((len(rows) for rows in members if len(rows) > shots), reverse=True)
    if len(sizes) < ways:
        raise ValueError(f"{len(sizes)} classes have over {shots} photos, and {ways} are needed")
    queries = min(QUERIES, sizes[max(ways - 1, len(sizes) // 2)] - shots)
    members = [rows for rows in members if len(rows) >= shots + queries]
    random, accuracies = np.random.default_rng(0), []
    for _ in range(episodes):
        classes = random.choice(len(members), ways, replace=False)
        rows = [random.choice(members[each], shots + queries, replace=False) for each in classes]
        drawn = unit(vectors[np.array(rows)])
        means = drawn[:, :shots].mean(axis=1)
        nearness = 2 * drawn[:, shots:] @ means.T - (means**2).sum(axis=1)
        accuracies.append(np.mean(nearness.argmax(axis=2) == np.arange(ways)[:, np.newaxis]))
    return FewShot(mean_share(np.array(accuracies)), queries, len(members))
