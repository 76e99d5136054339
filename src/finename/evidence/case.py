"""The photo to be explained, with the label that the run gives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np
from PIL import Image

from finename.arrays import Floats
from finename.errors import FinenameError
from finename.labelling.context.grounds import Grounds, grounds_by_digest
from finename.labelling.context.photo_table import facts_of
from finename.labelling.context.sequences import Sequences
from finename.labelling.context.weighing import weigh
from finename.labelling.judging import judge
from finename.labelling.opened import OpenRun
from finename.labelling.standing import Standing
from finename.paths import typed_path
from finename.photos.errors import PhotoError
from finename.photos.folder import Folder, LocalFolder
from finename.photos.scan import FoundFile
from finename.run.files import FileRecord
from finename.run.fits import StoredLabel
from finename.run.weighings import Influence

_LEAST_SIDE = 448


@dataclass(frozen=True)
class Case:
    record: FileRecord
    """For a video, at the frame that weighed most."""
    row: int | None
    """None for a photo that is not in the run."""
    image: Image.Image
    vector: Floats
    label: StoredLabel
    grounds: Grounds
    overruled: Sequence[int]
    """The classes that it would have, were it not for a person, its burst or its context."""


def find_case(opened: OpenRun, standing: Standing, typed: str) -> Case:
    """`typed` is the path of any photo, or else the `file` of one in the run's `labels.csv`."""
    path, photos = typed_path(typed), opened.photos
    if path.is_file():
        return _case_of_file(opened, standing, path)
    listed = PurePath(typed.replace("\\", "/")).as_posix()
    for file in photos.files:
        if file.path == listed:
            if file.failure:
                raise FinenameError(f"{typed} has no label to explain: {file.failure}.")
            return case_of_row(opened, standing, photos.row_of[file.digest or ""], file)
    if path.is_dir():
        raise FinenameError(f"{typed} is a folder: name one photo to explain.")
    raise FinenameError(f"{typed} is neither a file nor a photo in the run's labels.csv.")


def case_of_row(
    opened: OpenRun, standing: Standing, row: int, file: FileRecord | None = None
) -> Case:
    """`file` is the one to name, where the photo has several."""
    photos, book, digest = opened.photos, standing.classes, opened.photos.digests[row]
    record, influence = photos.records[row], opened.influences.get(digest)
    own = slice(row, row + 1)
    (label,) = judge(standing.verdicts[own], book.living, standing.is_reviewed[own])
    overruled = [int(standing.machine.classes[row, 0])]
    if influence and influence.changed_from is not None:
        overruled.append(book.resolve(influence.changed_from))
    grounds = opened.grounds(standing).get(digest, Grounds())
    vector = photos.vectors[row]
    if record.frames:
        record = _at_decisive_frame(record, influence)
        vector = photos.embedder.vectors([record.content])[0]
    image = _pixels(photos.folder, record)
    if file and file.orientation == record.orientation:
        record = record._replace(path=file.path)
    return Case(record, row, image, vector, label, grounds, overruled)


def _case_of_file(opened: OpenRun, standing: Standing, path: Path) -> Case:
    """A new photo gets the label that `predict` would give it alone."""
    photos, folder, status = opened.photos, LocalFolder(path.parent), path.stat()
    found = FoundFile(path.name, status.st_size, status.st_mtime_ns)
    ((record,),) = photos.embedder.read(folder, [found])
    if record.digest is None:
        raise FinenameError(f"{path} cannot be read: {record.failure}.")
    if (row := photos.row_of.get(record.digest)) is not None:
        same = [file for file in photos.files if file.digest == record.digest]
        named = (file for file in same if path.absolute().as_posix().endswith(f"/{file.path}"))
        return case_of_row(opened, standing, row, next(named, None))

    classifier, vectors, book = opened.classifier(), photos.embedder.vectors, standing.classes
    ids = np.array([each.id for each in classifier.classes])
    (label,) = judge(classifier.model.label(vectors([record.content])).renumbered(ids), book.living)
    weighing = weigh(
        Sequences(classifier, [record], vectors),
        {record.digest: label},
        facts_of([record], [record], {}),
        classifier.prior,
        joins_bursts=False,
    )
    influence = weighing.influences.get(record.digest)
    grounds = grounds_by_digest(weighing.influences, [record], lambda id_: book[id_].name)
    record = _at_decisive_frame(record, influence)
    return Case(
        record,
        None,
        _pixels(folder, record),
        vectors([record.content])[0],
        weighing.labels.get(record.digest or "", label),
        grounds.get(record.digest or "", Grounds()),
        [influence.changed_from] if influence and influence.changed_from else [],
    )


def _at_decisive_frame(record: FileRecord, influence: Influence | None) -> FileRecord:
    frame = influence.decisive[0] if influence and influence.decisive else None
    return record._replace(frame=frame) if isinstance(frame, int) else record


def _pixels(folder: Folder, record: FileRecord) -> Image.Image:
    try:
        photo = folder.open(record.path)
        if photo.digest != record.digest:
            raise PhotoError("it has changed since the run, so run discover again")
        return photo.at(record.frame).pixels(_LEAST_SIDE)
    except PhotoError as error:
        raise FinenameError(f"{record.path} cannot be read: {error}.") from error
