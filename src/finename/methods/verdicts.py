"""What any classifier says of some photos."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from finename.arrays import Floats, Ints, Mask

RUNNERS_UP = 3


@dataclass(frozen=True)
class Verdicts:
    # (photos, 1 + RUNNERS_UP): the class, then the next best. Unused places hold -1.
    classes: Ints
    # The same shape: the probability that the photo belongs to each.
    confidence: Floats
    # (photos,): true where the photo is probably of no class that the classifier has.
    unknown: Mask

    @classmethod
    def ranked(cls, scores: Floats, chosen: Ints, confidence: Floats, unknown: Mask) -> Self:
        """The runners-up share what `confidence` leaves, by the softmax of `scores`."""
        others = np.pad(scores, ((0, 0), (0, RUNNERS_UP)), constant_values=-np.inf)
        others[np.arange(len(others)), chosen] = -np.inf
        best = np.argpartition(-others, RUNNERS_UP - 1, axis=1)[:, :RUNNERS_UP]
        best = np.take_along_axis(best, (-np.take_along_axis(others, best, 1)).argsort(1), 1)
        top = np.take_along_axis(others, best, 1)
        exists = np.isfinite(top)
        # A runner-up that is far behind takes none of the doubt: it may be of no class here at all.
        reference = scores[np.arange(len(scores)), chosen][:, np.newaxis]
        weights = np.exp(np.minimum(top - reference, 30) / 4)
        shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 0.1)
        rest = np.minimum(shares * (1 - confidence)[:, np.newaxis], confidence[:, np.newaxis])
        return cls(
            np.column_stack([chosen, np.where(exists, best, -1)]).astype(np.int32),
            np.column_stack([confidence, rest]).astype(np.float32),
            unknown,
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __getitem__(self, which: Ints) -> "Verdicts":
        return Verdicts(self.classes[which], self.confidence[which], self.unknown[which])

    def __setitem__(self, which: Ints, other: "Verdicts") -> None:
        for field in fields(self):
            getattr(self, field.name)[which] = getattr(other, field.name)
