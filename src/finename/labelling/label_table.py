"""Labels as a CSV file."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path

from finename.labelling.results import Label
from finename.tables.writer import write_csv

_COLUMNS = [field.name for field in fields(Label)]


def write_labels(
    path: Path, labels: Iterable[Label], splits: Mapping[str, str] | None = None
) -> None:
    """`splits`, by file, make a last column."""
    columns = [*_COLUMNS, "split"] if splits else _COLUMNS

    def cell(label: Label, column: str) -> object:
        if splits and column == "split":
            return splits.get(label.file)
        if column == "runners_up":
            return "; ".join(f"{name} ({share:.2f})" for name, share in label.runners_up)
        if column in ("reviewed_by", "decisive_frames"):
            return "; ".join(getattr(label, column))
        return getattr(label, column)

    rows = ([cell(label, column) for column in columns] for label in labels)
    write_csv(path, columns, rows, path_columns=["file"])
