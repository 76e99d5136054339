"""Finds and checks the traits of a pair of a run's classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.embedding.run_photos import RunPhotos
from finename.explain.traits import scoring
from finename.explain.traits.scoring import Scorer, Wording
from finename.explain.traits.trait import Side, Trait, TraitSource
from finename.labelling.labels.current import CurrentLabels
from finename.methods.diagnostics.separation import Separation
from finename.progress import Progress

# Far more than the test needs.
_MOST_PHOTOS = 200

# With fewer photos in a class, not even a perfect split is beyond chance.
LEAST_PHOTOS = 4
LEAST_AUC = 0.8
MOST_P = 0.05
# Of the gap between the classes, on either side of its middle: too near to call.
_UNCLEAR = 0.15


@dataclass(frozen=True)
class CheckedTraits:
    traits: Sequence[Trait]
    scorer: Scorer
    separation: Separation
    separates: Mask
    """Only these are guessed at. That words separate two classes does not make them true."""

    @classmethod
    def of(
        cls, traits: Sequence[Trait], scorer: Scorer, first: Floats, second: Floats, first_id: int
    ) -> Self:
        """`first` and `second` are the vectors of the two classes' photos."""
        own, other = scorer(first), scorer(second)
        claimed = [0 if t.class_id is None else 1 if t.class_id == first_id else -1 for t in traits]
        found = Separation.of(own, other, np.array(claimed))
        # Two classes differ along almost any direction, so a gap alone does not make words true.
        # Most photos of one class must also show the trait, and most of the other's must not.
        in_first, in_second = np.median(own, axis=0) > 0, np.median(other, axis=0) > 0
        is_seen = in_first.astype(int) - in_second == found.signs
        beyond_chance = (found.p_values <= MOST_P) & (found.auc >= LEAST_AUC)
        return cls(traits, scorer, found, beyond_chance & is_seen)

    def best(self, sign: int) -> list[int]:
        """The places of the first class's (1) or the second's (-1) traits that separate them."""
        found = self.separation
        places = np.flatnonzero(self.separates & (found.signs == sign)).tolist()
        return sorted(places, key=lambda place: (-found.auc[place], found.p_values[place]))

    def shown(self, vectors: Floats) -> Ints:
        """(photos, traits): 1 where a trait seems to be shown, -1 where not, or 0 for doubt."""
        scores, found = self.scorer(vectors), self.separation
        above, unclear = scores - found.midpoints, _UNCLEAR * np.abs(found.gaps)
        has, lacks = (above > unclear) & (scores > 0), (above < -unclear) & (scores < 0)
        return np.select([has, lacks], [1, -1])


@dataclass(frozen=True)
class PairTraits:
    subject: str
    credit: str
    checked: CheckedTraits | None
    """None where the source has no traits for the pair."""


class TraitFinder:
    """With no `source`, the traits are those of the built-in list."""

    def __init__(self, photos: RunPhotos, source: TraitSource | None, progress: Progress) -> None:
        self._photos, self._source, self._progress = photos, source, progress

    @cached_property
    def wording(self) -> Wording:
        checkpoint = self._photos.embedder.encoders[0].checkpoint
        return Wording(self._photos.engine.text_encoder(checkpoint), self._progress)

    def of_pair(
        self, current: CurrentLabels, first: int, second: int, leave_out: int | None = None
    ) -> PairTraits | None:
        """None where a class has too few photos, without the row to `leave_out`, for any test."""
        sides = [self._side(current, class_id) for class_id in (first, second)]
        own, other = (self._photos.vectors[side.rows[side.rows != leave_out]] for side in sides)
        if min(len(own), len(other)) < LEAST_PHOTOS:
            return None
        subject = self.wording.subject_of(np.vstack([own, other]))
        if self._source:
            traits, credit = self._source.traits(*sides), self._source.credit
        else:
            traits, credit = scoring.traits_by_subject()[subject], scoring.CREDIT
        if not traits:
            return PairTraits(subject, credit, None)
        scorer = self.wording.scorer(subject, traits)
        return PairTraits(subject, credit, CheckedTraits.of(traits, scorer, own, other, first))

    def _side(self, current: CurrentLabels, class_id: int) -> Side:
        """Rows follow content, so the first are a fair sample. The surest is put in front."""
        rows = np.flatnonzero((current.class_ids == class_id) & ~current.verdicts.unknown)
        whole = rows[[not self._photos.records[row].truncated for row in rows]][:_MOST_PHOTOS]
        order = np.argsort(-current.verdicts.confidence[whole, 0], kind="stable")
        return Side(current.classes[class_id], whole[order])
