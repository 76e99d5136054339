"""cACC and sACC, as FiNDR's code defines them, with 95% intervals over the test photos."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from finename.arrays import Floats, Ints
from finename.datasets.labelled import LabelledSet
from finename.errors import FinenameError
from finename.experiment.examining import EmbeddedPhotos
from finename.experiment.results import Attempt, Score
from finename.metrics.intervals import mean_share, share
from finename.metrics.matching import matched
from finename.models.sentences import name_vectors
from finename.progress import Progress
from finename.run.classes import PhotoClass

# All that a class is called, its usual name first.
_Spellings = tuple[str, ...]


def score_all(
    attempts: Sequence[Attempt], test: EmbeddedPhotos, labelled: LabelledSet, progress: Progress
) -> tuple[list[Score], list[str]]:
    """Each attempt's score, and a note if sACC cannot be given."""
    truths = [(photo.label, *labelled.aliases.get(photo.label, ())) for photo in test.photos]
    true_ids: Ints = np.unique([photo.label for photo in test.photos], return_inverse=True)[1]
    vectors: Mapping[str, Floats] = {}
    notes = ["The classes are codes, so there is no zero-shot and no sACC."]
    if labelled.has_names:
        found = (each for attempt in attempts if attempt.has_names for each in attempt.classes)
        try:
            vectors, notes = _vectors([*truths, *map(_spellings, found)], progress), []
        except FinenameError as error:  # As on a machine with no network. cACC needs no model.
            notes = [f"There is no sACC. {error}"]

    @cache
    def likeness(given: _Spellings, true: _Spellings) -> tuple[float, float]:
        cosines = [float(vectors[one] @ vectors[other]) for one in given for other in true]
        return cosines[0], max(cosines)

    def score(attempt: Attempt) -> Score:
        places = test.classified(attempt.model, attempt.encoder_count)
        given = [_spellings(attempt.classes[place]) for place in places.tolist()]
        cacc = share(int(matched(places, true_ids).sum()), len(places))
        sacc = with_aliases = None
        if vectors and attempt.has_names:
            sacc, with_aliases = map(mean_share, np.array(list(map(likeness, given, truths))).T)
        labels = [names[0] for names in given]
        return Score(attempt, labels, len(np.unique(places)), cacc, sacc, with_aliases)

    return list(map(score, attempts)), notes


def _spellings(each: PhotoClass) -> _Spellings:
    return (each.name, *filter(None, [each.scientific_name]), *each.aliases)


def _vectors(classes: Iterable[_Spellings], progress: Progress) -> dict[str, Floats]:
    names = sorted({name for spellings in classes for name in spellings})
    return dict(zip(names, name_vectors(names, progress), strict=True))
