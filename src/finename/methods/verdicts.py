"""What any classifier says of some photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np

from finename.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

RUNNERS_UP = 3
_LEAST_SCORE = -1e4
# Keeps a photo in its class where nothing speaks for another.
_TIE = 1e-6


@dataclass(frozen=True)
class Verdicts:
    # (photos, 1 + RUNNERS_UP): the class, then the next best. Unused places hold -1.
    classes: Ints
    # The same shape: the probability that the photo belongs to each.
    confidence: Floats
    # (photos,): true where the photo is probably of no class that the classifier has.
    unknown: Mask

    @classmethod
    def ranked(
        cls,
        scores: Floats,
        chosen: Ints,
        confidence: Floats,
        unknown: Mask,
        runners_up: int = RUNNERS_UP,
    ) -> Self:
        """The runners-up share what `confidence` leaves, by the softmax of `scores`."""
        others = np.pad(scores, ((0, 0), (0, runners_up)), constant_values=-np.inf)
        others[np.arange(len(others)), chosen] = -np.inf
        best = np.argpartition(-others, runners_up - 1, axis=1)[:, :runners_up]
        best = np.take_along_axis(best, (-np.take_along_axis(others, best, 1)).argsort(1), 1)
        top = np.take_along_axis(others, best, 1)
        exists = np.isfinite(top)
        # A runner-up that is far behind takes none of the doubt: it may be of no class here at all.
        reference = scores[np.arange(len(scores)), chosen][:, np.newaxis]
        reference = np.maximum(reference, _LEAST_SCORE)
        weights = np.exp(np.minimum(top - reference, 30) / 4)
        shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 0.1)
        rest = np.minimum(shares * (1 - confidence)[:, np.newaxis], confidence[:, np.newaxis])
        return cls(
            np.column_stack([chosen, np.where(exists, best, -1)]).astype(np.int32),
            np.column_stack([confidence, rest]).astype(np.float32),
            unknown,
        )

    @classmethod
    def sure_of(cls, class_: int, confidence: float) -> Self:
        """One row, with no runners-up."""
        classes = np.array([[class_, *[-1] * RUNNERS_UP]], dtype=np.int32)
        return cls(classes, (classes >= 0) * np.float32(confidence), np.zeros(1, dtype=bool))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def sureness(self) -> Floats:
        """The confidence in each best class, or 0 where the photo is of no known class."""
        return np.where(self.unknown, 0, self.confidence[:, 0])

    def sparse(self, class_count: int) -> "csr_array":
        """(photos, classes): the confidence in each."""
        from scipy.sparse import csr_array  # Too slow to import for an unchanged run.

        at = np.nonzero(self.classes >= 0)
        shape = (len(self.classes), class_count)
        return csr_array((self.confidence[at], (at[0], self.classes[at])), shape=shape)

    def dense(self, class_count: int) -> Floats:
        shares: Floats = self.sparse(class_count).toarray()
        return shares

    def outweighed_by(self, shares: Floats) -> "Verdicts":
        """The best of `shares` (photos, classes). A photo that now has a likely class is known."""
        width = self.classes.shape[1]
        shares = np.pad(np.maximum(shares, 0), ((0, 0), (0, width)))
        shares[np.arange(len(shares)), self.classes[:, 0]] += _TIE
        best = np.argpartition(-shares, width - 1, axis=1)[:, :width]
        best = np.take_along_axis(best, (-np.take_along_axis(shares, best, 1)).argsort(1), 1)
        top = np.take_along_axis(shares, best, 1)
        top /= np.maximum(top.sum(axis=1, keepdims=True), 1)
        classes = np.where(top > 0, best, -1).astype(np.int32)
        return Verdicts(classes, top.astype(np.float32), self.unknown & (top[:, 0] < 0.5))

    def renumbered(self, numbers: Ints) -> "Verdicts":
        """With class c as `numbers[c]`."""
        return self.with_classes(np.append(numbers, -1)[self.classes])

    def with_classes(self, classes: Ints) -> "Verdicts":
        """Where two places of a row now hold one class, it gets the confidence of both."""
        classes, confidence = classes.astype(np.int32), self.confidence.copy()
        in_order = np.sort(classes, axis=1)
        repeats = (in_order[:, 1:] == in_order[:, :-1]) & (in_order[:, 1:] >= 0)
        rows = np.flatnonzero(repeats.any(axis=1))
        same = classes[rows, :, np.newaxis] == classes[rows, np.newaxis]
        is_later = np.tril(same, -1).any(axis=2)
        totals = np.minimum((same * confidence[rows, np.newaxis]).sum(axis=2), 1) * ~is_later
        order = np.argsort(is_later - totals, axis=1, kind="stable")
        classes[rows] = np.take_along_axis(np.where(is_later, -1, classes[rows]), order, axis=1)
        confidence[rows] = np.take_along_axis(totals, order, axis=1)
        return Verdicts(classes, confidence, self.unknown.copy())

    def __getitem__(self, which: Ints | slice) -> "Verdicts":
        return Verdicts(self.classes[which], self.confidence[which], self.unknown[which])

    def __setitem__(self, which: Ints, other: "Verdicts") -> None:
        for field in fields(self):
            getattr(self, field.name)[which] = getattr(other, field.name)


class Model(Protocol):
    """A classifier of photos' vectors. Classes go by their place in its own order.

    Only the first three methods need be written. The others say that it has no more to offer.
    """

    kind: ClassVar[str]

    def label(self, photos: Floats, is_crop: Mask | bool = False) -> Verdicts:
        """A crop holds a subject, so it is never an empty frame or scenery."""

    def scores(self, photos: Floats) -> Floats:
        """(photos, classes): logits, which are -inf for a class that is out of the question."""

    def arrays(self) -> Mapping[str, Any]: ...

    def untaught(self) -> "Model":
        """As it was fitted, before any answer taught it."""
        return self

    def clarity(self, frames: Floats, is_subject: Mask) -> Floats | None:
        """The logits by which some subject fits each frame better than emptiness or blur does.

        `is_subject` marks the plain classes that are worth a label themselves, as a person is.
        """
        return None

    def name_vectors(self) -> Mapping[int, Floats]:
        """By place, of the classes that a later fit can take over."""
        return {}

    def without_photo(self, photo: Floats, place: int) -> "Model":
        """`photo` was fitted in the class at `place`, which would win on its likeness to itself."""
        return self
