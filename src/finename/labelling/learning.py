"""The `learn` job: reads the labels, and has the run made as `discover` would make it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from finename.datasets.labelled import UNFILED, UNLABELLED, LabelledSet
from finename.datasets.reading import read_labelled
from finename.datasets.truth_table import match_truth_table
from finename.embedding.placement import Placement
from finename.errors import FinenameError
from finename.labelling.discovering import discover
from finename.labelling.fitters.given import GivenLabels
from finename.labelling.request import Request
from finename.labelling.results import Result
from finename.models.encoders.closer_look import CloserLook
from finename.models.engine import Engine
from finename.photos.folder import LocalFolder
from finename.photos.listed import ListedFiles
from finename.photos.loader import PhotoError
from finename.progress import Progress
from finename.run.folder import is_run

_PHOTOS_MEASURED = 15
_SMALL_AREA = 0.3
# A smaller photo holds no detail that the encoders do not see already.
_LEAST_SIDE = 300


def learn(
    photos: Path | ListedFiles,
    truth: Path | None,
    split: str | None,
    out: Path,
    asked: Mapping[str, Any],
    progress: Progress,
    device: str,
) -> Result:
    labelled = _read_labels(photos, truth, split)
    given = GivenLabels.of(labelled)
    for note in labelled.notes:
        if UNLABELLED not in note and UNFILED not in note:  # Those are learnt from all the same.
            progress.note(note)
    asked = {**asked, "given": given.digest()}
    folder = LocalFolder(photos) if isinstance(photos, Path) else photos
    is_cropped = asked.get("boxes") or asked.get("subjects") == "find"
    if asked.get("closer_look") is None and not is_run(out) and not is_cropped:
        asked["closer_look"] = _are_small(
            folder, list(given.shares), Engine(progress, device=device)
        )
        if asked["closer_look"]:
            progress.note("The subjects are small in their frames, so each gets a closer look.")
    return discover(Request(folder, out, asked, progress, Placement(device), given=given))


def _read_labels(photos: Path | ListedFiles, truth: Path | None, split: str | None) -> LabelledSet:
    if isinstance(photos, Path):
        return read_labelled(photos, truth, split)
    if truth is None:
        raise FinenameError("A list of photos has no class folders: give its labels as truth.")
    return match_truth_table(truth, sorted(set(photos.names)), photos.local_path).select(split)


def _are_small(folder: LocalFolder, files: Sequence[str], engine: Engine) -> bool:
    """A closer look doubles the time, and buys nothing where subjects fill their frames."""
    closer, areas = CloserLook(engine), []
    for file in Random(0).sample(files, min(len(files), _PHOTOS_MEASURED)):
        with suppress(PhotoError):  # The run reports it.
            pixels = folder.open(file).pixels(closer.min_side)
            if min(pixels.size) >= _LEAST_SIDE:
                left, top, right, bottom = closer.subject(pixels)
                areas.append((right - left) * (bottom - top))
    return bool(areas) and median(areas) < _SMALL_AREA
