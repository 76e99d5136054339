"""Finds and checks the traits of a pair of a run's classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from finename.evidence.traits import general
from finename.evidence.traits.checking import LEAST_PHOTOS, CheckedTraits
from finename.evidence.traits.scoring import Wording
from finename.evidence.traits.trait import Side, TraitSource
from finename.labelling.run_photos import RunPhotos
from finename.labelling.standing import Standing
from finename.progress import Progress

# Far more than the test needs.
_MOST_PHOTOS = 200


@dataclass(frozen=True)
class PairTraits:
    subject: str
    credit: str
    checked: CheckedTraits

    @property
    def is_built_in(self) -> bool:
        return self.credit.startswith(general.CREDIT)


class TraitFinder:
    """Where `source` has nothing for a pair, or there is none, the built-in list stands in."""

    def __init__(self, photos: RunPhotos, source: TraitSource | None, progress: Progress) -> None:
        self._photos, self._source, self._progress = photos, source, progress

    @cached_property
    def wording(self) -> Wording:
        checkpoint = self._photos.embedder.encoders[0].checkpoint
        return Wording(self._photos.engine.text_encoder(checkpoint), self._progress)

    def of_pair(
        self, standing: Standing, first: int, second: int, leave_out: int | None = None
    ) -> PairTraits | None:
        """None where a class has too few photos, without the row to `leave_out`, for any test."""
        sides = [self._side(standing, class_id) for class_id in (first, second)]
        own, other = (self._photos.vectors[side.rows[side.rows != leave_out]] for side in sides)
        if min(len(own), len(other)) < LEAST_PHOTOS:
            return None
        subject = self.wording.subject_of(np.vstack([own, other]))
        if self._source and (traits := self._source.traits(*sides)):
            credit = self._source.credit
        else:
            traits, credit = general.traits_by_subject()[subject], general.CREDIT
            if self._source:
                credit += f", since {self._source.credit} gave none for these classes"
        scorer = self.wording.scorer(subject, traits)
        return PairTraits(subject, credit, CheckedTraits.of(traits, scorer, own, other, first))

    def _side(self, standing: Standing, class_id: int) -> Side:
        """Rows follow content, so the first are a fair sample. The surest is put in front."""
        rows = np.flatnonzero((standing.class_ids == class_id) & ~standing.verdicts.unknown)
        whole = rows[[not self._photos.records[row].truncated for row in rows]][:_MOST_PHOTOS]
        order = np.argsort(-standing.verdicts.confidence[whole, 0], kind="stable")
        return Side(standing.classes[class_id], whole[order])
