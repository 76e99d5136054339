"""The class that a label is explained against."""

from collections.abc import Iterator

import numpy as np

from finename.errors import FinenameError
from finename.evidence.case import Case
from finename.evidence.company import Company
from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing
from finename.naming.candidate import PLAIN


def rival_of(opened: OpenRun, standing: Standing, case: Case, asked: int | None = None) -> int:
    """The class that was `asked` for, or the one that was overruled, or else the runner-up."""
    own = standing.classes[case.label.class_id]
    if asked is not None:
        if standing.classes.resolve(asked) == own.id:
            raise FinenameError(f'"{own.name}" is this photo\'s label: choose another class.')
        return standing.classes.resolve(asked)
    for class_id in _likeliest_first(opened, standing, case):
        if class_id != own.id:
            return class_id
    raise FinenameError(f'All the run\'s photos are "{own.name}", so there is none to compare.')


def _likeliest_first(opened: OpenRun, standing: Standing, case: Case) -> Iterator[int]:
    yield from case.overruled
    yield from (each for each, _ in case.label.runners_up if each in standing.counts)
    # A label that is very sure has no runners-up stored.
    classifier = opened.classifier()
    scores = classifier.scores(case.vector[np.newaxis])[0]
    for place in np.argsort(-scores)[: np.isfinite(scores).sum()]:
        each = classifier.classes[place]
        if each.id in standing.counts and each.source != PLAIN:
            yield each.id
    yield from Company(opened, standing, case).classes_by_likeness()
