"""Corrects a classifier with people's answers, in two steps.

First, the gap between each answer and the classifier's probabilities spreads to the photos that
look like it, by Gaussian-process regression. Then each class that lost a photo is sorted again by
prototypes, which parts two kinds that it held. With no answers, neither step changes anything.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from finename.arrays import Floats, Ints, Mask, unit
from finename.methods.evidence import blocks
from finename.methods.likeness import NOISE, Likeness, openness
from finename.methods.verdicts import Model, Verdicts

# The regression is cubic in these. Past that many answers, the most surprising are taken.
_MOST_ANCHORS = 2000
_LOOKS_WEIGHT = 9
# How many of the machine's labels one answer weighs, in a prototype.
_ANSWER_WEIGHT = 3
_ROUNDS = 5
_LEAST_SHARE = 0.02
_FAR_BEHIND = 10


@dataclass(frozen=True)
class Lesson:
    """Classes here are the classifier's after merges, and then those that people added."""

    # (the classifier's classes,): the class that each has become.
    becomes: Ints
    centre: Floats
    # (anchors, width): the looks of answered photos.
    anchors: Floats
    # The classes that the anchors bear on, and (anchors, those classes): by how much.
    touched: Ints
    pulls: Floats
    # (classes,): true for a class that lost a photo to another.
    mixed: Mask
    # (classes, width). Zero for a class that no photo of a mixed one can have.
    prototypes: Floats

    def label(self, photos: Floats, first: Verdicts) -> Verdicts:
        """`first` holds the classifier's own verdicts on `photos`."""
        first = first.renumbered(self.becomes)
        verdicts = self._spread(photos, first)
        rows = np.flatnonzero(self.mixed[first.classes[:, 0]])
        looks = Likeness(self.centre).looks(photos[rows])
        cosines = np.take_along_axis(looks @ self.prototypes.T, verdicts.classes[rows], axis=1)
        verdicts[rows] = _blended(verdicts[rows], _sorted_by_looks(verdicts[rows], cosines))
        return verdicts

    def scores(self, photos: Floats, first: Verdicts, first_scores: Floats) -> Floats:
        """The logs of the probabilities. The unlikely classes keep the classifier's own order."""
        scores = np.full((len(self.mixed), len(photos)), -np.inf, dtype=np.float32)
        becomes = self.becomes[: first_scores.shape[1]]
        np.maximum.at(scores, becomes, (first_scores - first_scores.max(axis=1)[:, None]).T)
        likely = np.log(np.maximum(self.label(photos, first).dense(len(self.mixed)), 1e-30))
        both: Floats = np.logaddexp(likely, scores.T - _FAR_BEHIND)
        return both

    def _spread(self, photos: Floats, first: Verdicts) -> Verdicts:
        if not len(self.anchors):
            return first[np.arange(len(photos))]
        likeness, parts = Likeness(self.centre), []
        for rows in blocks(len(photos), max(len(self.mixed), photos.shape[1])):
            own = first[rows]
            shares = own.dense(len(self.mixed))
            near = likeness.kernel(likeness.looks(photos[rows]), self.anchors.astype(np.float32))
            shares[:, self.touched] += openness(own.confidence[:, :1]) * (near @ self.pulls)
            parts.append(own.outweighed_by(shares))
        return Verdicts.joined(parts)

    def arrays(self) -> dict[str, Any]:
        return {f"lesson.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(*(arrays[f"lesson.{field.name}"] for field in fields(cls)))


def teach(photos: Floats, first: Verdicts, becomes: Ints, answers: csr_array) -> Lesson:
    """The lesson of `answers` (photos, classes)."""
    first, count = first.renumbered(becomes), answers.shape[1]
    likeness = Likeness.of(photos, count)
    answered = np.flatnonzero(answers.sum(axis=1))
    agreement = answers[answered, first.classes[answered, 0]] if len(answered) else np.zeros(0)
    surprise = np.abs(agreement - first.confidence[answered, 0]) + (agreement == 0)
    rows = answered[np.argsort(-surprise, kind="stable")[:_MOST_ANCHORS]]

    anchors, scale = likeness.looks(photos[rows]), openness(first.confidence[rows, :1])
    gaps = answers[rows].toarray() - first[rows].dense(count)
    touched = np.flatnonzero(gaps.any(axis=0))
    covariance = scale * likeness.kernel(anchors, anchors) * scale.T + NOISE * np.eye(len(rows))
    pulls = (scale * np.linalg.solve(covariance, gaps[:, touched])).astype(np.float32)
    mixed = np.isin(np.arange(count), first.classes[answered[agreement == 0], 0])
    nothing = np.zeros((count, photos.shape[1]), dtype=np.float16)
    lesson = Lesson(
        becomes, likeness.centre, anchors.astype(np.float16), touched, pulls, mixed, nothing
    )
    if not mixed.any():
        return lesson
    loose = np.flatnonzero(mixed[first.classes[:, 0]] & (answers.sum(axis=1) == 0))
    sums = _sort_again(photos, likeness, lesson._spread(photos, first), answers, loose)
    return replace(lesson, prototypes=unit(sums).astype(np.float16))


def _sort_again(
    photos: Floats, likeness: Likeness, verdicts: Verdicts, answers: csr_array, loose: Ints
) -> Floats:
    """EM over the `loose` photos, which gives each class's sum."""
    count, own = answers.shape[1], verdicts[loose]
    sharp = np.square(verdicts.confidence)
    weights = verdicts.confidence[:, :1] * sharp / np.maximum(sharp.sum(axis=1)[:, None], 1e-9)
    shares = weights[loose]
    weights[loose] = weights[answers.sum(axis=1) > 0] = 0
    fixed = replace(verdicts, confidence=weights).sparse(count) + _ANSWER_WEIGHT * answers
    is_needed = np.isin(np.arange(count), [*own.classes.ravel(), *answers.indices])
    fixed = csr_array(fixed * is_needed, dtype=np.float32)
    settled = sum(
        fixed[rows].T @ likeness.looks(photos[rows])
        for rows in blocks(len(photos), photos.shape[1])
    )
    looks = likeness.looks(photos[loose])
    for _ in range(_ROUNDS):
        sums: Floats = settled + replace(own, confidence=shares).sparse(count).T @ looks
        products = np.column_stack([np.einsum("ij,ij->i", looks, sums[c]) for c in own.classes.T])
        # Each photo is left out of the prototypes that it is compared with.
        squares = np.square(sums).sum(axis=1)[own.classes] - 2 * shares * products + shares**2
        cosines = (products - shares) / np.sqrt(np.maximum(squares, 0) + 1e-3)
        shares = _sorted_by_looks(own, cosines)
    return sums


def _sorted_by_looks(verdicts: Verdicts, cosines: Floats) -> Floats:
    logits = np.log(verdicts.confidence + 0.05) + _LOOKS_WEIGHT * cosines
    shares: Floats = softmax(np.where(verdicts.confidence > _LEAST_SHARE, logits, -99), axis=1)
    return shares.astype(np.float32)


def _blended(verdicts: Verdicts, shares: Floats) -> Verdicts:
    total = verdicts.confidence.sum(axis=1, keepdims=True)
    confidence = (verdicts.confidence + shares * total * (verdicts.classes >= 0)) / 2
    order = np.argsort(-confidence, axis=1, kind="stable")
    classes = np.take_along_axis(verdicts.classes, order, axis=1)
    return Verdicts(classes, np.take_along_axis(confidence, order, axis=1), verdicts.unknown)


@dataclass(frozen=True)
class TaughtClassifier:
    kind: ClassVar = "taught"
    first: Model
    lesson: Lesson

    def label(self, photos: Floats) -> Verdicts:
        return self.lesson.label(photos, self.first.label(photos))

    def scores(self, photos: Floats) -> Floats:
        return self.lesson.scores(photos, self.first.label(photos), self.first.scores(photos))

    def arrays(self) -> dict[str, Any]:
        return {**self.first.arrays(), **self.lesson.arrays()}
