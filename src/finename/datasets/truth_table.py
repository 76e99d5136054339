"""Labels from a table with a row for each file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.labels import tidy, usual_spellings
from finename.datasets.notes import left_out, merged
from finename.datasets.paths import locate
from finename.datasets.splits import split_name
from finename.photos.scan import scan
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

_SYNONYMS = {
    "file": [["path", "file path", "image path"], ["file name"], ["image", "photo"]],
    "label": [["true label", "class name"], ["class", "category"]],
    "split": [["subset", "partition"]],
}
# How R, pandas, spreadsheets and people write a missing value. "None" may well be a class.
_MISSING = frozenset({"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")  # As `write_csv` puts it in a run's labels.csv.


def read_truth_table(root: Path, truth: Path) -> LabelledSet:
    files = [file.path for file in scan(root) if not file.problem]
    rows = read_table(
        truth,
        ["file", "label"],
        ["split", "aliases"],
        synonyms=_SYNONYMS,
        may_be_blank=["label"],
        keep_others=True,
    )
    rows = [row for row in rows if row.cells["label"] not in _MISSING]
    if not rows:
        raise TableError(truth, None, "no row has a label")
    found = locate([row.cells["file"] for row in rows], truth.parent, root, files)
    matched = [(row, file) for row, file in zip(rows, found, strict=True) if file]
    unmatched = [row.cells["file"] for row, file in zip(rows, found, strict=True) if not file]
    _check_overlap(truth, root, len(matched), unmatched, files)

    spellings = usual_spellings(_label(row) for row, _ in matched)
    photos = [(row, _photo(row, file, spellings)) for row, file in matched]
    notes = [
        *left_out(f"rows whose photo is not in {root}", unmatched),
        *left_out("photos that have no label", sorted(set(files).difference(found))),
        *merged(spellings),
    ]
    return LabelledSet(root, "truth table", _once_each(truth, photos), _aliases(photos), notes)


def _check_overlap(
    truth: Path, root: Path, matches: int, unmatched: Sequence[str], files: Sequence[str]
) -> None:
    """A table may cover part of a folder, or a folder hold part of a table, but not both."""
    if matches and (matches >= len(unmatched) or 2 * matches >= len(files)):
        return
    held = f'the photos there are like "{files[0]}"' if files else "it holds no photos"
    cause = (
        f"{matches:,} of its {matches + len(unmatched):,} files are in {root};"
        f' it lists "{unmatched[0]}", and {held}'
    )
    raise TableError(truth, None, cause)


def _label(row: Row) -> str:
    return tidy(_FORMULA_GUARD.sub("", row.cells["label"]))


def _photo(row: Row, file: str, spellings: Mapping[str, str]) -> LabelledPhoto:
    split = None if row.cells["split"] in _MISSING else split_name(row.cells["split"])
    return LabelledPhoto(file, spellings[_label(row)], split, row.others)


def _once_each(truth: Path, photos: Iterable[tuple[Row, LabelledPhoto]]) -> list[LabelledPhoto]:
    firsts: dict[str, tuple[Row, LabelledPhoto]] = {}
    for row, photo in photos:
        first_row, first = firsts.setdefault(photo.file, (row, photo))
        for here, there in ((photo.label, first.label), (photo.split, first.split)):
            if here != there:
                cause = (
                    f'{photo.file} is listed twice, as "{here or ""}" here'
                    f' and as "{there or ""}" in row {first_row.number}'
                )
                raise TableError(truth, row.number, cause)
    return [firsts[file][1] for file in sorted(firsts)]


def _aliases(photos: Collection[tuple[Row, LabelledPhoto]]) -> dict[str, tuple[str, ...]]:
    aliases: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for label, cell in dict.fromkeys((photo.label, row.cells["aliases"]) for row, photo in photos):
        for alias in map(tidy, re.split(r"[;|\n]", cell)):
            if alias not in _MISSING and alias != label:
                aliases[label][alias] = None
    return {label: tuple(names) for label, names in aliases.items()}
