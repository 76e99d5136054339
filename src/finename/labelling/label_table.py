"""Labels as a CSV file."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from finename.labelling.results import Label
from finename.tables.writer import write_csv

_COLUMNS = [field.name for field in fields(Label)]


def write_labels(path: Path, labels: Iterable[Label]) -> None:
    def cell(label: Label, column: str) -> object:
        if column == "runners_up":
            return "; ".join(f"{name} ({share:.2f})" for name, share in label.runners_up)
        if column in ("reviewed_by", "decisive_frames"):
            return "; ".join(getattr(label, column))
        return getattr(label, column)

    rows = ([cell(label, column) for column in _COLUMNS] for label in labels)
    write_csv(path, _COLUMNS, rows, path_columns=["file"])
