"""What the layouts share whose labels are in a CSV or TSV file beside the photos."""

import csv
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from finename.datasets.cells import number
from finename.datasets.layouts.annotations import parsing
from finename.photos.scan import scan
from finename.tables.reader import read_table
from finename.tables.text import MAX_TABLE_BYTES


def read_rows(
    path: Path, filled: Sequence[str], present: Sequence[str], optional: Sequence[str]
) -> Iterator[Mapping[str, str]]:
    """The columns that every row has `filled`, that must be `present`, and that are `optional`."""
    required = [*filled, *present]
    with parsing(path):
        if path.stat().st_size <= MAX_TABLE_BYTES:
            yield from (
                row.cells for row in read_table(path, required, optional, may_be_blank=present)
            )
            return
        # Gigabytes do not fit in memory, but nor can a spreadsheet have changed their form.
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","):
                cells = {column: row[column].strip() for column in required}
                yield {column: row.get(column, "").strip() for column in optional} | cells


def whole_number(cell: str) -> str:
    """Without the ".0" that pandas adds in a column that has gaps."""
    return cell if (value := number(cell)) is None else f"{value:.0f}"


def photo_finder(root: Path) -> Callable[[str], str]:
    """Gives a photo's path from its name, whatever its folder, extension and letter case.

    Mirrors and smaller editions of these datasets differ in all three. A name that is not found
    is given back as it is.
    """
    found: dict[str, str] = {}
    for file in scan(root):
        if not file.problem:
            found.setdefault(_stem(file.path), file.path)
    return lambda name: found.get(_stem(name), name)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path.replace("\\", "/")))[0].casefold()
