"""The class that a label is explained against, and its lead as a function of a photo's vector."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from finename.arrays import Floats, Ints, unit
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
# Of each class, for the usual lead. Rows follow content, so the first are a fair sample.
_MOST_PEERS = 20
# With fewer photos or logits than these, a share of the usual lead would be mostly noise.
_LEAST_PEERS, _LEAST_USUAL = 3, 1.0

# From (photos, width) to each photo's logit for the label, less that for the other class.
_Leads = Callable[[Floats], Floats]
# The leads with no credit for likeness to the photo in a row, if it can be measured so.
_LeadsWithout = Callable[[int | None], _Leads | None]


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


@dataclass(frozen=True)
class Contrast:
    leads: _Leads
    measured_by: Literal["classifier", "likeness"]
    usual: float | None
    """As `Leads.usual`."""

    def lead(self, vector: Floats) -> float:
        return float(self.leads(vector[np.newaxis])[0])

    def slope(self, vector: Floats) -> Floats:
        """The gradient at `vector`. Found by differences, it needs nothing of the classifier."""
        steps = _STEP * np.eye(len(vector) + 1, len(vector), dtype=vector.dtype)
        leads = self.leads(vector + steps)
        slope: Floats = (leads[:-1] - leads[-1]) / _STEP
        return slope


def contrast_of(opened: OpenRun, current: CurrentLabels, case: Case, other: int) -> Contrast | None:
    """The label against the class `other`, or None where a photo could only meet itself."""
    examples, pair = Examples(opened, current, case), (case.label.class_id, other)
    peers = examples.standing_for(pair[0]), examples.standing_for(other)
    # What was learnt from an answer about this photo or its burst would only repeat that answer.
    is_answered = (examples.is_akin & current.is_reviewed).any()
    if is_answered and not len(peers[0]):
        return None
    taught = None if is_answered else opened.taught
    classifier = opened.first_classifier.corrected(current.classes, taught)

    def by_classifier(row: int | None) -> _Leads | None:
        vector = case.vector if row is None else opened.photos.vectors[row]
        own = classifier if row is None else _without(classifier, opened, current, row)
        if (_scores(own, pair, vector[np.newaxis]) <= _LEAST_SCORE).any():
            return None
        return lambda vectors: np.subtract(*_scores(own, pair, vectors))

    if leads := by_classifier(case.row):
        return Contrast(leads, "classifier", _usual(by_classifier, opened.photos.vectors, peers))
    # One of the two is newer than the classifier, or of another domain than the photo.
    by_likeness = partial(_by_likeness, opened.photos.vectors, peers)
    if leads := by_likeness(case.row):
        return Contrast(leads, "likeness", _usual(by_likeness, opened.photos.vectors, peers))
    return None


def _without(
    classifier: Classifier, opened: OpenRun, current: CurrentLabels, row: int
) -> Classifier:
    """With the subject in `row` taken out of the class that it was fitted in."""
    first, vector = opened.first_classifier, opened.photos.vectors[row]
    subject, stored = current.subjects[row], opened.weighing.verdicts
    class_id, confidence = int(stored.classes[row, 0]), float(stored.confidence[row, 0])
    if influence := opened.weighing.influences.get(subject.digest):
        if subject.box and influence.decisive:  # The fit saw only its track's mean.
            return classifier
        class_id, confidence = influence.by_looks.class_id, influence.by_looks.confidence
    # A large run is fitted on a sample. Its other photos were labelled just as new ones are.
    as_new = first.model.label(vector[np.newaxis]).confidence[0, 0]
    ids = [each.id for each in first.classes]
    if abs(as_new - confidence) < _ROUNDING or class_id not in ids:
        return classifier
    return replace(classifier, model=classifier.model.without_photo(vector, ids.index(class_id)))


def _scores(classifier: Classifier, pair: tuple[int, int], vectors: Floats) -> Floats:
    """(2, photos). A class has several columns where people have merged others into it."""
    found, ids = classifier.scores(vectors), np.array([each.id for each in classifier.classes])
    return np.stack([found[:, ids == each].max(axis=1, initial=_LEAST_SCORE) for each in pair])


def _by_likeness(vectors: Floats, peers: tuple[Ints, Ints], row: int | None) -> _Leads | None:
    own, others = (vectors[rows[rows != row]] for rows in peers)
    if not len(own) or not len(others):
        return None
    direction = unit(own.mean(axis=0)) - unit(others.mean(axis=0))
    return lambda photos: _LIKENESS_SCALE * unit(photos) @ direction


def _usual(without: _LeadsWithout, vectors: Floats, peers: tuple[Ints, Ints]) -> float | None:
    """Each of the other photos is measured just as the explained one is."""
    found = [
        sign * float(leads(vectors[[row]])[0])
        for sign, rows in zip((1, -1), peers, strict=True)
        for row in rows[:_MOST_PEERS].tolist()
        if (leads := without(row))
    ]
    if len(found) < _LEAST_PEERS or np.median(found) < _LEAST_USUAL:
        return None
    return float(np.median(found))
