"""What is audited, as the checks need it: a run, a table, or a dataset's folder.

A table's row is a file and a label, perhaps with a confidence. A file may have several such rows,
for its best few labels. Or else a row is a file and a probability under the name of each class.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from finename.audit.audited import CHECKED, Audited, Predictions
from finename.curation.spot_check import DEPTH
from finename.datasets.cells import MISSING, heading_key, tidy, usual_spellings
from finename.datasets.labelled import left_out
from finename.datasets.paths import locate
from finename.datasets.reading import read_labelled
from finename.datasets.truth_table import SYNONYMS, unguarded
from finename.embedding.embedder import Embedder
from finename.embedding.intake import check_readable, find_files, take_in
from finename.embedding.run_photos import RunPhotos
from finename.errors import FinenameError
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.labelling.settings import Settings
from finename.models.engine import Engine
from finename.photos.folder import Folder, open_folder
from finename.photos.scan import FoundFile
from finename.progress import Progress
from finename.run.classes import PhotoClass
from finename.run.files import one_per_photo
from finename.run.subjects import subjects_of
from finename.tables.numbers import share
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

_NO_PHOTOS = "Give --photos to see the photos, and to find the labels that they speak against."

_SYNONYMS = {
    "file": SYNONYMS["file"],
    "prediction": [
        ["predicted", "predicted label", "predicted class", "pred", "pred label", "y pred"]
    ],
    "label": [["class name"], ["class", "category"]],
    "confidence": [["probability", "prob", "conf"], ["score"]],
}
_PREFIX = re.compile(
    r"(p_|(probs?|proba|probability|score|conf|confidence|logits?)[\s_:.-]+)", re.IGNORECASE
)
_NO_CLASS = frozenset({"index", "id", "unnamed0", "split", "truth", "truelabel", "ytrue", "target"})
_ROUNDING = 0.02
# The rows that tell which shape a table has.
_TOP = 100

# By label. The probability is None where the table gives none.
Said = dict[str, float | None]


def audited_run(opened: OpenRun, current: CurrentLabels) -> Audited:
    """A reviewed photo's prediction is what the machine said before it learnt from any answer."""
    ranking, labels = opened.ranking(current, DEPTH), current.subject_labels
    ids = np.setdiff1d(np.union1d(ranking.classes, current.class_ids), [-1])
    ranked = np.where(ranking.classes < 0, -1, np.searchsorted(ids, ranking.classes))
    classes = [current.classes[class_id] for class_id in ids.tolist()]
    statuses = np.array([each.status for each in labels])
    return Audited(
        files=[record.path for record in opened.photos.records],
        row_of={file.path: current.main_row(file) for file in opened.photos.files if file.digest},
        predictions=Predictions(classes, ranked, ranking.confidence),
        labels=np.searchsorted(ids, current.class_ids),
        confidence=np.array([each.confidence for each in labels]),
        progress=opened.progress,
        photos=opened.photos,
        opened=opened,
        statuses=np.where(current.is_reviewed & (statuses == "ok"), CHECKED, statuses),
        is_given=current.is_given,
    )


@contextmanager
def audited_table(
    table: Path, photos: str | None, device: str, progress: Progress
) -> Iterator[tuple[Audited, list[str]]]:
    """With notes on what was left out. `photos` are embedded, for the checks that go by looks."""
    if table.is_dir():
        files, predictions = _read_dataset(table)
        photos = photos or str(table)
    else:
        files, predictions = read_predictions(table)
    if photos is None:
        row_of = {file: row for row, file in enumerate(files)}
        yield _audited(files, row_of, predictions, progress), [_NO_PHOTOS]
        return
    folder = open_folder(photos)
    present = {file.path: file for file in find_files(folder)}
    beside = table if table.is_dir() else table.parent
    found = locate(files, beside, folder.local_path or beside, present)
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
        yield _audited(paths, row_of, own, progress, read), notes


def _read_dataset(folder: Path) -> tuple[list[str], Predictions]:
    try:
        photos = read_labelled(folder).photos
    except FinenameError as error:
        raise FinenameError(f"{folder} is not a run folder, nor a dataset: {error}") from error
    said: list[Said] = [{photo.label: None} for photo in photos]
    return [photo.file for photo in photos], _ranked(said, has_probabilities=False)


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
        lambda: Embedder(encoders),
        engine,
        progress,
    )


def _audited(
    files: Sequence[str],
    row_of: Mapping[str, int],
    said: Predictions,
    progress: Progress,
    photos: RunPhotos | None = None,
) -> Audited:
    confidence = None if said.probabilities is None else said.probabilities[:, 0]
    return Audited(files, row_of, said, said.labels, confidence, progress, photos)


