"""The Python API. Each function does what the command of the same name does."""

import os
from pathlib import Path

from finename.embedding.placement import Placement
from finename.failures import plain_errors
from finename.labelling.discovering import Discovery
from finename.labelling.results import Label, Result
from finename.labelling.settings import Method, Prompt, Rule, settings_among
from finename.labelling.views.label_table import write_labels, write_subjects
from finename.paths import typed_path
from finename.photos.folder import open_folder
from finename.progress import Progress
from finename.run.subjects import SubjectMode

PathLike = str | os.PathLike[str]


def discover(
    photos: PathLike,
    out: PathLike = "finename-run",
    *,
    lmm: str | None = None,
    lmm_url: str | None = None,
    replies: PathLike | None = None,
    names: PathLike | None = None,
    about: str | None = None,
    region: str | None = None,
    from_run: PathLike | None = None,
    method: Method | None = None,
    max_calls: int | None = None,
    encoder: str | None = None,
    exact: bool | None = None,
    seed: int | None = None,
    prompt: Prompt | None = None,
    temperature: float | None = None,
    rule: Rule | None = None,
    keep: int | None = None,
    text_weight: float | None = None,
    views: int | None = None,
    context: PathLike | None = None,
    ranges: PathLike | None = None,
    prior: bool | None = None,
    bursts: bool | None = None,
    subjects: SubjectMode | None = None,
    boxes: PathLike | None = None,
    box_threshold: float | None = None,
    detector: str | None = None,
    event_gap: float | None = None,
    refit: bool = False,
    device: str = "auto",
    concurrency: int = 4,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Find, name and label the classes in the folder `photos`, and write the run to `out`.

    A setting left at None keeps the value that the run has, or else its default. Each is described
    by `finename discover --help`. Raises `FinenameError` for anything that the user can put right.
    """
    asked = settings_among(locals())
    run = typed_path(out)
    with plain_errors(run):
        folder = open_folder(os.fspath(photos))
        return Discovery(
            folder, run, asked, progress or Progress(), refit, device, concurrency, ray
        ).run()


def learn(
    photos: PathLike,
    truth: PathLike | None = None,
    out: PathLike = "finename-run",
    *,
    split: str | None = None,
    names: PathLike | None = None,
    closer_look: bool | None = None,
    subjects: SubjectMode | None = None,
    boxes: PathLike | None = None,
    box_threshold: float | None = None,
    detector: str | None = None,
    encoder: str | None = None,
    exact: bool | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> Result:
    """Learn the classes that `truth` gives for some of `photos`, label all, and write the run.

    Without `truth`, the labels are those of the folder's layout, such as a folder for each class.
    `names` is a checklist, which gives the classes their scientific names.
    """
    from finename.labelling import learning

    asked, run = settings_among(locals()), typed_path(out)
    table = None if truth is None else typed_path(truth)
    with plain_errors(run):
        return learning.learn(
            typed_path(photos), table, split, run, asked, progress or Progress(), device
        )


def predict(
    run: PathLike,
    photos: PathLike,
    output: PathLike | None = None,
    *,
    encoder: str | None = None,
    exact: bool = False,
    context: PathLike | None = None,
    prior: bool = True,
    bursts: bool | None = None,
    subjects: SubjectMode | None = None,
    boxes: PathLike | None = None,
    box_threshold: float | None = None,
    detector: str | None = None,
    subjects_output: PathLike | None = None,
    device: str = "auto",
    ray: str | None = None,
    progress: Progress | None = None,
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
        asked: dict[str, object] = {
            "context": context,
            "prior": prior,
            "bursts": bursts,
            "subjects": subjects,
        }
        asked |= {"boxes": boxes, "box_threshold": box_threshold, "detector": detector}
        files, current = predicting.predict(
            *(classifier, folder, Placement(device, ray), progress),
            encoder=encoder,
            exact=exact,
            asked=asked,
        )
        labels = current.labels(files)
        if output is not None:
            write_labels(typed_path(output), labels)
        if subjects_output is not None:
            write_subjects(typed_path(subjects_output), current, files)
    return labels
