"""Fits an `Adapter` to a few labelled photos a class.

A class is known by three things: how its photos look, its given name, and the familiar names that
fit its photos, which lend it words even where its name is a code. Cross-validation on the labelled
photos weighs the three, and so calibrates the confidence as well.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack
from scipy.special import log_softmax, softmax

from finename.arrays import Floats, Ints, unit
from finename.methods.adapter import Adapter, Whitening
from finename.methods.evidence import Names, blocks

# Of looks, borrowed names and given names. They stand where there is nothing to validate on.
_USUAL_WEIGHTS = np.array([20.0, 0.4, 0.4])
_USUAL_SPREAD = 2.0
_FOLDS = 3
# Prototypes of all the photos are better than those that were validated, and count for more.
_ALL_PHOTOS = 1.2
_MOST_HELD_OUT = 1000
_SHARPNESS = 1.5
# A given name counts for half where familiar names fit its photos better by this many logits.
_NAME_SLACK = 4.0
_ROUNDS = 2
_LEAST_SHARE = 0.05
# The most that unlabelled photos weigh in a class, as a multiple of its labelled ones.
_MOST_UNLABELLED = 4


@dataclass(frozen=True)
class Examples:
    # (photos, width), the columns at which each later encoder starts, and (photos, classes).
    photos: Floats
    edges: Ints
    shares: csr_array
    # (classes, width of the text space): the given names' vectors, times the logit scale.
    named: Floats
    familiar: Names

    def of_photos(self, rows: Ints) -> "Examples":
        return replace(self, photos=self.photos[rows], shares=self.shares[rows])

    @cached_property
    def means(self) -> Floats:
        """Each class's mean photo, in the text space."""
        sums = self.shares.T @ self.photos[:, : self.named.shape[1]]
        means: Floats = sums / np.maximum(self.shares.sum(axis=0), 1e-6)[:, np.newaxis]
        return means

    @cached_property
    def texts(self) -> tuple[Floats, Floats]:
        """Each class's borrowed name, and its given name as far as that fits its photos."""
        texts, scale = self.familiar.texts, np.linalg.norm(self.familiar.texts[0])
        logits = (self.means[b] @ texts.T for b in blocks(len(self.means), len(texts)))
        shares = (softmax(_SHARPNESS * (each + self.familiar.priors), axis=1) for each in logits)
        borrowed = scale * unit(np.vstack([each @ texts for each in shares]))
        behind = (self.means * (borrowed - self.named)).sum(axis=1, keepdims=True)
        trust = softmax(np.hstack([_NAME_SLACK - behind, 0 * behind]), axis=1)[:, :1]
        return borrowed, scale * unit(trust * self.named + (1 - trust) * borrowed)


@dataclass(frozen=True)
class Validation:
    weights: Floats
    # (held-out photos, 3): the evidence of each sort for the photo's best class.
    best: Floats

    def favouring_looks(self, factor: float) -> tuple[Floats, Floats]:
        """The weights, and the threshold that goes with them."""
        weights = self.weights * factor ** np.array([0.6, -0.4, -0.4])
        if not len(scores := self.best @ weights):
            return weights, np.array([-1e4, 1.0])
        # Few photos understate how far scores vary.
        spread = np.sqrt((len(scores) * scores.var() + 3 * _USUAL_SPREAD**2) / (len(scores) + 3))
        return weights, np.array([scores.mean() - 3 * spread, spread / 3])


def validate(examples: Examples) -> Validation:
    parts, truth = [], []
    for held_out in _folds(examples.shares):
        rest = examples.of_photos(np.setdiff1d(np.arange(len(examples.photos)), held_out))
        rows, alone = held_out[:_MOST_HELD_OUT], _adapters(rest, np.eye(3), np.zeros(2))
        parts.append(np.stack([each.scores(examples.photos[rows]) for each in alone], axis=2))
        truth.append(examples.shares[rows].toarray())
    if not parts:
        return Validation(_USUAL_WEIGHTS, np.zeros((0, 3)))
    evidence, shares = np.concatenate(parts) * _USUAL_WEIGHTS, np.concatenate(truth)

    def loss(factors: Floats) -> tuple[float, Floats]:
        logs = log_softmax(evidence @ factors, axis=1)
        slopes = np.einsum("pc,pck->k", np.exp(logs) - shares, evidence)
        return -(shares * logs).sum() + np.square(factors - 1).sum() / 2, slopes + factors - 1

    factors = minimize(loss, np.ones(3), jac=True, bounds=[(0.05, None)] * 3).x
    best = evidence[np.arange(len(evidence)), (evidence @ factors).argmax(axis=1)]
    return Validation(factors * _USUAL_WEIGHTS, best / _USUAL_WEIGHTS)


def fit_adapter(
    examples: Examples, validation: Validation, unlabelled: Floats
) -> tuple[Adapter, Floats]:
    """The adapter, and its scores for the `unlabelled` photos, each left out of its prototypes."""
    [adapter] = _adapters(examples, *validation.favouring_looks(_ALL_PHOTOS))
    scores = adapter.scores(unlabelled)
    photos = np.vstack([examples.photos, unlabelled])
    growth = min(len(photos) / len(examples.photos), _MOST_UNLABELLED)
    weights, threshold = validation.favouring_looks(_ALL_PHOTOS * growth**0.4)
    for _ in range(_ROUNDS if len(unlabelled) else 0):
        guessed = softmax(scores, axis=1) * adapter.familiarity(scores)[:, np.newaxis]
        guessed *= guessed > _LEAST_SHARE
        room = _MOST_UNLABELLED * examples.shares.sum(axis=0)
        guessed *= room / np.maximum(guessed.sum(axis=0), room)
        shares = csr_array(vstack([examples.shares, csr_array(guessed)]), dtype=np.float32)
        [adapter] = _adapters(replace(examples, photos=photos, shares=shares), weights, threshold)

        looks = adapter.whitening(photos)
        sums, own = shares.T @ looks, looks[len(examples.photos) :]
        products, squares = own @ sums.T, np.square(sums).sum(axis=1)
        without = np.maximum(squares - 2 * guessed * products + guessed**2, 1e-4)
        flattery = products / np.sqrt(squares) - (products - guessed) / np.sqrt(without)
        scores = adapter.scores(unlabelled) - weights[0] * flattery
    return adapter, scores


def _adapters(examples: Examples, weights: Floats, threshold: Floats) -> list[Adapter]:
    """One for each row of `weights`."""
    whitening = Whitening.fit(examples.photos, examples.edges, examples.shares)
    prototypes = unit(examples.shares.T @ whitening(examples.photos))
    borrowed, given = examples.texts
    return [
        Adapter(whitening, looks * prototypes, borrowing * borrowed + naming * given, threshold)
        for looks, borrowing, naming in np.atleast_2d(weights).astype(np.float32)
    ]


def _folds(shares: csr_array) -> list[Ints]:
    """Each takes a part of every class, and never a class's only photo."""
    classes = shares.argmax(axis=1)
    order = np.argsort(classes, kind="stable")
    ranks = np.empty(len(classes), dtype=int)
    ranks[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    has_peers = np.bincount(classes)[classes] > 1
    folds = (np.flatnonzero(has_peers & (ranks % _FOLDS == fold)) for fold in range(_FOLDS))
    return [rows for rows in folds if len(rows)]
