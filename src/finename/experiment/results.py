"""What an experiment found, and the files that hold it.

cACC and sACC are as FiNDR's code defines them, with 95% intervals over the test photos.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from finename.arrays import Floats, Ints
from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.errors import FinenameError
from finename.experiment.examining import Examiner
from finename.labelling.settings import Settings
from finename.methods.verdicts import Model
from finename.metrics.intervals import Estimate, mean_share, share
from finename.metrics.matching import matched
from finename.models.encoders.sentences import name_vectors
from finename.progress import Progress
from finename.run.classes import PhotoClass
from finename.tables.atomic import replacing
from finename.tables.writer import write_csv

TABLE, RECORD, LABELS = "experiment.csv", "experiment.json", "experiment-labels.csv"
_DIGITS = 4

# All that a class is called, its usual name first.
_Spellings = tuple[str, ...]


@dataclass(frozen=True)
class Attempt:
    """One method's classifier, which takes the vectors of the first `encoder_count` encoders."""

    key: str
    title: str
    model: Model
    classes: Sequence[PhotoClass]
    encoder_count: int = 1
    has_names: bool = True
    lmm_calls: int = 0
    failed_calls: int = 0


@dataclass(frozen=True)
class Score:
    attempt: Attempt
    # One for each test photo.
    labels: Sequence[str]
    # Those that were given to any test photo.
    class_count: int
    cacc: Estimate
    sacc: Estimate | None
    sacc_aliases: Estimate | None

    def row(self) -> dict[str, str | float | None]:
        attempt = self.attempt
        row: dict[str, str | float | None] = {"method": attempt.key, "classes": self.class_count}
        figures = {"cacc": self.cacc, "sacc": self.sacc, "sacc_aliases": self.sacc_aliases}
        for name, estimate in figures.items():
            for place, suffix in enumerate(("", "_low", "_high")):
                row[name + suffix] = round(estimate[place], _DIGITS) if estimate else None
        return row | {"lmm_calls": attempt.lmm_calls, "failed_calls": attempt.failed_calls}


def score_all(
    attempts: Sequence[Attempt], test: Examiner, labelled: LabelledSet, progress: Progress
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


@dataclass(frozen=True)
class Results:
    layout: str
    settings: Settings
    views: int
    per_class: int
    discovery: Sequence[LabelledPhoto]
    test: Sequence[LabelledPhoto]
    scores: Sequence[Score]
    notes: Sequence[str]


def write_results(results: Results, out: Path) -> None:
    rows, settings = [score.row() for score in results.scores], results.settings
    record = {
        "layout": results.layout,
        **{
            name: getattr(settings, name) for name in ("encoder", "exact", "seed", "lmm", "replies")
        },
        "views": results.views,
        "per_class": results.per_class,
        "test_photos": len(results.test),
        "methods": rows,
        "notes": results.notes,
        "discovery": sorted(photo.file for photo in results.discovery),
    }
    with replacing(out / RECORD) as temporary:
        temporary.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    write_csv(out / TABLE, list(rows[0]), [list(row.values()) for row in rows])
    labels = zip(results.test, *(score.labels for score in results.scores), strict=True)
    write_csv(
        out / LABELS,
        ["file", "truth", *(score.attempt.key for score in results.scores)],
        ([photo.file, photo.label, *given] for photo, *given in labels),
        path_columns=["file"],
    )
