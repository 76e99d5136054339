"""A table of predictions, as the checks need it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from finename.audit.audited import Audited, Predictions
from finename.audit.prediction_table import read_predictions
from finename.datasets.notes import left_out
from finename.datasets.paths import locate
from finename.errors import FinenameError
from finename.labelling.embedding import Embedder
from finename.labelling.intake import check_readable, find_files, take_in
from finename.labelling.run_photos import RunPhotos
from finename.labelling.settings import Settings
from finename.labelling.spaces import spaces_of
from finename.models.engine import Engine
from finename.photos.folder import Folder, open_folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.files import one_per_photo
from finename.run.subjects import subjects_of

_NO_PHOTOS = "Give --photos to see the photos, and for the checks that go by their looks."


@contextmanager
def audited_table(
    table: Path, photos: str | None, device: str, progress: Progress
) -> Iterator[tuple[Audited, list[str]]]:
    """With notes on what was left out. `photos` are embedded, for the checks that go by looks."""
    files, predictions = read_predictions(table)
    if photos is None:
        row_of = {file: row for row, file in enumerate(files)}
        yield Audited(files, row_of, predictions, predictions.labels, progress), [_NO_PHOTOS]
        return
    folder = open_folder(photos)
    present = {file.path: file for file in find_files(folder)}
    found = locate(files, table.parent, folder.local_path or table.parent, present)
    if not any(found):
        raise FinenameError(
            f'No file of {table} is in {folder.location}: it lists "{files[0]}", and the photos '
            f'there are like "{next(iter(present))}".'
        )
    wanted = {*found, *(present[path].twin_of for path in found if path)}
    listed = [file for path, file in present.items() if path in wanted]
    with closing(_embedded(folder, listed, device, progress)) as read:
        row_of = {file.path: read.row_of[file.digest] for file in read.files if file.digest}
        places = {row_of[path]: place for place, path in enumerate(found) if path in row_of}
        kept = np.array([places[row] for row in range(len(read))])
        probabilities = predictions.probabilities
        own = Predictions(
            predictions.classes,
            predictions.ranked[kept],
            None if probabilities is None else probabilities[kept],
        )
        lost = [file for file, path in zip(files, found, strict=True) if path not in row_of]
        paths = [record.path for record in read.records]
        notes = left_out("predictions whose photo is missing or cannot be read", lost)
        yield Audited(paths, row_of, own, own.labels, progress, read), notes


def _embedded(
    folder: Folder, files: Sequence[FoundFile], device: str, progress: Progress
) -> RunPhotos:
    engine = Engine(progress, device=device)
    encoders = [engine.encoder(engine.checkpoint(model)) for model in Settings().encoders]
    with closing(Embedder(encoders)) as embedder:
        known = take_in(folder, files, {}, embedder.read, lambda batch: None, progress)
    records = [known[file.path] for file in files]
    check_readable(records, folder)
    return RunPhotos(
        folder,
        records,
        subjects_of(one_per_photo(records), {}),
        spaces_of(encoders),
        engine,
        progress,
    )
