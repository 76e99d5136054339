"""The Python API. Each function does what the command of the same name does."""

import os
from pathlib import Path
from typing import Unpack

from finename.embedding.placement import Placement
from finename.failures import plain_errors
from finename.labelling import discovering
from finename.labelling.keywords import (
    DiscoverKeywords,
    LearnKeywords,
    PathLike,
    PredictKeywords,
    spelt_out,
)
from finename.labelling.request import Request
from finename.labelling.results import Label, Result
from finename.labelling.views.label_table import write_labels, write_subjects
from finename.paths import typed_path
from finename.photos.folder import open_folder
from finename.progress import Progress


@spelt_out
def discover(
    photos: PathLike,
    out: PathLike = "finename-run",
    *,
    refit: bool = False,
    device: str = "auto",
    concurrency: int = 4,
    ray: str | None = None,
    progress: Progress | None = None,
    **asked: Unpack[DiscoverKeywords],
) -> Result:
    """Find, name and label the classes in the folder `photos`, and write the run to `out`.

    A setting left at None keeps the value that the run has, or else its default. Each is described
    by `finename discover --help`. Raises `FinenameError` for anything that the user can put right.
    """
    run, placement = typed_path(out), Placement(device, ray)
    with plain_errors(run):
        folder, progress = open_folder(os.fspath(photos)), progress or Progress()
        request = Request(folder, run, asked, progress, placement, refit, concurrency)
        return discovering.discover(request)


@spelt_out
def learn(
    photos: PathLike,
    truth: PathLike | None = None,
    out: PathLike = "finename-run",
    *,
    split: str | None = None,
    device: str = "auto",
    progress: Progress | None = None,
    **asked: Unpack[LearnKeywords],
) -> Result:
    """Learn the classes that `truth` gives for some of `photos`, label all, and write the run.

    Without `truth`, the labels are those of the folder's layout, such as a folder for each class.
    `names` is a checklist, which gives the classes their scientific names.
    """
    from finename.labelling import learning

    run = typed_path(out)
    table = None if truth is None else typed_path(truth)
    with plain_errors(run):
        return learning.learn(
            typed_path(photos), table, split, run, asked, progress or Progress(), device
        )


@spelt_out
def predict(
    run: PathLike,
    photos: PathLike,
    output: PathLike | None = None,
    *,
    encoder: str | None = None,
    exact: bool = False,
    prior: bool = True,
    subjects_output: PathLike | None = None,
    device: str = "auto",
    ray: str | None = None,
    progress: Progress | None = None,
    **asked: Unpack[PredictKeywords],
) -> list[Label]:
    """Label the folder `photos` with the classes of `run`, and write them to the CSV `output`.

    `run` is a run folder, or the classifier file from one. It is not changed. `subjects_output`
    is a second CSV file, with a row for each subject.
    """
    from finename.labelling import predicting

    progress = progress or Progress()
    with plain_errors(Path(output or run)):
        classifier = predicting.load_classifier(typed_path(run))
        folder = open_folder(os.fspath(photos))
        for table in filter(None, (output, subjects_output)):
            predicting.check_output(typed_path(table))
        files, current = predicting.predict(
            *(classifier, folder, Placement(device, ray), progress),
            encoder=encoder,
            exact=exact,
            asked={**asked, "prior": prior},
        )
        labels = current.labels(files)
        if output is not None:
            write_labels(typed_path(output), labels)
        if subjects_output is not None:
            write_subjects(typed_path(subjects_output), current, files)
    return labels
