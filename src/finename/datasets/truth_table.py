"""Labels from a table with a row for each file.

Boxes, parts, attributes and groups are extras, so none of them is ever a reason to refuse a table.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from finename.datasets.cells import (
    MISSING,
    are_names,
    entries,
    heading_key,
    tidy,
    usual_spellings,
)
from finename.datasets.labelled import (
    UNLABELLED,
    Box,
    LabelledPhoto,
    LabelledSet,
    left_out,
    merged,
    with_example,
)
from finename.datasets.lineages import HIERARCHY_HEADINGS, read_lineages
from finename.datasets.paths import locate
from finename.datasets.splits import split_name
from finename.photos.scan import scan
from finename.tables.numbers import number, with_plain_numbers
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

SYNONYMS = {
    "file": [["path", "file path", "image path"], ["file name"], ["image", "photo"]],
    "label": [["true label", "class name"], ["class", "category"]],
    "split": [["subset", "partition"]],
}
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")  # As `write_csv` puts it in a run's labels.csv.

_CORNERS = [
    ("xmin", "ymin", "xmax", "ymax"),
    ("x1", "y1", "x2", "y2"),
    ("left", "top", "right", "bottom"),
]
_CORNER_AND_SIZE = [("x", "y", "width", "height"), ("x", "y", "w", "h")]
_GROUPS = ("lesionid", "lesion", "observationid", "observation", "groupid", "group")
_LARGEST_MEAN_GROUP = 50
_PART_X = re.compile(r"(.+?)[\s_.-]+x", re.IGNORECASE)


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
    rows, unclear = _with_numbers(truth, _labelled_rows(truth))
    found = locate([row.file for row in rows], truth.parent, root, files)
    matched = [(row, file) for row, file in zip(rows, found, strict=True) if file]
    unmatched = [row.cells["file"] for row, file in zip(rows, found, strict=True) if not file]
    _check_overlap(truth, listed_in or root, len(matched), unmatched, files)

    typed = {cell: unguarded(cell) for cell in {row.cells["label"] for row, _ in matched}}
    spellings = usual_spellings(typed[row.cells["label"]] for row, _ in matched)
    labels = {cell: spellings[label] for cell, label in typed.items()}
    columns = _AnnotationColumns([row.others for row, _ in matched])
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
        *unclear,
        *merged(spellings),
        *with_example("Took the commonest hierarchy of each label that has several", disputed),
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


def unguarded(cell: str) -> str:
    """A name as it was before it was made safe for a spreadsheet."""
    return tidy(_FORMULA_GUARD.sub("", cell))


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


def _with_numbers(truth: Path, rows: list[Row]) -> tuple[list[Row], list[str]]:
    """With a note on each column whose numbers could be read in two ways."""
    notes = []
    for heading in rows[0].others:
        try:
            rows = with_plain_numbers(truth, rows, [heading])
        except TableError as error:
            notes.append(str(error))
    return rows, notes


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


class _AnnotationColumns:
    """Which heading holds what, in rows that all have the same headings."""

    def __init__(self, rows: Sequence[Mapping[str, str]]) -> None:
        headings = {heading_key(heading): heading for heading in rows[0]}
        corners = _box_headings(headings, _CORNERS)
        self._box = corners or _box_headings(headings, _CORNER_AND_SIZE)
        self._box_has_size = not corners
        self._parts = _part_headings({k: h for k, h in headings.items() if h not in self._box})
        self._attributes = headings.get("attributes")
        self._group = _group_heading(headings, rows)
        taken = {*self._box, *sum(self._parts.values(), ()), self._attributes}
        self._others = [
            heading
            for heading in rows[0]
            if heading not in taken and heading_key(heading) not in HIERARCHY_HEADINGS
        ]

    def photo(
        self, file: str, label: str, split: str | None, row: Mapping[str, str]
    ) -> LabelledPhoto:
        group = row[self._group] if self._group else ""
        return LabelledPhoto(
            file,
            label,
            split,
            {heading: row[heading] for heading in self._others},
            box=self._read_box(row),
            parts=self._read_parts(row),
            attributes=entries(row[self._attributes]) if self._attributes else (),
            group=None if group in MISSING else group,
        )

    def has_bad_box(self, photo: LabelledPhoto, row: Mapping[str, str]) -> bool:
        return photo.box is None and any(row[heading] not in MISSING for heading in self._box)

    def _read_box(self, row: Mapping[str, str]) -> Box | None:
        values = [value for heading in self._box if (value := number(row[heading])) is not None]
        # Numbers that are all this small are fractions of a size that the table does not give.
        if len(values) != len(Box._fields) or max(values) <= 1:
            return None
        box = Box.from_size(*values) if self._box_has_size else Box(*values)
        return box if box.left < box.right and box.top < box.bottom else None

    def _read_parts(self, row: Mapping[str, str]) -> dict[str, tuple[float, float]]:
        points = {name: (number(row[x]), number(row[y])) for name, (x, y) in self._parts.items()}
        # Tools write a hidden part as 0, 0 or as -1, -1.
        return {
            name: (x, y)
            for name, (x, y) in points.items()
            if x is not None and y is not None and min(x, y) >= 0 and max(x, y) > 1
        }


def _box_headings(headings: Mapping[str, str], forms: Sequence[Sequence[str]]) -> list[str]:
    """The first four headings of one form with one prefix, such as "head_xmin" to "head_ymax"."""
    for form in forms:
        for prefix in (key.removesuffix(form[0]) for key in headings if key.endswith(form[0])):
            if all(prefix + ending in headings for ending in form):
                return [headings[prefix + ending] for ending in form]
    return []


def _part_headings(headings: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    names = {match[1]: h for h in headings.values() if (match := _PART_X.fullmatch(h))}
    return {
        name.replace("_", " ").lower(): (x, y)
        for name, x in names.items()
        if (y := headings.get(heading_key(name) + "y"))
    }


def _group_heading(headings: Mapping[str, str], rows: Sequence[Mapping[str, str]]) -> str | None:
    key = next((key for key in _GROUPS if key in headings), None)
    if key != "group":
        return key and headings[key]
    # A few large groups, such as "adult" and "young", are slices, and are meant to span splits.
    cells = [cell for row in rows if (cell := row[headings[key]]) not in MISSING]
    return headings[key] if len(cells) <= _LARGEST_MEAN_GROUP * len(set(cells)) else None
