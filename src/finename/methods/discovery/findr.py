"""The refining, coupling and classifying steps of FiNDR (Demidov et al., arXiv 2512.18897).

All vectors have length 1. `photos` is (photos, width) and `texts` is (names, width).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
from scipy.special import softmax

from finename.arrays import Floats, Ints, Mask, unit
from finename.methods.verdicts import Model, Verdicts

Rule = Literal["votes", "mean"]


def refine(photos: Floats, texts: Floats, rule: Rule, keep: int | None = None) -> Ints:
    """The positions of the names that survive, in order.

    Under `votes`, a name survives if it is the nearest for any photo. Under `mean`, the names with
    the best mean cosine do: as many as under `votes`. `keep` caps the first, and sets the second.
    """
    cosines = photos @ texts.T
    votes = np.bincount(cosines.argmax(axis=1), minlength=len(texts))
    voted = int(np.count_nonzero(votes))
    if rule == "votes":
        return np.sort(np.argsort(-votes, kind="stable")[: min(voted, keep or voted)])
    return np.sort(np.argsort(-cosines.mean(axis=0), kind="stable")[: keep or voted])


def couple(photos: Floats, cropped: Floats, texts: Floats, text_weight: float) -> Floats:
    """Mix each name's text vector with the mean of the photos that are nearest to it.

    `cropped` (photos, width) holds each photo's mean over its random crops. A name that is nearest
    to no photo keeps its text vector.
    """
    nearest = (photos @ texts.T).argmax(axis=1)
    sums = np.zeros_like(texts)
    np.add.at(sums, nearest, cropped)
    counts = np.bincount(nearest, minlength=len(texts))[:, np.newaxis]
    coupled = text_weight * texts + (1 - text_weight) * sums / np.maximum(counts, 1)
    return unit(np.where(counts > 0, coupled, texts))


@dataclass(frozen=True)
class CoupledClassifier(Model):
    """Each photo takes the name whose coupled vector is nearest."""

    kind: ClassVar = "findr"
    # (classes, width), times the encoder's logit scale.
    weights: Floats

    def label(self, photos: Floats, is_crop: Mask | bool = False) -> Verdicts:
        logits = self.scores(photos)
        confidence = softmax(logits, axis=1).max(axis=1)
        return Verdicts.ranked(
            logits, logits.argmax(axis=1), confidence, np.zeros(len(photos), bool)
        )

    def scores(self, photos: Floats) -> Floats:
        return photos @ self.weights.T

    def arrays(self) -> dict[str, Floats]:
        return {"weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        return cls(arrays["weights"])
