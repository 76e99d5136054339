"""Boxes in a table with a row for each, such as a run's own subjects.csv."""

from pathlib import Path

from finename.datasets.cells import MISSING, heading_key
from finename.subjects.box_files.entries import (
    USUAL_THRESHOLD,
    BoxError,
    Entry,
    Listing,
    box_in_shares,
    means_empty,
)
from finename.tables.header import Synonyms
from finename.tables.numbers import share, with_plain_numbers
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

_BOX = ("x", "y", "width", "height")
_SYNONYMS: Synonyms = {
    "file": [("file name", "file path", "path", "image", "photo")],
    "x": [("left", "x min")],
    "y": [("top", "y min")],
    "width": [("w",)],
    "height": [("h",)],
    "confidence": [("conf",)],
    "label": [("category", "class", "species")],
}


def read_box_table(path: Path) -> Listing:
    optional = ("score", "confidence", "label", "status", "frame")
    rows = read_table(
        path, ("file", *_BOX), optional, synonyms=_SYNONYMS, may_be_blank=_BOX, keep_others=True
    )
    # A run's boxes have been chosen already, and its confidence is that of the label.
    is_of_a_run = any(heading_key(heading) == "classid" for r in rows[:1] for heading in r.others)
    columns = ("score",) if is_of_a_run else ("score", "confidence")
    scored_by = next((c for c in columns if any(r.cells[c] not in MISSING for r in rows)), None)
    entries: dict[str, Entry] = {}
    for row in with_plain_numbers(path, rows, ["frame"] if is_of_a_run else []):
        file = row.file
        try:
            _add(entries.setdefault(file, Entry(file)), row, scored_by, is_of_a_run)
        except BoxError as error:
            raise TableError(path, row.number, str(error)) from error
    threshold = USUAL_THRESHOLD if scored_by and not is_of_a_run else None
    return Listing(list(entries.values()), threshold)


def _add(entry: Entry, row: Row, scored_by: str | None, is_of_a_run: bool) -> None:
    label = row.cells["label"]
    # NaN is what a calculation that failed leaves, and must not pass for an empty frame.
    has_box = any(row.cells[c] not in MISSING - {"NaN", "nan", "?"} for c in _BOX)
    if means_empty(label) or (label in MISSING and not has_box):
        if row.cells["status"] == "unsure":
            entry.doubt = "unsure whether it is empty"
    elif not has_box:
        entry.doubt = "a label without a box"
    else:
        x, y, width, height = (_number(row, column) for column in _BOX)
        score = _number(row, scored_by) if scored_by and row.cells[scored_by] not in MISSING else 1
        time = round(_number(row, "frame")) if is_of_a_run and row.cells["frame"] else 0
        entry.add(box_in_shares((x, y, width, height)), score, label, time)


def _number(row: Row, column: str) -> float:
    cell = row.cells[column]
    value = share(cell)
    if value is None:
        cause = f'"{cell[:40]}" is not a number' if cell else "is empty"
        raise BoxError(f"the {column} {cause}")
    return value
