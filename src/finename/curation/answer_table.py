"""Reads the answers in a table, be it typed or a `labels.csv` that a person corrected."""

import re
from pathlib import Path

from finename.curation.class_names import ClassNames
from finename.curation.typed_answers import TypedAnswer, alternatives
from finename.datasets.cells import MISSING
from finename.datasets.labelled import left_out
from finename.datasets.paths import locate
from finename.datasets.truth_table import SYNONYMS, unguarded
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.photos.boxes import WHOLE_FRAME, Box
from finename.run.class_book import class_key
from finename.tables.numbers import number, share, with_plain_numbers
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

_SYNONYMS = {
    "file": SYNONYMS["file"],
    "label": [["answer"], *SYNONYMS["label"], ["species"]],
    "reviewer": [["annotator", "labeller", "labeler", "expert"]],
}
_OPTIONAL = (
    "reviewer",
    "class_id",
    "status",
    "machine_label",
    "reviewed_by",
    "frame",
    *Box._fields,
)
_BLANK = MISSING - {"?"}
_CLASS_ID = re.compile(r"(\d{1,9})(\.0)?")  # pandas makes decimals of a column with gaps.
# A spreadsheet may have rounded a box, or a new search moved it.
_LEAST_OVERLAP = 0.5


def read_answer_table(
    path: Path, opened: OpenRun, current: CurrentLabels, names: ClassNames, *, all_rows: bool
) -> list[TypedAnswer]:
    """A row with a box is about that subject, and any other about its photo."""
    rows = read_table(
        path, ["file", "label"], _OPTIONAL, synonyms=_SYNONYMS, may_be_blank=["label"]
    )
    rows = with_plain_numbers(path, rows, ["frame"])
    if not (labelled := [row for row in rows if row.cells["label"] not in _BLANK]):
        raise TableError(path, None, "no row has a label")
    rows = [row for row in labelled if all_rows or not _is_unchanged(row, names)]
    if unchanged := len(labelled) - len(rows):
        opened.progress.note(
            f"Passed over the rows whose label is as finename wrote it ({unchanged:,}): "
            "--all-rows confirms them too."
        )
    digests = {file.path: file.digest for file in opened.photos.files}
    root = opened.photos.folder.local_path or path.parent
    files = locate([row.file for row in rows], path.parent, root, digests)
    if strays := [row for row, file in zip(rows, files, strict=True) if file is None]:
        more = f" nor {len(strays) - 1:,} more of these" if len(strays) > 1 else ""
        cause = f"the run has no file {strays[0].cells['file']}{more}"
        cause += f", and its own are like {next(iter(digests))}"
        raise TableError(path, strays[0].number, cause)
    for note in left_out("files that failed", [f for f in files if f and not digests[f]]):
        opened.progress.note(note)
    placed = [
        (row, _about(path, row, photo, current))
        for row, file in zip(rows, files, strict=True)
        if (photo := digests[file or ""])
    ]
    if boxless := [row for row, digest in placed if digest is None]:
        if len(boxless) == len(placed):
            cause = f"{boxless[0].cells['file']} has no box there; draw a missed one in review"
            raise TableError(path, boxless[0].number, cause)
        for note in left_out("boxes that the run lacks", [f"row {r.number}" for r in boxless]):
            opened.progress.note(note)
    return [
        TypedAnswer(
            f"row {row.number}",
            digest,
            alternatives(_label(row, names), names.is_class),
            "" if row.cells["reviewer"] in MISSING else unguarded(row.cells["reviewer"]),
        )
        for row, digest in placed
        if digest
    ]


def _about(path: Path, row: Row, photo: str, current: CurrentLabels) -> str | None:
    """The digest of the row's box, or of its photo. None where the photo has no such box."""
    cells = [row.cells[column] for column in Box._fields]
    subjects = [current.subjects[each] for each in current.rows_by_photo[photo]]
    # A width and a height alone are those of the photo.
    if subjects[0].is_whole or all(cell in MISSING for cell in cells[:2]):
        return photo
    shares = [each for each in map(share, cells) if each is not None and 0 <= each <= 1]
    if len(shares) < len(cells):
        cause = "x, y, width and height must be shares of the frame, from 0 to 1"
        raise TableError(path, row.number, cause)
    box, frame = Box(*shares), number(row.cells["frame"])
    overlaps = {
        each.digest: box.overlap(each.box or WHOLE_FRAME)
        for each in subjects
        if frame is None or each.photo.frame in (None, frame)
    }
    best = max(overlaps, key=overlaps.__getitem__, default=None)
    if best and overlaps[best] >= _LEAST_OVERLAP:
        return best
    return photo if box == WHOLE_FRAME else None


def _label(row: Row, names: ClassNames) -> str:
    """A row that finename wrote confirms its class, whatever that has been called since."""
    class_id, label = _CLASS_ID.fullmatch(row.cells["class_id"]), unguarded(row.cells["label"])
    if class_id and _is_unchanged(row, names) and names.has_meant(label, int(class_id[1])):
        return names.book[int(class_id[1])].name
    return label


def _is_unchanged(row: Row, names: ClassNames) -> bool:
    """By the row's other cells, since the run may have moved on since the table was written."""
    cells = {column: unguarded(cell) for column, cell in row.cells.items()}
    if cells["machine_label"] not in MISSING and cells["reviewed_by"] in MISSING:
        return class_key(cells["label"]) == class_key(cells["machine_label"])
    class_id = _CLASS_ID.fullmatch(cells["class_id"])
    if class_id and cells["status"] in ("ok", "unsure", "unknown"):
        return names.has_meant(cells["label"], int(class_id[1]))
    return False
