"""The class that a label is explained against, and its lead as a function of a photo's vector."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from finename.arrays import Floats, unit
from finename.errors import FinenameError
from finename.explain.case import Case
from finename.explain.examples import Examples
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.models import defaults
from finename.naming.candidate import PLAIN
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


def contrast_of(opened: OpenRun, current: CurrentLabels, case: Case, other: int) -> Contrast:
    """The label against the class `other`, with no credit for the photo's likeness to itself."""
    classifier, pair = _classifier_without(opened, current, case), (case.label.class_id, other)

    def scores(vectors: Floats) -> Floats:
        """(2, photos). A class has several columns where people have merged others into it."""
        found, ids = classifier.scores(vectors), np.array([c.id for c in classifier.classes])
        return np.stack([found[:, ids == each].max(axis=1, initial=_LEAST_SCORE) for each in pair])

    if (scores(case.vector[np.newaxis]) > _LEAST_SCORE).all():
        return Contrast(lambda vectors: np.subtract(*scores(vectors)), "classifier")

    # One of the two is newer than the classifier, or of another domain than the photo.
    is_another = np.arange(len(opened.photos)) != case.row
    own, others = (opened.photos.vectors[is_another & (current.class_ids == c)] for c in pair)
    if not len(others):
        raise FinenameError(f'"{current.classes[other].name}" has no photos to compare with.')
    direction = unit(own.mean(axis=0) if len(own) else case.vector) - unit(others.mean(axis=0))
    return Contrast(lambda vectors: _LIKENESS_SCALE * unit(vectors) @ direction, "likeness")


def rival_of(opened: OpenRun, current: CurrentLabels, case: Case, asked: int | None = None) -> int:
    """The class that was `asked` for, or the one that was overruled, or else the runner-up."""
    own = current.classes[case.label.class_id]
    if asked is not None:
        if current.classes.resolve(asked) == own.id:
            raise FinenameError(f'"{own.name}" is this photo\'s label: choose another class.')
        return current.classes.resolve(asked)
    for class_id in _likeliest_first(opened, current, case):
        if class_id != own.id:
            return class_id
    raise FinenameError(f'All the run\'s photos are "{own.name}", so there is none to compare.')


def _classifier_without(opened: OpenRun, current: CurrentLabels, case: Case) -> Classifier:
    if case.row is None:
        return opened.classifier()
    first, vector = opened.first_classifier, opened.photos.vectors[case.row]
    # What was learnt from a photo's own answer would only repeat that answer.
    taught = None if case.row in current.reviewed else opened.taught
    classifier = first.corrected(current.classes, taught)
    if (
        case.subject.box and case.context_notes.decisive_frames
    ):  # The fit saw only its track's mean.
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
    return replace(classifier, model=classifier.model.without_photo(vector, ids.index(class_id)))


def _likeliest_first(opened: OpenRun, current: CurrentLabels, case: Case) -> Iterator[int]:
    yield from case.overruled
    yield from (each for each, _ in case.label.runners_up if each in current.counts)
    # A label that is very sure has no runners-up stored.
    classifier = opened.classifier()
    scores = classifier.scores(case.vector[np.newaxis])[0]
    for place in np.argsort(-scores)[: np.isfinite(scores).sum()]:
        each = classifier.classes[place]
        if each.id in current.counts and each.source != PLAIN:
            yield each.id
    yield from Examples(opened, current, case).classes_by_likeness()
