"""The Python API. Each function does what the command of the same name does."""

from dataclasses import replace
from typing import Unpack

from finename.api.arguments import (
    Photos,
    Truth,
    folder_or_items,
    kept_with_run,
    label_file,
    path_of,
)
from finename.api.loaded import Classifier, Run, pictures_in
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
from finename.labelling.results import Label, Result, Rows
from finename.paths import typed_path
from finename.photos.folder import Folder, open_folder
from finename.photos.listed import ListedFiles, typed_paths
from finename.progress import Progress
from finename.run.folder import is_run


@spelt_out
def discover(
    photos: Photos,
    out: PathLike = "finename-run",
    *,
    refit: bool = False,
    device: str = "auto",
    concurrency: int = 4,
    ray: str | None = None,
    progress: Progress | None = None,
    **asked: Unpack[DiscoverKeywords],
) -> Result:
    """Find, name and label the classes in `photos`, a folder or a list, and write the run to `out`.

    A setting left at None keeps the value that the run has, or else its default. Each is described
    by `finename discover --help`. Raises `FinenameError` for anything that the user can put right.
    """
    run, placement, progress = path_of("out", out), Placement(device, ray), progress or Progress()
    items = folder_or_items(photos)
    with plain_errors(run), kept_with_run(items, asked, run, progress) as (given, settings):
        folder = open_folder(given) if isinstance(given, str) else given
        request = Request(folder, run, settings, progress, placement, refit, concurrency)
        return _as_given(discovering.discover(request), folder)


@spelt_out
def learn(
    photos: Photos,
    truth: Truth | None = None,
    out: PathLike = "finename-run",
    *,
    split: str | None = None,
    device: str = "auto",
    progress: Progress | None = None,
    **asked: Unpack[LearnKeywords],
) -> Result:
    """Learn the classes that `truth` gives for some of `photos`, label all, and write the run.

    `truth` is a table's path, a DataFrame, a dict by file or position, or a list with a label or
    None for each photo. Without it, the labels are those of the folder's layout, such as a folder
    for each class. `names` is a checklist, which gives the classes their scientific names.
    """
    from finename.labelling import learning

    run, items, progress = path_of("out", out), folder_or_items(photos), progress or Progress()
    with plain_errors(run), kept_with_run(items, asked, run, progress) as (given, settings):
        source = typed_path(given) if isinstance(given, str) else given
        files = None if isinstance(given, str) else given.names
        with label_file("truth", truth, files, typed_paths(items) if files else ()) as table:
            result = learning.learn(source, table, split, run, settings, progress, device)
        return _as_given(result, open_folder(given) if isinstance(given, str) else given)


@spelt_out
def predict(
    run: PathLike,
    photos: Photos,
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
) -> Rows[Label]:
    """Label `photos` with the classes of `run`, and write them to the CSV `output`.

    `run` is a run folder, or the classifier file from one. It is not changed. `subjects_output`
    is a second CSV file, with a row for each subject. To label more than once, `load` the run.
    """
    path, placement, progress = path_of("run", run), Placement(device, ray), progress or Progress()
    with plain_errors(path):
        classifier = Classifier(path, placement, progress, encoder=encoder, exact=exact)
    return classifier.predict(photos, output, prior=prior, subjects_output=subjects_output, **asked)


def load(
    source: PathLike | Result,
    *,
    encoder: str | None = None,
    exact: bool = False,
    device: str = "auto",
    progress: Progress | None = None,
) -> Run | Classifier:
    """A `Run` for a run folder or a `Result`, and a `Classifier` for a classifier file.

    The models load at their first use, and then stay. The keywords are those of `predict`.
    """
    path = (source.run if isinstance(source, Result) else path_of("source", source)).absolute()
    with plain_errors(path):
        kind = Run if is_run(path) else Classifier
        return kind(path, Placement(device), progress or Progress(), encoder=encoder, exact=exact)


def _as_given(result: Result, folder: Folder) -> Result:
    """With the labels of a list in its order, and with their pictures."""
    labels: list[Label] = result.labels
    if isinstance(folder, ListedFiles):
        by_file = {label.file: label for label in labels}
        labels = [by_file[name] for name in folder.names]
    return replace(result, labels=Rows(labels, pictures_in(folder)))
