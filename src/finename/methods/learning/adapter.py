"""A light classifier over frozen encoders: prototypes in a whitened space, and class texts.

A class is known by three things: how its photos look, its given name, and the familiar names that
fit its photos, which lend it words even where its name is a code. Cross-validation on the labelled
photos tells how far words count against looks, and calibrates the confidence. Unlabelled photos
then join the classes that they are believed to be of.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack
from scipy.special import expit, log_softmax, softmax

from finename.arrays import Floats, Ints, Mask, blocks, unit
from finename.methods.discovery.inputs import Names
from finename.methods.space import Space, balanced, whitening
from finename.methods.verdicts import Model, Verdicts

# Added to each direction's spread before whitening, in units of the mean spread.
_SHRINKAGE = 4.0
_UNKNOWN_BELOW = 0.3

# Of looks and of each of a class's two texts, at one labelled photo a class.
_LOOKS_WEIGHT, _WORDS_WEIGHT = 23.0, 0.37
# With n photos a class, looks count this power of n more, and words that much less.
_GROWTH = 0.15
_MOST_WORDS = 1.3
# What the scores are usually worth as logits, and how far they vary.
_USUAL_SHARPNESS, _USUAL_SPREAD = 0.6, 2.0
# Where nothing can be held out, caution is all there is.
_UNTESTED_SHARPNESS = 0.35
# Unlabelled photos widen a class's lead by more than they make it right.
_WITH_UNLABELLED = 0.85
_FOLDS = 3
_MOST_HELD_OUT = 1000
_BORROWING_SHARPNESS = 1.5
# A given name counts for half where familiar names fit its photos better by this many logits.
_NAME_SLACK = 4.0
_ROUNDS = 2
_LEAST_SHARE = 0.05
# In a class, a labelled photo weighs this much, and brings unlabelled ones of up to that weight.
_LABELLED_WEIGHT, _MOST_UNLABELLED = 1.5, 4


@dataclass(frozen=True)
class Adapter(Model):
    kind: ClassVar = "learned"
    space: Space
    # (classes, width) and (classes, width of the text space), each in logits.
    prototypes: Floats
    texts: Floats
    # (2,): the best score that leaves a photo as likely as not of no class, and its margin.
    threshold: Floats
    # (1,): what the scores are worth as logits.
    sharpness: Floats

    def scores(self, photos: Floats) -> Floats:
        worded = photos[:, : self.texts.shape[1]] @ self.texts.T
        scores: Floats = self.space(photos) @ self.prototypes.T + worded
        return scores

    def label(self, photos: Floats, is_crop: Mask | bool = False) -> Verdicts:
        return self.verdicts(self.scores(photos))

    def verdicts(self, scores: Floats) -> Verdicts:
        familiarity, best = self.familiarity(scores), scores.argmax(axis=1)
        confidence = softmax(self.sharpness * scores, axis=1).max(axis=1) * familiarity
        return Verdicts.ranked(scores, best, confidence, familiarity < _UNKNOWN_BELOW)

    def familiarity(self, scores: Floats) -> Floats:
        """That each photo is of one of the classes."""
        chance: Floats = expit((scores.max(axis=1) - self.threshold[0]) / self.threshold[1])
        return chance

    def arrays(self) -> dict[str, Any]:
        own = {f.name: getattr(self, f.name) for f in fields(self)[1:]}
        return vars(self.space) | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        arrays = {"sharpness": np.ones(1), **arrays}  # Format 2 has none.
        space = Space(*(arrays[field.name] for field in fields(Space)))
        return cls(space, *(arrays[field.name] for field in fields(cls)[1:]))


@dataclass(frozen=True)
class Labelled:
    # (photos, width), the columns at which each later encoder starts, and (photos, classes).
    photos: Floats
    edges: Ints
    shares: csr_array
    # (classes, width of the text space): the given names' vectors, times the logit scale. Zero
    # for a class that has none.
    named: Floats
    familiar: Names

    def of_photos(self, rows: Ints) -> "Labelled":
        return replace(self, photos=self.photos[rows], shares=self.shares[rows])

    def space(self) -> Space:
        """With every axis, whitened by these classes."""
        centre = self.photos.mean(axis=0) * np.float32(1 - 1 / self.shares.shape[1])
        even = balanced(self.photos - centre, self.edges)
        projection = whitening(even, self.shares, _SHRINKAGE, floor=0.01 / len(centre))
        return Space(centre, self.edges, projection.astype(np.float32))

    def texts(self) -> Floats:
        """Each class's borrowed name, plus its given name as far as that fits its photos."""
        sums = self.shares.T @ self.photos[:, : self.named.shape[1]]
        means = sums / np.maximum(self.shares.sum(axis=0), 1e-6)[:, np.newaxis]
        texts, scale = self.familiar.texts, np.linalg.norm(self.familiar.texts[0])
        logits = (means[b] @ texts.T + self.familiar.priors for b in blocks(len(means), len(texts)))
        shares = (softmax(_BORROWING_SHARPNESS * each, axis=1) for each in logits)
        borrowed = scale * unit(np.vstack([each @ texts for each in shares]))
        behind = (means * (borrowed - self.named)).sum(axis=1, keepdims=True)
        trust = expit(_NAME_SLACK - behind) * self.named.any(axis=1, keepdims=True)
        both: Floats = borrowed + scale * unit(trust * self.named + (1 - trust) * borrowed)
        return both


