"""Gives each class a name of its own, or none."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from finename.arrays import Floats, Ints, Mask
from finename.methods.discovery.inputs import PhotosAndNames
from finename.methods.discovery.tuning import Tuning
from finename.methods.partition import FREE, Partition, Pins, renumbered

# A class whose best name is taken goes without if the best free one is this many logits worse.
_SECOND_BEST = 2.0
_HUB_CLASSES = 5


def fit_of(pooled: PhotosAndNames, names: Ints) -> Floats:
    """Each class's mean logit for its name, with what an LMM said and without any prior."""
    said = pooled.said[np.arange(len(names)), names]
    worded = pooled.photos[:, : pooled.text_width]
    fit: Floats = (worded * pooled.names.texts[names]).sum(axis=1) + said
    return fit


def says_too_little(pooled: PhotosAndNames, names: Ints, least_fit: float) -> Mask:
    vague: Mask = pooled.names.general[names] | (fit_of(pooled, names) < least_fit)
    return vague


def name_logits(pooled: PhotosAndNames, tuning: Tuning) -> Floats:
    """(classes, names). A name that fits other classes too says little of any of them.

    Of kinds that it does not know, the encoder mostly names what all share: infrared, or a leaf.
    """
    logits = pooled.logits()
    fits = logits - pooled.names.priors
    if len(logits) >= 4 * _HUB_CLASSES:
        top = np.partition(fits, [-_HUB_CLASSES - 1, -1], axis=0)
        logits -= tuning.hub_weight * top[-_HUB_CLASSES - 1 : -1].mean(axis=0)
    unknown = 1 - tuning.trust_in_names(float(pooled.sharpness.mean()))
    logits -= tuning.contrast * unknown * (1 - 1 / len(logits) ** 2) * fits.mean(axis=0)
    return logits


def choose_names(
    inputs: PhotosAndNames, found: Partition, pins: Pins, least_fit: float | None, tuning: Tuning
) -> Partition:
    """Where classes want one name the best claim wins, and known classes keep theirs."""
    pooled, known = inputs.pooled(found.classes), pins.known(found.classes)
    names, is_known = pooled.best_names(), known != FREE
    unnamed = found.unnamed & (least_fit is None or says_too_little(pooled, names, least_fit))
    names[is_known], unnamed[is_known] = pins.names[known[is_known]], pins.unnamed[known[is_known]]

    claimants = np.flatnonzero(~is_known & ~unnamed)
    logits = name_logits(pooled, tuning)[claimants]
    loss = logits.max(axis=1, keepdims=True) - logits
    loss[:, names[is_known & ~unnamed]] = np.inf
    won = _best_claims(loss, np.bincount(found.classes)[claimants])
    names[claimants] = np.where(won == FREE, logits.argmax(axis=1), won)
    losers = claimants[won == FREE]
    unnamed[losers] = True

    # A loser joins the winner if it must have a name, or if only its looks had set it apart.
    holders = np.zeros(len(inputs.names), dtype=int)
    holders[names[~unnamed]] = np.flatnonzero(~unnamed)
    joiners = losers if least_fit is None else losers[found.unnamed[losers]]
    into = np.arange(len(names))
    into[joiners] = holders[names[joiners]]
    kept, classes = np.unique(into[found.classes], return_inverse=True)
    return Partition(classes, names[kept], renumbered(found.experts[kept]), unnamed[kept])


def _best_claims(loss: Floats, sizes: Ints) -> Ints:
    """A distinct column of `loss` (classes, names) for each class, or FREE."""
    near = np.flatnonzero((loss < _SECOND_BEST).any(axis=0))
    # Each class also has a column of its own, for going without.
    costs = np.hstack([loss[:, near], np.where(np.eye(len(loss)), _SECOND_BEST, np.inf)])
    chosen = linear_sum_assignment(costs * np.sqrt(sizes)[:, np.newaxis])[1]
    won: Ints = np.append(near, FREE)[np.minimum(chosen, len(near))]
    return won
