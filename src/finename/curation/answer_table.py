"""Answers from a table, which may be a run's own `labels.csv` with some labels changed."""

import re
from pathlib import Path

from finename.curation.class_names import ClassNames
from finename.curation.typed_answers import TypedAnswer, alternatives
from finename.datasets.cells import MISSING
from finename.datasets.notes import left_out
from finename.datasets.paths import locate
from finename.datasets.truth_table import SYNONYMS, unguarded
from finename.labelling.opened import OpenRun
from finename.run.class_book import class_key
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

_SYNONYMS = {
    "file": SYNONYMS["file"],
    "label": [["answer"], *SYNONYMS["label"], ["species"]],
    "reviewer": [["annotator", "labeller", "labeler", "expert"]],
}
_OPTIONAL = ("reviewer", "class_id", "status", "machine_label", "reviewed_by")
_BLANK = MISSING - {"?"}
_CLASS_ID = re.compile(r"(\d{1,9})(\.0)?")  # pandas makes decimals of a column with gaps.


def read_answer_table(
    path: Path, opened: OpenRun, names: ClassNames, *, all_rows: bool
) -> list[TypedAnswer]:
    rows = read_table(
        path, ["file", "label"], _OPTIONAL, synonyms=_SYNONYMS, may_be_blank=["label"]
    )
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
    files = locate([row.cells["file"] for row in rows], path.parent, root, digests)
    if strays := [row for row, file in zip(rows, files, strict=True) if file is None]:
        more = f" nor {len(strays) - 1:,} more of these" if len(strays) > 1 else ""
        cause = f"the run has no file {strays[0].cells['file']}{more}"
        cause += f", and its own are like {next(iter(digests))}"
        raise TableError(path, strays[0].number, cause)
    for note in left_out("files that failed", [f for f in files if f and not digests[f]]):
        opened.progress.note(note)
    return [
        TypedAnswer(
            f"row {row.number}",
            digest,
            alternatives(unguarded(row.cells["label"]), names.is_class),
            "" if row.cells["reviewer"] in MISSING else unguarded(row.cells["reviewer"]),
        )
        for row, file in zip(rows, files, strict=True)
        if (digest := digests[file or ""])
    ]


def _is_unchanged(row: Row, names: ClassNames) -> bool:
    """By the row's other cells, since the run may have moved on since the table was written."""
    cells = {column: unguarded(cell) for column, cell in row.cells.items()}
    if cells["machine_label"] not in MISSING and cells["reviewed_by"] in MISSING:
        return class_key(cells["label"]) == class_key(cells["machine_label"])
    class_id = _CLASS_ID.fullmatch(cells["class_id"])
    if class_id and cells["status"] in ("ok", "unsure", "unknown"):
        return names.has_meant(cells["label"], int(class_id[1]))
    return False
