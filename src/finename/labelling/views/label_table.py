"""Labels as CSV files: a row for each file, and a row for each subject."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path

from finename.labelling.labels.current import CurrentLabels
from finename.labelling.results import Label
from finename.photos.boxes import WHOLE_FRAME, Box
from finename.run.files import FileRecord
from finename.tables.writer import write_csv

_COLUMNS = [field.name for field in fields(Label)]


def write_labels(
    path: Path, labels: Iterable[Label], splits: Mapping[str, str] | None = None
) -> None:
    write_csv(path, *label_table(labels, splits), path_columns=["file"])


def label_table(
    labels: Iterable[Label], splits: Mapping[str, str] | None = None
) -> tuple[list[str], Iterator[list[object]]]:
    """The header and the rows. `splits`, by file, make a last column."""
    columns = [*_COLUMNS, "split"] if splits else _COLUMNS

    def cell(label: Label, column: str) -> object:
        if splits and column == "split":
            return splits.get(label.file)
        if column == "runners_up":
            return "; ".join(f"{name} ({share:.2f})" for name, share in label.runners_up)
        if column in ("reviewed_by", "decisive_frames"):
            return "; ".join(getattr(label, column))
        return getattr(label, column)

    return columns, ([cell(label, column) for column in columns] for label in labels)


def write_subjects(path: Path, current: CurrentLabels, files: Sequence[FileRecord]) -> None:
    header, rows = subject_table(current, files)
    write_csv(path, header, (cells for _, cells in rows), path_columns=["file"])


def subject_table(
    current: CurrentLabels, files: Sequence[FileRecord]
) -> tuple[list[str], Iterator[tuple[int, list[object]]]]:
    """The header, and each subject's row in `current` with its cells."""
    header = [
        *("file", *Box._fields, "label", "class_id", "confidence", "status", "safe_name"),
        *("found_by", "score", "track", "frame", "reviewed_by"),
    ]

    def rows_of(file: FileRecord) -> Iterator[tuple[int, list[object]]]:
        for row in current.rows_by_photo.get(file.digest or "", ()):
            if not current.is_present[row]:
                continue
            subject, label = current.subjects[row], current.subject_labels[row]
            influence = current.weighing.influences.get(subject.digest)
            cells = [
                *(file.path, *(subject.box or WHOLE_FRAME)),
                *(label.label, label.class_id, label.confidence, label.status, label.safe_name),
                *((subject.found_by, subject.score) if subject.box else ("whole frame", None)),
                influence and influence.track,
                subject.photo.frame,
                "; ".join(label.reviewed_by),
            ]
            yield row, cells

    return header, (row for file in files for row in rows_of(file))
