"""The lead of one class over another, as a function of a photo's vector."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from finename.arrays import Floats, unit
from finename.errors import FinenameError
from finename.evidence.case import Case
from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing
from finename.methods.leaving_out import without_photo
from finename.models import defaults
from finename.run.classifier import Classifier

# Small beside a unit vector, and large beside the rounding of a logit in float32.
_STEP = 1e-3
# Stands for a class that the classifier rules out.
_LEAST_SCORE = -100.0
# Makes a difference of cosines about as large as a difference of logits.
_LIKENESS_SCALE = defaults.LOGIT_SCALE / 2
# Stored confidences are rounded to this.
_ROUNDING = 1e-4


@dataclass(frozen=True)
class Contrast:
    leads: Callable[[Floats], Floats]
    """From (photos, width) to each photo's logit for the first class, less that for the second."""
    measured_by: Literal["classifier", "likeness"]

    def lead(self, vector: Floats) -> float:
        return float(self.leads(vector[np.newaxis])[0])

    def slope(self, vector: Floats) -> Floats:
        """The gradient at `vector`. Found by differences, it needs nothing of the classifier."""
        steps = _STEP * np.eye(len(vector) + 1, len(vector), dtype=vector.dtype)
        leads = self.leads(vector + steps)
        slope: Floats = (leads[:-1] - leads[-1]) / _STEP
        return slope


def contrast_of(opened: OpenRun, standing: Standing, case: Case, other: int) -> Contrast:
    """The label against the class `other`, with no credit for the photo's likeness to itself."""
    classifier, pair = _classifier_without(opened, standing, case), (case.label.class_id, other)

    def scores(vectors: Floats) -> Floats:
        """(2, photos). A class has several columns where people have merged others into it."""
        found, ids = classifier.scores(vectors), np.array([c.id for c in classifier.classes])
        return np.stack([found[:, ids == each].max(axis=1, initial=_LEAST_SCORE) for each in pair])

    if (scores(case.vector[np.newaxis]) > _LEAST_SCORE).all():
        return Contrast(lambda vectors: np.subtract(*scores(vectors)), "classifier")

    # One of the two is newer than the classifier, or of another domain than the photo.
    is_another = np.arange(len(opened.photos)) != case.row
    own, others = (opened.photos.vectors[is_another & (standing.class_ids == c)] for c in pair)
    if not len(others):
        raise FinenameError(f'"{standing.classes[other].name}" has no photos to compare with.')
    direction = unit(own.mean(axis=0) if len(own) else case.vector) - unit(others.mean(axis=0))
    return Contrast(lambda vectors: _LIKENESS_SCALE * unit(vectors) @ direction, "likeness")


def _classifier_without(opened: OpenRun, standing: Standing, case: Case) -> Classifier:
    if case.row is None:
        return opened.classifier()
    first, vector = opened.first_classifier, opened.photos.vectors[case.row]
    # What was learnt from a photo's own answer would only repeat that answer.
    taught = None if case.row in standing.reviewed else opened.taught
    classifier = first.corrected(standing.classes, taught)
    if case.subject.box and case.grounds.decisive_frames:  # The fit saw only its track's mean.
        return classifier

    stored = opened.weighing.verdicts
    class_id, confidence = int(stored.classes[case.row, 0]), float(stored.confidence[case.row, 0])
    if influence := opened.weighing.influences.get(opened.photos.digests[case.row]):
        class_id, confidence = influence.by_looks.class_id, influence.by_looks.confidence
    # A large run is fitted on a sample. Its other photos were labelled just as new ones are.
    as_new = first.model.label(vector[np.newaxis]).confidence[0, 0]
    ids = [each.id for each in first.classes]
    if abs(as_new - confidence) < _ROUNDING or class_id not in ids:
        return classifier
    return replace(classifier, model=without_photo(classifier.model, vector, ids.index(class_id)))
