"""Reads the labels, and has the run made as `discover` would make it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from finename.datasets.notes import UNFILED, UNLABELLED
from finename.datasets.reading import read_labelled
from finename.labelling.discovering import Discovery
from finename.labelling.learned.given import GivenLabels
from finename.labelling.results import Result
from finename.photos.folder import LocalFolder
from finename.progress import Progress


def learn(
    photos: Path,
    truth: Path | None,
    split: str | None,
    out: Path,
    asked: Mapping[str, Any],
    progress: Progress,
    device: str,
) -> Result:
    labelled = read_labelled(photos, truth, split)
    given = GivenLabels.of(labelled)
    for note in labelled.notes:
        if UNLABELLED not in note and UNFILED not in note:  # Those are learnt from all the same.
            progress.note(note)
    asked = {**asked, "given": given.digest()}
    return Discovery(LocalFolder(photos), out, asked, progress, device=device, given=given).run()
