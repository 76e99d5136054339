"""The lead of one class over another, as a function of a photo's vector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from finename.arrays import Floats, unit
from finename.models import defaults
from finename.run.classifier import Classifier

# Small beside a unit vector, and large beside the rounding of a logit in float32.
_STEP = 1e-3
# Stands for a class that the classifier rules out.
_LEAST_SCORE = -100.0
# Makes a difference of cosines about as large as a difference of logits.
_LIKENESS_SCALE = defaults.LOGIT_SCALE / 2


@dataclass(frozen=True)
class Contrast:
    leads: Callable[[Floats], Floats]
    """From (photos, width) to each photo's logit for the first class, less that for the second."""

    @classmethod
    def by_classifier(cls, classifier: Classifier, first: int, second: int) -> Self:
        def leads(vectors: Floats) -> Floats:
            scores = np.maximum(classifier.model.scores(vectors), _LEAST_SCORE)
            own, other = (_best(scores, classifier, class_id) for class_id in (first, second))
            return own - other

        return cls(leads)

    @classmethod
    def by_likeness(cls, first: Floats, second: Floats) -> Self:
        """From the two classes' photos, for a pair that the classifier does not weigh."""
        direction = unit(first.mean(axis=0)) - unit(second.mean(axis=0))
        return cls(lambda vectors: _LIKENESS_SCALE * unit(vectors) @ direction)

    def lead(self, vector: Floats) -> float:
        return float(self.leads(vector[np.newaxis])[0])

    def slope(self, vector: Floats) -> Floats:
        """The gradient at `vector`. Found by differences, it needs nothing of the classifier."""
        steps = _STEP * np.eye(len(vector) + 1, len(vector), dtype=vector.dtype)
        leads = self.leads(vector + steps)
        slope: Floats = (leads[:-1] - leads[-1]) / _STEP
        return slope


def weighs(classifier: Classifier, vector: Floats, class_id: int) -> bool:
    """False for a class that is newer than the classifier, or out of the question for the photo."""
    scores = classifier.model.scores(vector[np.newaxis])
    return bool(_best(scores, classifier, class_id)[0] > _LEAST_SCORE)


def _best(scores: Floats, classifier: Classifier, class_id: int) -> Floats:
    """A class has several columns where people have merged others into it."""
    columns = [place for place, each in enumerate(classifier.classes) if each.id == class_id]
    best: Floats = scores[:, columns].max(axis=1, initial=_LEAST_SCORE)
    return best
