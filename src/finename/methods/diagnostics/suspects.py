"""The chance that each label of a labelled set is wrong, and the class that it should be.

A photo is compared with classes that were built without it, so a wrong label cannot vouch for
itself. Bayes's rule then weighs its looks against its label, given that people mostly mistake a
class for its look-alikes. How often they do, and how far looks can be trusted, are both fitted to
the labels at hand. Photos that are all mislabelled alike, as a burst may be, vouch for each other.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import softmax
from scipy.stats import rankdata

from finename.arrays import Floats, Ints, Mask, blocks, unit
from finename.methods.space import whitening

# A glance at a right label costs less than a wrong one that is missed.
LEAST_CHANCE = 0.2
_SHRINKAGE = 0.5
_CANDIDATES = 10
# Mistakes go to look-alikes less often with this power of their rank.
_FALL = 1.5
# The bounds of what is fitted. The last is the share of mistakes that go to look-alikes.
_LOG_SHARPNESS, _ERROR_RATE, _TO_LOOK_ALIKES = (0, 5), (0.01, 0.3), (0.3, 0.8)
_LEAST_WEIGHT = 0.02


class Suspicion(NamedTuple):
    """All are (photos,)."""

    # NaN for the only photo of a class.
    chance: Floats
    # The likeliest class but its own.
    suggested: Ints
    # Whether its own class is the nearest. Where few are, looks say little of any label.
    fits: Mask

    @property
    def suspects(self) -> Ints:
        """The photos that are worth a look, the likeliest first."""
        order = np.argsort(-self.chance, kind="stable")
        return order[: np.count_nonzero(self.chance >= LEAST_CHANCE)]


def suspicion(looks: Floats, classes: Ints) -> Suspicion:
    """`looks` is (photos, axes), and `classes` counts from 0 without gaps."""
    if not classes.any() or np.bincount(classes).max() < 2:
        return Suspicion(np.full(len(classes), np.nan), classes, np.ones(len(classes), bool))
    first = _weighed(looks, classes, np.ones(len(classes), dtype=np.float32))
    # The second time, suspects hardly shape their classes.
    trust = np.maximum(1 - np.nan_to_num(first.chance), _LEAST_WEIGHT)
    return _weighed(looks, classes, trust.astype(np.float32))


def _weighed(looks: Floats, classes: Ints, weights: Floats) -> Suspicion:
    shares = csr_array((weights, (np.arange(len(classes)), classes)))
    sharp = (looks @ whitening(looks, shares, _SHRINKAGE)).astype(np.float32)
    totals = shares.sum(axis=0)
    means = shares.T @ sharp / totals[:, np.newaxis]
    candidates, cosines = _left_out_cosines(sharp, classes, weights, means, totals)
    alike = _look_alikes(means)[candidates, classes[:, np.newaxis]]
    is_own, is_judged = np.arange(cosines.shape[1]) == 0, np.bincount(classes)[classes] > 1

    def joint(fitted: Floats) -> Floats:
        """That a photo is of each candidate class, and was given the label that it has."""
        log_sharpness, error_rate, to_alike = fitted
        slips = to_alike * alike + (1 - to_alike) / (len(means) - 1)
        labelled_so = np.where(is_own, 1 - error_rate, error_rate * slips)
        chances: Floats = softmax(np.exp(log_sharpness) * cosines, axis=1) * labelled_so
        return chances

    def surprise(fitted: Floats) -> float:
        return float(-np.log(joint(fitted).sum(axis=1)[is_judged]).mean())

    bounds = [_LOG_SHARPNESS, _ERROR_RATE, _TO_LOOK_ALIKES]
    chances = joint(minimize(surprise, [3, 0.05, 0.6], bounds=bounds).x)
    wrong = np.where(is_judged, 1 - chances[:, 0] / chances.sum(axis=1), np.nan)
    suggested = candidates[np.arange(len(classes)), 1 + chances[:, 1:].argmax(axis=1)]
    return Suspicion(wrong, suggested, cosines[:, 0] >= cosines[:, 1])


def _left_out_cosines(
    sharp: Floats, classes: Ints, weights: Floats, means: Floats, totals: Floats
) -> tuple[Ints, Floats]:
    """For each photo its own class and then the nearest others, and its cosines with their means.

    The photo is taken out of its class's mean, and by Sherman and Morrison's formula out of the
    whitening too: a product x.y becomes x.y + gain (x.gap) (y.gap).
    """
    candidates, cosines = [], []
    for block in blocks(len(sharp), max(means.shape)):
        photos, own, weight = sharp[block], classes[block], weights[block]
        rest = np.maximum(totals[own] - weight, _LEAST_WEIGHT)
        gaps = (photos - means[own]) * (totals[own] / rest)[:, np.newaxis]
        pull = weight * rest / totals[own] / weights.sum()
        gain = (pull / (1 - pull * np.vecdot(gaps, gaps)))[:, np.newaxis]

        at, mates = (np.arange(len(own)), own), photos - gaps
        products, along = photos @ means.T, gaps @ means.T
        squares = np.tile(np.vecdot(means, means), (len(own), 1))
        for table, vectors in ((products, photos), (along, gaps), (squares, mates)):
            table[at] = np.vecdot(vectors, mates)
        own_along = np.vecdot(photos, gaps)[:, np.newaxis]
        own_squares = np.vecdot(photos, photos)[:, np.newaxis] + gain * own_along**2
        lengths = np.sqrt(own_squares * (squares + gain * along**2))
        every = (products + gain * own_along * along) / np.maximum(lengths, 1e-12)

        distances = -every
        distances[at] = -np.inf
        candidates.append(np.argsort(distances, axis=1)[:, :_CANDIDATES].copy())
        cosines.append(np.take_along_axis(every, candidates[-1], axis=1))
    return np.concatenate(candidates), np.concatenate(cosines, dtype=float)


def _look_alikes(means: Floats) -> Floats:
    """(true classes, labels): where those mistakes go that take a class for a look-alike."""
    distances = -(unit(means) @ unit(means).T)
    np.fill_diagonal(distances, np.inf)
    near = rankdata(distances, axis=1) ** -_FALL
    np.fill_diagonal(near, 0)
    shares: Floats = near / near.sum(axis=1, keepdims=True)
    return shares
