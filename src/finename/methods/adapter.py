"""A light classifier over frozen encoders: prototypes in a whitened space, and class texts."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from finename.arrays import Floats, Ints, unit
from finename.methods.space import balanced
from finename.methods.verdicts import Verdicts

# Added to each direction's spread before whitening, in units of the mean spread.
_SHRINKAGE = 4.0
_UNKNOWN_BELOW = 0.3


@dataclass(frozen=True)
class Whitening:
    """Gives each encoder equal weight, and shrinks what varies within a class."""

    centre: Floats
    # The columns at which the second and later encoders start.
    edges: Ints
    # (width, width)
    projection: Floats

    @classmethod
    def fit(cls, photos: Floats, edges: Ints, shares: csr_array) -> Self:
        """`shares` is (photos, classes)."""
        centre = photos.mean(axis=0) * np.float32(1 - 1 / shares.shape[1])
        even, weights = balanced(photos - centre, edges), shares.sum(axis=1)[:, np.newaxis]
        sums, counts = shares.T @ even, np.maximum(shares.sum(axis=0), 1e-6)[:, np.newaxis]
        spread = ((weights * even).T @ even - sums.T @ (sums / counts)) / weights.sum()
        # The constant keeps classes of one photo, which have no spread, from amplifying rounding.
        identity = np.eye(len(spread), dtype=np.float32)
        spread += (_SHRINKAGE * max(np.trace(spread), 0) + 0.01) / len(spread) * identity
        root = cholesky(spread.astype(np.float32), check_finite=False)
        return cls(centre, edges, solve_triangular(root, identity, check_finite=False))

    def __call__(self, photos: Floats) -> Floats:
        return unit(balanced(photos - self.centre, self.edges) @ self.projection)


@dataclass(frozen=True)
class Adapter:
    kind: ClassVar = "learned"
    whitening: Whitening
    # (classes, width) and (classes, width of the text space), each in logits.
    prototypes: Floats
    texts: Floats
    # (2,): the best score that leaves a photo as likely as not of no class, and its margin.
    threshold: Floats
    # (1,): what the scores are worth as logits.
    sharpness: Floats

    def scores(self, photos: Floats) -> Floats:
        worded = photos[:, : self.texts.shape[1]] @ self.texts.T
        scores: Floats = self.whitening(photos) @ self.prototypes.T + worded
        return scores

    def label(self, photos: Floats) -> Verdicts:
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
        return vars(self.whitening) | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        arrays = {"sharpness": np.ones(1), **arrays}  # Format 2 has none.
        whitening = Whitening(*(arrays[field.name] for field in fields(Whitening)))
        return cls(whitening, *(arrays[field.name] for field in fields(cls)[1:]))
