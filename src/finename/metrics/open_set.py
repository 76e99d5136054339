"""How well confidence tells photos of known classes from strangers."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import auc, roc_curve

from finename.arrays import Floats, Mask
from finename.metrics.intervals import Estimate

_ACCEPTED = 0.95
_RESAMPLES = 200


class OpenSet(NamedTuple):
    auroc: Estimate
    # The share of strangers that pass the highest threshold which 95% of known photos pass.
    fpr_at_95: Estimate
    # The area under the share of known photos that pass and are right, against that of strangers.
    oscr: Estimate


def open_set(known: Floats, right: Mask, strangers: Floats) -> OpenSet:
    """From the confidence of `known` photos, whether each is `right`, and that of `strangers`.

    The 95% intervals are from a seeded bootstrap of each group's photos.
    """
    if len(known) != len(right):
        raise ValueError(f"{len(known)} confidences do not pair with {len(right)} results")
    if not len(known) or not len(strangers):
        raise ValueError("there must be at least one known photo and one stranger")
    random, resampled = np.random.default_rng(0), []
    for _ in range(_RESAMPLES):
        rows = random.integers(len(known), size=len(known))
        others = random.choice(strangers, len(strangers))
        resampled.append(_figures(known[rows], right[rows], others))
    lows, highs = np.quantile(resampled, [0.025, 0.975], axis=0).tolist()
    return OpenSet(*map(Estimate, _figures(known, right, strangers), lows, highs))


def _figures(known: Floats, right: Mask, strangers: Floats) -> tuple[float, float, float]:
    is_known = np.arange(len(known) + len(strangers)) < len(known)
    passed, accepted, thresholds = roc_curve(
        is_known, np.concatenate([known, strangers]), drop_intermediate=False
    )
    correct = (right.sum() - np.searchsorted(np.sort(known[right]), thresholds)) / len(known)
    at_95 = passed[np.searchsorted(accepted, _ACCEPTED)]
    return float(auc(passed, accepted)), float(at_95), float(auc(passed, correct))
