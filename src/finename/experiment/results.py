"""What an experiment found, and the files that hold it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto
from finename.labelling.settings import Settings
from finename.methods.verdicts import Model
from finename.metrics.intervals import Estimate
from finename.run.classes import PhotoClass
from finename.tables.atomic import replacing
from finename.tables.writer import write_csv

TABLE, RECORD, LABELS = "experiment.csv", "experiment.json", "experiment-labels.csv"
_DIGITS = 4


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
