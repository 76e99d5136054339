"""Answers that were given elsewhere, taken into a run: all of a file's, or none."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from finename.curation.class_names import ClassNames
from finename.curation.curator import Curator, reviewers_by_key
from finename.curation.label_studio import is_json, read_label_studio
from finename.curation.new_classes import NewClasses, new_classes
from finename.curation.typed_answers import TypedAnswer, alternatives, tidy_name
from finename.datasets.cells import MISSING
from finename.datasets.labelled import left_out
from finename.datasets.paths import locate
from finename.datasets.truth_table import SYNONYMS, unguarded
from finename.errors import FinenameError, as_clause
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.opened import OpenRun
from finename.naming.spelling import spelling_key
from finename.photos.boxes import WHOLE_FRAME, Box
from finename.run.answers import Shares
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass
from finename.tables.numbers import number, share, with_plain_numbers
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError, read_lines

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


@dataclass(frozen=True)
class Imported:
    added: int
    # Those that the run had already.
    known: int
    new_classes: NewClasses


def import_answers(
    opened: OpenRun,
    path: Path,
    reviewer: str | None = None,
    *,
    all_rows: bool = False,
    as_typed: bool = False,
    dry_run: bool = False,
) -> Imported:
    """From a table or from Label Studio. `reviewer` gave those for which the file names nobody.

    With `all_rows`, the rows of a `labels.csv` that nobody changed count as confirmed. A name
    that looks like a slip stops the import, unless it is to be taken `as_typed`.
    """
    current, curator = opened.current_labels(), Curator(opened.run, reviewer)
    names = ClassNames.of(opened.run, current, as_typed=as_typed)
    if is_json(text := "".join(read_lines(path))):
        typed = read_label_studio(path, text, opened, names.is_class)
        # Label Studio mostly knows people by a number, for which a name is better.
        if reviewer and len({each.reviewer for each in typed}) == 1:
            typed = [each._replace(reviewer="") for each in typed]
    else:
        typed = _read_answer_table(path, opened, current, names, all_rows=all_rows)
    spelt = reviewers_by_key(opened.run)
    checked = _checked(path, typed, curator.reviewer, spelt)
    is_known = _knowledge(opened, current, names)
    placed = (each for said in checked for each in _on_subjects(said, current, names, is_known))
    answers = _once_each(path, placed, names)
    new = [each for each in answers if not is_known(each)]

    imported = Imported(len(new), len(answers) - len(new), new_classes(path, new, names))
    for note in imported.new_classes.notes():
        opened.progress.note(note)
    if dry_run:
        return imported
    ids = imported.new_classes.store(opened.run)
    labels: defaultdict[str, dict[str, Shares]] = defaultdict(dict)
    for each in new:
        chosen = dict.fromkeys(ids[name] for name in each.names)
        labels[each.reviewer][each.digest] = {class_id: 1 / len(chosen) for class_id in chosen}
    opened.run.answers.record_each("imported", labels)
    return imported


def _read_answer_table(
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


def _checked(
    path: Path, typed: Sequence[TypedAnswer], nobody: str, spelt: dict[str, str]
) -> Iterator[TypedAnswer]:
    """With each reviewer spelt one way. New ones are added to `spelt`."""
    for each in typed:
        try:
            who = tidy_name(each.reviewer or nobody)
        except FinenameError as error:
            raise TableError(path, None, f"{each.place}: {as_clause(error)}") from error
        yield each._replace(reviewer=spelt.setdefault(class_key(who), who))


def _on_subjects(
    answer: TypedAnswer,
    current: CurrentLabels,
    names: ClassNames,
    is_known: Callable[[TypedAnswer], bool],
) -> list[TypedAnswer]:
    """What is said of a photo is said of its main subject. That it is empty deletes every box."""
    if (rows := current.rows_by_photo.get(answer.digest)) is None:
        return [answer]
    of_row = {row: answer._replace(digest=current.subjects[row].digest) for row in rows}

    def is_nothing(name: str) -> bool:
        return (names.find(name) or PhotoClass(id=0, name=name)).is_nothing

    if answer.names and all(map(is_nothing, answer.names)):
        return list(of_row.values())
    # Where its box has been deleted since an earlier import, it must not pass on to the next.
    earlier = [each for row, each in of_row.items() if current.is_deleted[row] and is_known(each)]
    return earlier[:1] or [of_row[rows[0]]]


def _meaning(name: str, names: ClassNames) -> int | str:
    found = names.find(name)
    return found.id if found else spelling_key(name)


def _once_each(path: Path, answers: Iterator[TypedAnswer], names: ClassNames) -> list[TypedAnswer]:
    def meaning(answer: TypedAnswer) -> set[int | str]:
        return {_meaning(name, names) for name in answer.names}

    firsts: dict[tuple[str, str], TypedAnswer] = {}
    for each in answers:
        first = firsts.setdefault((each.digest, each.reviewer), each)
        if meaning(first) != meaning(each):
            cause = (
                f"{each.reviewer} gives one subject two answers, in {first.place} and {each.place}"
            )
            raise TableError(path, None, cause)
    return list(firsts.values())


def _knowledge(
    opened: OpenRun, current: CurrentLabels, names: ClassNames
) -> Callable[[TypedAnswer], bool]:
    """What was imported before stays out, so that it cannot undo a later answer or a rename."""
    imported = opened.run.answers.in_force(drawn="imported")
    before = {(each.digest, each.reviewer): each.shares for each in imported}
    now = {
        (each.digest, each.reviewer): set(each.shares)
        for agreed in current.reviewed.values()
        for each in agreed.answers
    }

    def is_known(answer: TypedAnswer) -> bool:
        key, said = (answer.digest, answer.reviewer), answer.names
        if now.get(key) == {_meaning(name, names) for name in said}:
            return True
        return (
            key in before
            and all(any(names.has_meant(name, each) for name in said) for each in before[key])
            and all(any(names.has_meant(name, each) for each in before[key]) for name in said)
        )

    return is_known
