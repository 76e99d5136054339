"""Applies a lesson as runs and classifiers of format 2 hold it, so that they label as they did.

The gap between each answer and the classifier spreads to the photos that look like it. Then each
class that lost a photo is sorted again by prototypes. A run's next answer replaces such a lesson.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from finename.arrays import Floats, Ints, Mask, blocks
from finename.methods.learning.likeness import Likeness
from finename.methods.verdicts import Verdicts

_LOOKS_WEIGHT = 9
_LEAST_SHARE = 0.02


@dataclass(frozen=True)
class Format2Lesson:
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

    def _spread(self, photos: Floats, first: Verdicts) -> Verdicts:
        if not len(self.anchors):
            return first[np.arange(len(photos))]
        likeness, parts = Likeness(self.centre), []
        for rows in blocks(len(photos), max(len(self.mixed), photos.shape[1])):
            own = first[rows]
            shares = own.dense(len(self.mixed))
            near = likeness.kernel(likeness.looks(photos[rows]), self.anchors.astype(np.float32))
            shares[:, self.touched] += np.sqrt(1.5 - own.confidence[:, :1]) * (near @ self.pulls)
            parts.append(own.outweighed_by(shares))
        return Verdicts.joined(parts)

    def arrays(self) -> dict[str, Any]:
        return {f"lesson.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        return cls(*(arrays[f"lesson.{field.name}"] for field in fields(cls)))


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
