"""Finding wrong labels in a labelled set, beside cleanlab on the same vectors."""

import warnings
from typing import NamedTuple

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from benchmarks import table
from benchmarks.sightings import sightings
from finename.arrays import Floats, Ints, Mask, unit
from finename.methods.diagnostics.cohesion import looks_of
from finename.methods.diagnostics.suspects import LEAST_CHANCE, suspicion
from finename.methods.partition import membership, renumbered

# The settings of both tools were chosen on the first.
CHOSEN_ON = ("dogs", "pets", "grocery", "coffee")
HELD_OUT = ("flowers", "dishes", "wildplants", "bumblebees", "rainforest")
SEEDS = 5
# The share of labels that are flipped, and to how many of the nearest classes. None is to any.
_NOISES = ((0.03, 2), (0.1, 2), (0.1, None))
# The best of 1, 10 and 100 for cleanlab's classifier.
_REGULARISATION = 10


class Found(NamedTuple):
    doubt: Floats
    is_listed: Mask
    suggested: Ints


def main() -> None:
    print("Each cell is finename / cleanlab.")
    table.header("Set", "Flipped", "AP", "Precision", "Recall", "F1", "Suggestion is right")
    for name in (*HELD_OUT, *CHOSEN_ON):
        photos = sightings(name)
        rows, firsts = np.unique(photos.of_photo, return_index=True)
        true = renumbered(photos.truth[firsts])
        looks = looks_of(photos.looks[rows], true.max() + 1)
        for share, nearest in _NOISES:
            noisy = [_flipped(looks, true, share, nearest, seed) for seed in range(SEEDS)]
            ours, theirs = (
                np.mean([_scores(tool(looks, each), each, true) for each in noisy], axis=0)
                for tool in (_finename, _cleanlab)
            )
            cells = (f"{100 * a:.0f} / {100 * b:.0f}" for a, b in zip(ours, theirs, strict=True))
            table.row(name, f"{share:.0%} to {'look-alikes' if nearest else 'any class'}", *cells)
        counts = [tool(looks, true).is_listed.sum() for tool in (_finename, _cleanlab)]
        table.row(name, f"None: {counts[0]} / {counts[1]} of {len(true)} listed", *[""] * 5)


def _flipped(looks: Floats, true: Ints, share: float, nearest: int | None, seed: int) -> Ints:
    """No class loses its first photo, so that each keeps its number."""
    random, means = np.random.default_rng(seed), unit(membership(true).T @ looks)
    others = np.argsort(3 * np.eye(len(means)) - means @ means.T, axis=1)[:, : nearest or -1]
    spare = np.setdiff1d(np.arange(len(true)), np.unique(true, return_index=True)[1])
    rows, labels = random.permutation(spare)[: round(share * len(true))], true.copy()
    labels[rows] = others[true[rows], random.integers(others.shape[1], size=len(rows))]
    return labels


def _finename(looks: Floats, labels: Ints) -> Found:
    chance, suggested, _ = suspicion(looks, labels)
    return Found(np.nan_to_num(chance), chance >= LEAST_CHANCE, suggested)


def _cleanlab(looks: Floats, labels: Ints) -> Found:
    """As its tutorials advise: confident learning on probabilities from five folds."""
    model = LogisticRegression(C=_REGULARISATION, max_iter=300)
    with warnings.catch_warnings(action="ignore"):  # Of classes with fewer photos than folds.
        chances = cross_val_predict(model, looks, labels, cv=5, method="predict_proba")
        is_listed = find_label_issues(labels, chances, n_jobs=1)
    quality = get_label_quality_scores(labels, chances, method="normalized_margin")
    chances[np.arange(len(labels)), labels] = 0
    return Found(1 - quality, is_listed, chances.argmax(axis=1))


def _scores(found: Found, labels: Ints, true: Ints) -> list[float]:
    is_flipped = labels != true
    caught, listed = (is_flipped & found.is_listed).sum(), found.is_listed.sum()
    return [
        average_precision_score(is_flipped, found.doubt),
        caught / max(listed, 1),
        caught / is_flipped.sum(),
        2 * caught / (listed + is_flipped.sum()),
        (found.suggested == true)[is_flipped].mean(),
    ]
