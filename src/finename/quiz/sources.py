"""Where a quiz's labelled photos come from."""

from pathlib import Path

from finename.datasets.labelled import LabelledSet
from finename.datasets.reading import read_labelled
from finename.labelling.reviewed import reviewed_set
from finename.run.folder import is_run


def read_source(photos: Path, truth: Path | None, split: str | None) -> LabelledSet:
    """A run gives only the labels that people reviewed: the rest are one more model's opinion."""
    if truth is None and is_run(photos):
        return reviewed_set(photos).select(split)
    return read_labelled(photos, truth, split)
