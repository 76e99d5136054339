"""Labels from a table with a row for each file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from finename.datasets.annotation_columns import AnnotationColumns
from finename.datasets.cells import MISSING, entries
from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.datasets.labels import are_names, tidy, usual_spellings
from finename.datasets.lineages import read_lineages
from finename.datasets.notes import UNLABELLED, disagreed, left_out, merged
from finename.datasets.paths import locate
from finename.datasets.splits import split_name
from finename.photos.scan import scan
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

SYNONYMS = {
    "file": [["path", "file path", "image path"], ["file name"], ["image", "photo"]],
    "label": [["true label", "class name"], ["class", "category"]],
    "split": [["subset", "partition"]],
}
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")  # As `write_csv` puts it in a run's labels.csv.


def read_truth_table(root: Path, truth: Path) -> LabelledSet:
    return match_truth_table(truth, [file.path for file in scan(root) if not file.problem], root)


def match_truth_table(
    truth: Path, files: Sequence[str], root: Path, listed_in: Path | None = None
) -> LabelledSet:
    """Read the labels of files that are already known. Neither they nor `root` need exist.

    Args:
        truth: A table with `file` and `label`.
        files: Paths from `root`. Each photo's `file` is one of them, spelled as it is here.
        root: The photo folder. Where that is not known, give the table's own folder.
        listed_in: What messages name as the place of the files, such as a run or a table of
            predictions. The default is `root`.
    """
    rows = _labelled_rows(truth)
    found = locate([row.cells["file"] for row in rows], truth.parent, root, files)
    matched = [(row, file) for row, file in zip(rows, found, strict=True) if file]
    unmatched = [row.cells["file"] for row, file in zip(rows, found, strict=True) if not file]
    _check_overlap(truth, listed_in or root, len(matched), unmatched, files)

    typed = {cell: unguarded(cell) for cell in {row.cells["label"] for row, _ in matched}}
    spellings = usual_spellings(typed[row.cells["label"]] for row, _ in matched)
    labels = {cell: spellings[label] for cell, label in typed.items()}
    columns = AnnotationColumns([row.others for row, _ in matched])
    photos = [
        (row, columns.photo(file, labels[row.cells["label"]], _split(row), row.others))
        for row, file in matched
    ]
    lineages, disputed = read_lineages((photo.label, row.others) for row, photo in photos)
    boxless = [photo.file for row, photo in photos if columns.has_bad_box(photo, row.others)]
    notes = [
        *left_out(f"rows whose photo is not in {listed_in or root}", unmatched),
        *left_out(UNLABELLED, sorted(set(files).difference(found))),
        *left_out("boxes that are not four numbers of pixels round an area", boxless),
        *merged(spellings),
        *disagreed(disputed),
    ]
    return LabelledSet(
        root,
        "truth table",
        _once_each(truth, photos),
        _aliases(photos),
        notes,
        lineages=lineages,
        has_names=are_names(spellings),
    )


def _labelled_rows(truth: Path) -> list[Row]:
    rows = read_table(
        truth,
        ["file", "label"],
        ["split", "aliases"],
        synonyms=SYNONYMS,
        may_be_blank=["label"],
        keep_others=True,
    )
    if labelled := [row for row in rows if row.cells["label"] not in MISSING]:
        return labelled
    raise TableError(truth, None, "no row has a label")


def _check_overlap(
    truth: Path, place: Path, matches: int, unmatched: Sequence[str], files: Sequence[str]
) -> None:
    """A table may cover part of a folder, or a folder hold part of a table, but not both."""
    if matches and (matches >= len(unmatched) or 2 * matches >= len(files)):
        return
    held = f'the photos there are like "{files[0]}"' if files else "it holds no photos"
    cause = (
        f"{matches:,} of its {matches + len(unmatched):,} files are in {place};"
        f' it lists "{unmatched[0]}", and {held}'
    )
    raise TableError(truth, None, cause)


def unguarded(cell: str) -> str:
    """A name as it was before it was made safe for a spreadsheet."""
    return tidy(_FORMULA_GUARD.sub("", cell))


def _split(row: Row) -> str | None:
    return None if row.cells["split"] in MISSING else split_name(row.cells["split"])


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
        for alias in entries(cell):
            if alias != label:
                aliases[label][alias] = None
    return {label: tuple(names) for label, names in aliases.items()}
