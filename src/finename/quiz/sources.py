"""Where a quiz's labelled photos come from."""

from pathlib import Path

from finename.datasets.labelled import LabelledSet
from finename.datasets.reading import read_labelled
from finename.errors import FinenameError
from finename.labelling.reviewed import reviewed_set
from finename.run.folder import is_run


def read_source(
    source: Path, truth: Path | None, split: str | None, moved_photos: str | None
) -> LabelledSet:
    """A run gives only the labels that people reviewed: the rest are one more model's opinion."""
    if not is_run(source):
        if moved_photos:
            raise FinenameError(f"--photos is for a run whose photos moved, and {source} is none.")
        return read_labelled(source, truth, split)
    if truth:
        raise FinenameError(f"{source} is a run: with --truth, give the folder of photos instead.")
    return reviewed_set(source, moved_photos).select(split)
