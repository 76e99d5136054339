"""The subject to be explained, with the label that the run gives it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from finename.arrays import Floats
from finename.embedding.intake import Intake
from finename.embedding.reading import record_of, view_of
from finename.embedding.workers import Workers
from finename.errors import FinenameError
from finename.labelling.labels.current import ContextNotes, CurrentLabels
from finename.labelling.labels.judging import judge
from finename.labelling.opened import OpenRun
from finename.labelling.predicting import Prediction
from finename.paths import typed_path
from finename.photos.errors import PhotoError
from finename.photos.folder import Folder, LocalFolder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import FileRecord
from finename.run.fits import StoredLabel
from finename.run.saved import SavedClassifier
from finename.run.subjects import Subject

_LEAST_SIDE = 448


@dataclass(frozen=True)
class Case:
    subject: Subject
    """A whole video is at the frame that weighed most."""
    row: int | None
    """None for a photo that is not in the run."""
    image: Image.Image
    vector: Floats
    label: StoredLabel
    context_notes: ContextNotes
    overruled: Sequence[int]
    """The classes that it would have, were it not for a person, its burst or its context."""


def find_case(opened: OpenRun, current: CurrentLabels, typed: str, number: int = 1) -> Case:
    """`typed` is the path of any photo, or else the `file` of one in the run's `labels.csv`.

    `number` counts its subjects from 1, as `subjects.csv` lists them.
    """
    path, photos = typed_path(typed), opened.photos
    if path.is_file():
        return _case_of_file(opened, current, path, number)
    if file := photos.file_listed_as(typed):
        if file.failure:
            raise FinenameError(f"{typed} has no label to explain: {file.failure}.")
        return case_of_row(opened, current, _row_of(current, file, number), file)
    if path.is_dir():
        raise FinenameError(f"{typed} is a folder: name one photo to explain.")
    raise FinenameError(f"{typed} is neither a file nor a photo in the run's labels.csv.")


def case_of_row(
    opened: OpenRun, current: CurrentLabels, row: int, file: FileRecord | None = None
) -> Case:
    """`file` is the one to name, where the photo has several."""
    _ = opened.photos.vectors  # Any that the cache has lost are made again.
    case = _case(opened, opened.photos.folder, current, row, in_run=True)
    if file and file.orientation == case.subject.photo.orientation:
        photo = case.subject.photo._replace(path=file.path)
        return replace(case, subject=case.subject._replace(photo=photo))
    return case


def _case_of_file(opened: OpenRun, current: CurrentLabels, path: Path, number: int) -> Case:
    """A new photo gets the label that `predict` would give it alone."""
    photos, folder, status = opened.photos, LocalFolder(path.parent), path.stat()
    found = FoundFile(path.name, status.st_size, status.st_mtime_ns)
    record = record_of(folder, found)
    if record.digest is None:
        raise FinenameError(f"{path} cannot be read: {record.failure}.")
    if record.digest in current.rows_by_photo:
        same = [file for file in photos.files if file.digest == record.digest]
        named = (file for file in same if path.absolute().as_posix().endswith(f"/{file.path}"))
        return case_of_row(opened, current, _row_of(current, record, number), next(named, None))
    prediction = Prediction(SavedClassifier.of(opened.run), folder, [found], {}, Progress())
    intake = Intake(folder, [found], {}, photos.embedder, Workers(photos.embedder.read))
    alone = prediction.run(intake, photos.engine)
    return _case(opened, folder, alone, _row_of(alone, record, number), in_run=False)


def _row_of(current: CurrentLabels, file: FileRecord, number: int) -> int:
    main, *others = current.rows_by_photo[file.digest or ""]
    rows = [main, *(row for row in others if current.is_present[row])]
    if not 1 <= number <= len(rows):
        raise FinenameError(f"--subject goes from 1 to {len(rows)} for {file.path}, not {number}.")
    return rows[number - 1]


def _case(
    opened: OpenRun, folder: Folder, current: CurrentLabels, row: int, *, in_run: bool
) -> Case:
    subject, book, own = current.subjects[row], current.classes, slice(row, row + 1)
    (label,) = judge(current.verdicts[own], book.living, current.is_reviewed[own])
    overruled = [int(current.machine.classes[row, 0])]
    if influence := current.weighing.influences.get(subject.digest):
        if influence.changed_from is not None:
            overruled.append(book.resolve(influence.changed_from))
        if subject.is_whole and influence.decisive and isinstance(influence.decisive[0], int):
            subject = subject._replace(photo=subject.photo._replace(frame=influence.decisive[0]))
    return Case(
        subject,
        row if in_run else None,
        _pixels(folder, subject),
        opened.photos.embedder.vectors([subject.content])[0],
        label,
        current.context_notes.get(subject.digest, ContextNotes()),
        overruled,
    )


def _pixels(folder: Folder, subject: Subject) -> Image.Image:
    record = subject.photo
    try:
        photo = folder.open(record.path)
        if photo.digest != record.digest:
            raise PhotoError("it has changed since the run, so run discover again")
        return view_of(photo.at(record.frame), subject.box, _LEAST_SIDE)
    except PhotoError as error:
        raise FinenameError(f"{record.path} cannot be read: {error}.") from error
