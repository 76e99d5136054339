"""How well confidence tells photos of known classes from strangers."""

from typing import NamedTuple

import numpy as np
from scipy.integrate import trapezoid
from sklearn.metrics import roc_auc_score

from finename.arrays import Floats, Ints, Mask
from finename.metrics.intervals import Estimate

_ACCEPTED = 0.95
_RESAMPLES = 500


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
    right = np.asarray(right, dtype=bool)
    if len(known) != len(right):
        raise ValueError(f"{len(known)} confidences do not pair with {len(right)} results")
    if not len(known) or not len(strangers):
        raise ValueError("there must be at least one known photo and one stranger")
    confidence = np.concatenate([known, strangers])
    auroc = float(roc_auc_score(np.arange(len(confidence)) < len(known), confidence))
    # Step 0 is the threshold that nothing passes.
    own, others = np.split(1 + np.unique(-confidence, return_inverse=True)[1], [len(known)])
    random, resampled = np.random.default_rng(0), []
    for _ in range(_RESAMPLES):
        rows = random.integers(len(own), size=len(own))
        resampled.append(_figures(own[rows], right[rows], random.choice(others, len(others))))
    lows, highs = np.quantile(resampled, [0.025, 0.975], axis=0).tolist()
    return OpenSet(*map(Estimate, (auroc, *_figures(own, right, others)[1:]), lows, highs))


def _figures(known: Ints, right: Mask, strangers: Ints) -> tuple[float, float, float]:
    """From the step of the falling threshold at which each photo first passes."""
    steps = 1 + max(known.max(), strangers.max())
    accepted, correct, passed = (
        np.bincount(group, minlength=steps).cumsum() / len(whole)
        for group, whole in ((known, known), (known[right], known), (strangers, strangers))
    )
    at_95 = passed[np.searchsorted(accepted, _ACCEPTED)]
    return float(trapezoid(accepted, passed)), float(at_95), float(trapezoid(correct, passed))