def read_predictions(path: Path) -> tuple[list[str], Predictions]:
    """The files as the table spells them, and what it says of each."""
    optional = ["prediction", "label", "confidence"]
    rows = read_table(path, ["file"], optional, synonyms=_SYNONYMS, keep_others=True)
    if not rows:
        raise TableError(path, None, "there are no rows")
    top, headings = rows[:_TOP], _class_headings(rows[:_TOP])
    column = next((c for c in optional[:2] if any(row.cells[c] for row in rows)), "")
    if not column and len(headings) < 2:
        raise TableError(path, None, 'there is no "label" column, nor one for each class')
    # Beside a column for each class, a label may well be the true one, and would score 100%.
    is_wide = (
        not column
        or _are_all_classes(top, headings)
        or (column == "label" and _are_headings(top, headings))
    )
    said: defaultdict[str, Said] = defaultdict(dict)
    for row in rows:
        own = _wide_row(path, row, headings) if is_wide else _narrow_row(path, row, column)
        _add(path, row, said[row.cells["file"]], own)
    files = [file for file, own in said.items() if own]
    if not files:
        raise TableError(path, None, "no row has a label")
    sure = [None not in said[file].values() for file in files]
    if any(sure) and not all(sure):
        raise TableError(path, None, f"{files[sure.index(False)]} has no confidence, as others do")
    return files, _ranked([said[file] for file in files], has_probabilities=all(sure))


def _class_headings(rows: Sequence[Row]) -> dict[str, str]:
    """The class of each column that may hold probabilities: those like "p_wren", or else all."""

    def is_numeric(heading: str) -> bool:
        cells = [row.others[heading] for row in rows if row.others[heading] not in MISSING]
        return 2 * sum(share(cell) is not None for cell in cells) > len(cells)

    numeric = list(filter(is_numeric, rows[0].others))
    prefixed = {heading: match for heading in numeric if (match := _PREFIX.match(heading))}
    if len(prefixed) > 1:
        return {heading: tidy(heading[match.end() :]) for heading, match in prefixed.items()}
    return {h: unguarded(h) for h in numeric if heading_key(h) not in _NO_CLASS}


def _are_all_classes(rows: Sequence[Row], headings: Collection[str]) -> bool:
    """Whether the columns mostly add up to 1, as other figures would not."""
    totals = [sum(share(row.others[heading]) or 0 for heading in headings) for row in rows]
    return len(headings) > 1 and bool(np.isclose(totals, 1, atol=_ROUNDING).mean() > 0.5)


def _are_headings(rows: Sequence[Row], headings: Mapping[str, str]) -> bool:
    """Whether the labels have columns of their own, whatever the numbers in those are."""
    classes = {heading_key(name) for name in headings.values()}
    labels = {heading_key(row.cells["label"]) for row in rows if row.cells["label"] not in MISSING}
    return len(headings) > 1 and 2 * len(labels & classes) > len(labels)


def _wide_row(path: Path, row: Row, headings: Mapping[str, str]) -> Said:
    if all(row.others[heading] in MISSING for heading in headings):
        return {}
    said: Said = {name: _probability(path, row, row.others[h]) for h, name in headings.items()}
    return said if any(said.values()) else {}


def _narrow_row(path: Path, row: Row, column: str) -> Said:
    label, confidence = row.cells[column], row.cells["confidence"]
    if label in MISSING:
        return {}
    return {
        unguarded(label): None if confidence in MISSING else _probability(path, row, confidence)
    }


def _add(path: Path, row: Row, earlier: Said, said: Said) -> None:
    file = row.cells["file"]
    if any(earlier.get(label, value) != value for label, value in said.items()):
        raise TableError(path, row.number, f"{file} is listed twice, with different probabilities")
    earlier.update(said)
    if len(earlier) > 1 and None in earlier.values():
        first, second, *_ = earlier
        raise TableError(path, row.number, f'{file} is listed twice, as "{first}" and "{second}"')
    if (total := sum(filter(None, earlier.values()))) > 1 + _ROUNDING:
        cause = f"the probabilities of {file} add up to {total:.2f}, and must not pass 1"
        raise TableError(path, row.number, cause)


def _ranked(rows: Sequence[Said], *, has_probabilities: bool) -> Predictions:
    spellings = usual_spellings(label for row in rows for label in row)
    names = {name: place for place, name in enumerate(sorted(set(spellings.values())))}
    ranked = np.full((len(rows), max(map(len, rows))), -1, dtype=np.int32)
    probabilities = np.zeros(ranked.shape)
    for number, row in enumerate(rows):
        best_first = sorted(row.items(), key=lambda item: -(item[1] or 0))
        ranked[number, : len(row)] = [names[spellings[label]] for label, _ in best_first]
        probabilities[number, : len(row)] = [value or 0 for _, value in best_first]
    classes = [PhotoClass(id=place + 1, name=name) for name, place in names.items()]
    return Predictions(classes, ranked, probabilities if has_probabilities else None)


def _probability(path: Path, row: Row, cell: str) -> float:
    value = share(cell)
    if value is None or not 0 <= value <= 1:
        cause = f'"{cell}" is not a probability, such as 0.87 or 87% (logits need a softmax first)'
        raise TableError(path, row.number, cause)
    return value
