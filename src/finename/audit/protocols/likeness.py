"""Few-shot and retrieval, which test the run's vectors and not its classifier."""

import numpy as np

from finename.arrays import Floats
from finename.audit.audited import Truth, sample_of
from finename.audit.findings import Section, Table, with_interval
from finename.metrics.likeness import EPISODES, QUERIES, few_shot, retrieval

_WAYS, _SHOTS = (5, 20), (1, 5)
_MOST_PHOTOS, _MOST_QUERIES = 20_000, 1500


def few_shot_section(vectors: Floats, truth: Truth) -> Section | None:
    """None where fewer than two classes have a second photo."""
    places = sample_of(np.arange(len(truth.rows)), _MOST_PHOTOS)
    known, labels, results = vectors[truth.rows[places]], truth.labels[places], {}
    for shots in _SHOTS:
        classes = int((np.bincount(labels) > shots).sum())
        for ways in [each for each in _WAYS if each <= classes] or [classes] * (classes > 1):
            results[ways, shots] = few_shot(known, labels, ways, shots)
    if not results:
        return None
    tasks = [{"ways": n, "shots": k, **result._asdict()} for (n, k), result in results.items()]
    rows = [
        (f"{n}-way {k}-shot", with_interval(each.accuracy), str(each.queries), f"{each.classes:,}")
        for (n, k), each in results.items()
    ]
    return Section(
        "few_shot",
        "Few-shot",
        {"photos": len(places), "episodes": EPISODES, "tasks": tasks},
        blocks=[
            f"How far would a few labels go? From {_among(len(places), truth)}, each of "
            f"{EPISODES} episodes draws N true classes with K labelled photos of each, and gives "
            "other photos the nearest mean. "
            f"The convention is {QUERIES} queries a class, and small classes give what they can.",
            Table(("Task", "Accuracy", "Queries a class", "Classes drawn from"), rows),
        ],
    )


def retrieval_section(vectors: Floats, truth: Truth) -> Section | None:
    """None where no class has a second photo, or there is no second class."""
    gallery = sample_of(np.arange(len(truth.rows)), _MOST_PHOTOS)
    labels = truth.labels[gallery]
    queries = sample_of(np.flatnonzero(np.bincount(labels)[labels] > 1), _MOST_QUERIES)
    if not len(queries) or labels.min() == labels.max():
        return None
    result = retrieval(vectors[truth.rows[gallery]], labels, queries)
    named = {f"Recall@{k}": each for k, each in result.recall.items()}
    named |= {"mAP": result.mean_average_precision, "MAP@R": result.map_at_r}
    return Section(
        "retrieval",
        "Retrieval",
        {
            "photos": len(gallery),
            "queries": result.queries,
            "recall_at": {str(k): each for k, each in result.recall.items()},
            "map": result.mean_average_precision,
            "map_at_r": result.map_at_r,
        },
        blocks=[
            f"Does a photo find its own kind? Among {_among(len(gallery), truth)}, "
            f"{result.queries:,} each ranked all the others by cosine. Recall@K is the share "
            "with at least one photo of their true class among the nearest K.",
            Table(("Measure", "Score"), [(name, with_interval(x)) for name, x in named.items()]),
        ],
    )


def _among(count: int, truth: Truth) -> str:
    return f"{'a seeded sample of' if count < len(truth.rows) else 'all'} {count:,} photos"