class Belief(NamedTuple):
    """What is known of the unlabelled photos beforehand. Each gives (photos, classes) of shares."""

    at_first: Floats
    given_scores: Callable[[Floats], Floats]


def fit_adapter(
    labelled: Labelled, unlabelled: Floats, belief: Belief | None = None
) -> tuple[Adapter, Floats]:
    """The adapter, and its scores for the `unlabelled` photos, each left out of its prototypes."""
    sizes = labelled.shares.sum(axis=0)
    growth = float(sizes[sizes > 0].mean()) ** _GROWTH
    looks, words = _LOOKS_WEIGHT * growth, _WORDS_WEIGHT / growth
    words_factor, sharpness, threshold = _validate(labelled, looks, words)
    photos = np.vstack([labelled.photos, unlabelled])
    sharpness = sharpness * (_WITH_UNLABELLED if len(unlabelled) else 1)
    room = _MOST_UNLABELLED * np.maximum(sizes, 1)

    def fitted(guessed: Floats) -> tuple[Adapter, Floats]:
        guessed = guessed * (guessed > _LEAST_SHARE)
        guessed = (guessed * room / np.maximum(guessed.sum(axis=0), room)).astype(np.float32)
        both = vstack([_LABELLED_WEIGHT * labelled.shares, csr_array(guessed)])
        every = replace(labelled, photos=photos, shares=csr_array(both, dtype=np.float32))
        space = every.space()
        whitened = space(photos)
        sums, texts = every.shares.T @ whitened, np.float32(words * words_factor) * every.texts()
        adapter = Adapter(space, np.float32(looks) * unit(sums), texts, threshold, sharpness)
        products = whitened[len(labelled.photos) :] @ sums.T
        squares = np.square(sums).sum(axis=1) - 2 * guessed * products + guessed**2
        cosines = (products - guessed) / np.sqrt(np.maximum(squares, 0) + 0.01)
        return adapter, looks * cosines + unlabelled[:, : texts.shape[1]] @ texts.T

    if belief:
        adapter, scores = fitted(belief.at_first)
        return fitted(belief.given_scores(scores))
    adapter, scores = fitted(np.zeros((len(unlabelled), len(sizes))))
    for _ in range(_ROUNDS if len(unlabelled) else 0):
        adapter, scores = fitted(softmax(scores, axis=1) * adapter.familiarity(scores)[:, None])
    return adapter, scores


def _validate(labelled: Labelled, looks: float, words: float) -> tuple[float, Floats, Floats]:
    """A factor for `words`, and the adapter's sharpness and threshold."""
    present, parts, truth = np.unique(labelled.shares.indices), [], []
    labelled = replace(labelled, shares=labelled.shares[:, present], named=labelled.named[present])
    for held_out in _folds(labelled.shares) if len(present) > 1 else ():
        rest = labelled.of_photos(np.setdiff1d(np.arange(len(labelled.photos)), held_out))
        rows, texts = held_out[:_MOST_HELD_OUT], rest.texts()
        space = rest.space()
        cosines = space(labelled.photos[rows]) @ unit(rest.shares.T @ space(rest.photos)).T
        logits = labelled.photos[rows, : texts.shape[1]] @ texts.T
        parts.append(np.stack([looks * cosines, words * logits], axis=2))
        truth.append(labelled.shares[rows].toarray())
    if not parts:
        return 1.0, np.array([_UNTESTED_SHARPNESS]), np.array([-1e4, 1.0])
    terms, shares = np.concatenate(parts), np.concatenate(truth)
    usual = np.log([_USUAL_SHARPNESS, 1.0])

    def loss(logs: Floats) -> tuple[float, Floats]:
        """Of the logs of the sharpness and of the factor, each with a standard normal prior."""
        factors = np.exp(np.cumsum(logs))
        said = log_softmax(terms @ factors, axis=1)
        slopes = np.einsum("pc,pck->k", np.exp(said) - shares, terms) * factors
        cost = -(shares * said).sum() + np.square(logs - usual).sum() / 2
        return cost, np.array([slopes.sum(), slopes[1]]) + logs - usual

    bounds = [(None, 0.0), (None, np.log(_MOST_WORDS))]
    sharpness, factor = np.exp(minimize(loss, usual, jac=True, bounds=bounds).x)
    best = (terms @ [1, factor]).max(axis=1)
    # Few photos understate how far scores vary.
    spread = np.sqrt((len(best) * best.var() + 3 * _USUAL_SPREAD**2) / (len(best) + 3))
    return factor, np.array([sharpness]), np.array([best.mean() - 3 * spread, spread / 3])


def _folds(shares: csr_array) -> list[Ints]:
    """Each takes a part of every class, and never a class's only photo."""
    classes = shares.argmax(axis=1)
    order = np.argsort(classes, kind="stable")
    ranks = np.empty(len(classes), dtype=int)
    ranks[order] = np.arange(len(classes)) - np.searchsorted(classes[order], classes[order])
    has_peers = np.bincount(classes)[classes] > 1
    folds = (np.flatnonzero(has_peers & (ranks % _FOLDS == fold)) for fold in range(_FOLDS))
    return [rows for rows in folds if len(rows)]
