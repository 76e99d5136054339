"""Keeps photos of no kind at all (empty frames, people, scenery, screenshots) from the experts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit

from finename.arrays import Floats, Ints, Mask, blocks
from finename.methods.discovery.classifier import ExpertsClassifier
from finename.methods.discovery.inputs import Names
from finename.methods.verdicts import RUNNERS_UP, Model, Verdicts

_MOST_RIVALS = 500
# New photos may be of any kind, so each branch keeps this many of its popular names as rivals too.
_RIVALS_A_BRANCH = 96
_LISTED_PRIOR = 1.0
_LOOKS_STRETCH = 4


@dataclass(frozen=True)
class PlainGate:
    """A photo is plain when a plain sentence fits it better than the name of any kind does."""

    # (sentences, width), and the plain class that each sentence describes.
    texts: Floats
    classes: Ints
    # (kinds, width) and (kinds,).
    rival_texts: Floats
    rival_priors: Floats
    # (plain classes,): the most confidence that sentences can give. Empty up to format 2.
    ceilings: Floats = field(default_factory=lambda: np.ones(0))
    # (plain classes,): those that a crop can have. It holds a subject, however much leaves hide it.
    of_crops: Mask = field(default_factory=lambda: np.ones(0, dtype=bool))

    @classmethod
    def fit(cls, photos: Floats, texts: Floats, classes: Ints, kinds: Names) -> Self:
        """Keeps enough of `kinds` to judge `photos` as all of them would."""
        priors = rival_priors(kinds)
        best, is_close = [], []
        for block in blocks(len(photos), len(kinds)):
            worded = photos[block, : texts.shape[1]]
            logits = worded @ kinds.texts.T + priors
            best.append(logits.argmax(axis=1))
            is_close.append((worded @ texts.T).max(axis=1) > logits.max(axis=1) - 5)
        votes = np.bincount(np.concatenate(best), minlength=len(kinds))
        usual = np.argsort(-votes, kind="stable")[: min(_MOST_RIVALS, np.count_nonzero(votes))]
        kept = np.union1d(usual, np.concatenate(best)[np.concatenate(is_close)])
        kept = np.union1d(kept, _spread(kinds))
        return cls(texts, classes, kinds.texts[kept].astype(np.float16), priors[kept])

    def yielding_to(self, texts: Floats) -> Self:
        """The same, with rivals that win unless a plain sentence fits clearly better."""
        priors = np.full(len(texts), _LISTED_PRIOR, dtype=np.float32)
        return replace(
            self,
            rival_texts=np.vstack([self.rival_texts, texts]),
            rival_priors=np.concatenate([self.rival_priors, priors]),
        )

    @property
    def class_count(self) -> int:
        return int(self.classes.max()) + 1

    def leads(self, photos: Floats) -> Floats:
        """(photos, plain classes): the logits by which each fits better than any kind does."""
        worded = photos[:, : self.texts.shape[1]]
        logits = worded @ self.texts.T
        scores = np.column_stack(
            [logits[:, self.classes == each].max(axis=1) for each in range(self.class_count)]
        )
        rivals = worded @ self.rival_texts.T + self.rival_priors
        leads: Floats = scores - rivals.max(axis=1, keepdims=True)
        return leads

    def clarity(self, frames: Floats, is_subject: Mask) -> Floats:
        """As `Model.clarity`."""
        leads = self.leads(frames)
        of_subjects, of_nothing = leads[:, is_subject], leads[:, ~is_subject]
        clarity: Floats = of_subjects.max(axis=1, initial=0) - of_nothing.max(axis=1)
        return clarity

    def judge(self, photos: Floats, is_crop: Mask | bool = False) -> tuple[Mask, Verdicts]:
        """Which photos are plain, and the verdicts of those."""
        scores = self.leads(photos)
        lead = scores.max(axis=1)
        is_plain = lead > 0
        if len(self.of_crops):
            is_plain &= np.logical_not(is_crop) | self.of_crops[scores.argmax(axis=1)]
        scores, second = scores[is_plain], np.sort(scores[is_plain], axis=1)[:, -2]
        confidence = expit(np.minimum(lead[is_plain], scores.max(axis=1) - second))
        if len(self.ceilings):
            confidence = np.minimum(confidence, self.ceilings[scores.argmax(axis=1)])
        known = np.zeros(len(scores), dtype=bool)
        return is_plain, Verdicts.ranked(scores, scores.argmax(axis=1), confidence, known)


def rival_priors(kinds: Names) -> Floats:
    # A rare kind is hard to name, but a photo of one is still not scenery. All lose 1, since
    # the best of very many names scores higher by chance than the best of a few sentences.
    return np.clip(kinds.priors, -2, 0) - 1


def _spread(kinds: Names) -> Ints:
    """Popular names from every branch, each as unlike those before it as can be."""
    chosen = []
    for branch in np.unique(kinds.branches):
        members = np.flatnonzero(kinds.branches == branch)
        members = members[np.argsort(-kinds.priors[members], kind="stable")[:_MOST_RIVALS]]
        texts, likeness = kinds.texts[members], np.full(len(members), -np.inf)
        for _ in range(min(_RIVALS_A_BRANCH, len(members))):
            chosen.append(members[farthest := likeness.argmin()])
            likeness = np.maximum(likeness, texts @ texts[farthest])
    return np.array(chosen)


@dataclass(frozen=True)
class GatedClassifier(Model):
    """The plain classes come first, and then those of `kinds`, which is None if there are none."""

    kind: ClassVar = "experts"
    gate: PlainGate
    # (plain classes,): whether the run had any photo of it. If not, such a photo is unknown.
    seen: Mask
    kinds: ExpertsClassifier | None

    def label(self, photos: Floats, is_crop: Mask | bool = False) -> Verdicts:
        is_plain, plain = self.gate.judge(photos, is_crop)
        unseen = ~self.seen[plain.classes[:, 0]]
        confidence = np.where(unseen[:, np.newaxis], 0, plain.confidence)
        plain = replace(plain, confidence=confidence, unknown=unseen)
        if self.kinds is None or is_plain.all():
            return self.combined(is_plain, plain, None)
        return self.combined(is_plain, plain, self.kinds.label(photos[~is_plain]))

    def scores(self, photos: Floats) -> Floats:
        leads = self.gate.leads(photos)
        if self.kinds is None:
            return leads
        kinds = self.kinds.scores(photos)
        # Looks widen the gaps between kinds, and a plain class is a rival only if the run has it.
        leads = np.where(self.seen | (leads > 0), _LOOKS_STRETCH * leads, -np.inf)
        return np.hstack([leads, kinds - kinds.max(axis=1, keepdims=True)])

    def clarity(self, frames: Floats, is_subject: Mask) -> Floats:
        return self.gate.clarity(frames, is_subject[: self.gate.class_count])

    def name_vectors(self) -> dict[int, Floats]:
        if self.kinds is None:
            return {}
        return dict(enumerate(self.kinds.texts[: len(self.kinds.means)], self.gate.class_count))

    def without_photo(self, photo: Floats, place: int) -> Self:
        if self.kinds is None or place < self.gate.class_count:
            return self
        return replace(self, kinds=self.kinds.without_photo(photo, place - self.gate.class_count))

    def combined(self, is_plain: Mask, plain: Verdicts, kinds: Verdicts | None) -> Verdicts:
        shape = (len(is_plain), 1 + RUNNERS_UP)
        verdicts = Verdicts(np.full(shape, -1, np.int32), np.zeros(shape, np.float32), ~is_plain)
        verdicts.classes[:, 0] = self.seen.argmax()
        verdicts[np.flatnonzero(is_plain)] = plain
        if kinds is not None:
            classes = np.where(kinds.classes < 0, -1, kinds.classes + self.gate.class_count)
            verdicts[np.flatnonzero(~is_plain)] = replace(kinds, classes=classes)
        return verdicts

    def arrays(self) -> dict[str, Any]:
        gate = {f"plain.{name}": array for name, array in vars(self.gate).items()}
        return gate | {"seen": self.seen} | (self.kinds.arrays() if self.kinds else {})

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        gate = {
            key.removeprefix("plain."): arrays[key] for key in arrays if key.startswith("plain.")
        }
        kinds = ExpertsClassifier.from_arrays(arrays) if "texts" in arrays else None
        return cls(PlainGate(**gate), arrays["seen"], kinds)
