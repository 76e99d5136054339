"""Soft labels from simulated reviewers, beside a plain vote and crowd-kit's Dawid-Skene."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from benchmarks import table
from finename.labelling.labels.consensus import consensus
from finename.run.answers import Answer

_CLASSES, _LOOK_ALIKES, _SEEDS = 120, 4, 10
# Photos, each reviewer's accuracy, and the answers that a photo gets.
_CASES = (
    (200, (0.95, 0.8, 0.5), 3),
    (1000, (0.95, 0.8, 0.5), 3),
    (1000, (0.95, 0.95, 0.9, 0.8, 0.5, 0.4), 2),
    (1000, (0.9, 0.8), 2),
)


def measured(photos: int, accuracies: Sequence[float], voices: int, seed: int) -> list[float]:
    random = np.random.default_rng(seed)
    truth = random.integers(_CLASSES, size=photos)
    said = []
    for photo, true in enumerate(truth.tolist()):
        for reviewer in random.choice(len(accuracies), voices, replace=False).tolist():
            is_right = random.random() < accuracies[reviewer]
            slip = 0 if is_right else 1 + int(random.integers(_LOOK_ALIKES))
            said.append((photo, reviewer, (true + slip) % _CLASSES))
    agreed = consensus(Answer(str(p), {c: 1}, str(r), "chosen", "", 0) for p, r, c in said).values()
    votes = [Counter(c for a in each.answers for c in a.shares).most_common(1) for each in agreed]
    frame = pd.DataFrame(said, columns=["task", "worker", "label"])
    theirs = DawidSkene().fit_predict_proba(frame).sort_index()
    figures = (
        [vote[0][0] for vote in votes] == truth,
        theirs.idxmax(axis=1) == truth,
        theirs.max(axis=1),
        [next(iter(each.shares)) for each in agreed] == truth,
        [max(each.shares.values()) for each in agreed],
    )
    return [100 * float(np.mean(each)) for each in figures]


def main() -> None:
    ours, theirs = ("finename right", "its confidence"), ("crowd-kit right", "its confidence")
    table.header("Photos", "Reviewers' accuracy", "Answers a photo", "Vote right", *theirs, *ours)
    for photos, accuracies, voices in _CASES:
        means = np.mean([measured(photos, accuracies, voices, s) for s in range(_SEEDS)], axis=0)
        listed = ", ".join(f"{each:.0%}" for each in accuracies)
        table.row(f"{photos:,}", listed, voices, *means.tolist())
