"""A spot check without the review page: a page of photos to look at, and a table to fill in."""

from collections import defaultdict
from itertools import count
from pathlib import Path

from finename.curation.class_names import ClassNames
from finename.curation.curator import Curator
from finename.curation.new_classes import NewClasses, Slip, new_classes
from finename.curation.spot_check import SpotCheck, current_spot_check, draw_spot_check, unit_of
from finename.curation.typed_answers import TypedAnswer, alternatives, is_verdict, means_yes
from finename.datasets.cells import MISSING
from finename.datasets.paths import locate
from finename.datasets.truth_table import unguarded
from finename.errors import FinenameError
from finename.labelling.opened import OpenRun
from finename.labelling.teaching import catch_up, is_behind
from finename.pages.rendering import write_page
from finename.pages.thumbnails import data_url
from finename.photos.errors import PhotoError
from finename.run.class_book import class_key
from finename.run.subjects import Subject
from finename.tables.reader import read_table
from finename.tables.text import TableError
from finename.tables.writer import write_csv
from finename.threads import in_threads

_SIDE = 400
# These mean yes to some people, and no or nothing to others.
_UNCLEAR = frozenset({"x", "-", "0", "1", "na", "n/a", "maybe", "probably", "skip"})
# A word that is said of so many classes is more likely a yes than a name.
_CLASSES_OF_A_YES = 3


def write_sheet(opened: OpenRun, size: int, *, of_frames: bool = False) -> Path:
    """Draw a check, and give its table. The page lies beside it, and no earlier one is replaced."""
    if is_behind(opened):  # Or else the refit that is due would soon make the check stale.
        catch_up(opened)
    check, book = draw_spot_check(opened, size, of_frames=of_frames), opened.run.class_book()
    rows = [opened.photos.row_of[digest] for digest in check.draw.digests]
    subjects = [opened.photos.subjects[row] for row in rows]
    subjects = [each._replace(box=None) for each in subjects] if of_frames else subjects
    unit = unit_of(opened, of_frames=of_frames)
    names = [book[class_id].name for class_id in check.draw.on_sheet.tolist()]
    tables = (opened.run.folder / f"spot-check-{number}.csv" for number in count(1))
    table = next(path for path in tables if not path.exists())

    def pictures(row: int) -> list[str]:
        """The subject, and then the frame that a box is in."""
        photos = opened.photos
        is_boxed = photos.subjects[row].box and not of_frames
        views = [photos.pixels, photos.frame] if is_boxed else [photos.frame]
        try:
            return [data_url(view(row, _SIDE), _SIDE) for view in views]
        except PhotoError:
            return []

    shown = zip(in_threads(pictures, rows, ahead=16), subjects, names, strict=True)
    page = table.with_suffix(".html")
    write_page(
        page,
        "spot_sheet.html",
        shown=shown,
        table=table.name,
        unit=unit,
        of_frames=check.is_of_frames,
    )
    columns = {
        "number": range(1, len(rows) + 1),
        "file": [each.photo.path for each in subjects],
        **({"box": list(map(_box_cell, subjects))} if unit == "subject" else {}),
        "label": names,
        "answer": [""] * len(rows),
    }
    write_csv(table, list(columns), zip(*columns.values(), strict=True), path_columns=["file"])
    return table


def read_sheet(
    opened: OpenRun, table: Path, reviewer: str | None, *, as_typed: bool = False
) -> tuple[SpotCheck, list[str]]:
    """Store its answers, unless any is unclear. The names are of classes that the run lacked."""
    if (check := current_spot_check(opened.run)) is None:
        raise FinenameError(f"The run in {opened.run.folder} has no spot check: use --draw first.")
    names = ClassNames.of(opened.run, opened.current_labels(), as_typed=as_typed)
    answers = _answers(opened, check, table, names)
    curator = Curator(opened.run, reviewer)
    labels = dict(zip(check.draw.digests, check.draw.on_sheet.tolist(), strict=True))
    new = new_classes(table, list(filter(None, answers.values())), names)
    if not as_typed:
        new.slips += _unknown_yes(answers, labels, new)
    ids = new.store(opened.run)
    for note in new.notes():
        opened.progress.note(note)
    chosen = {
        digest: [labels[digest]] if said is None else [ids[name] for name in said.names]
        for digest, said in answers.items()
    }
    if changed := _changed(opened, check, curator.reviewer, chosen):
        curator.label_groups((([digest], chosen[digest]) for digest in changed), "spot check")
    if not is_behind(opened):
        catch_up(opened)  # Only the views are written.
    return current_spot_check(opened.run) or check, new.names


def _changed(
    opened: OpenRun, check: SpotCheck, reviewer: str, chosen: dict[str, list[int]]
) -> list[str]:
    """Reading a sheet again must not take back what its reviewer has corrected since."""
    book = opened.run.class_book()
    said = opened.run.answers.in_force(drawn="spot check", after=check.draw.after_action)
    known = {e.digest: set(book.resolve_shares(e.shares)) for e in said if e.reviewer == reviewer}
    return [each for each, ids in chosen.items() if known.get(each) != set(map(book.resolve, ids))]


def _unknown_yes(
    answers: dict[str, TypedAnswer | None], labels: dict[str, int], new: NewClasses
) -> list[Slip]:
    """A sheet with no yes may have it in a language that we do not know."""
    if None in answers.values():
        return []
    said = list(filter(None, answers.values()))
    for name, own in new.classes.items():
        given = [each for each in said if each.names == (name,)]
        is_usual = 2 * len(given) > len(said) and own.name in new.names and not own.lineage
        if is_usual and len({labels[each.digest] for each in given}) >= _CLASSES_OF_A_YES:
            return [Slip(name, given[0].place, 'may mean "yes"')]
    return []


def _answers(
    opened: OpenRun, check: SpotCheck, table: Path, names: ClassNames
) -> dict[str, TypedAnswer | None]:
    """By digest: None for yes, or the names that were given, which are none for "cannot tell"."""
    drawn = dict(zip(check.draw.digests, check.draw.on_sheet.tolist(), strict=True))
    by_photo = defaultdict[str | None, dict[str, str]](dict)
    for each in (each for each in opened.photos.subjects if each.digest in drawn):
        by_photo[each.photo.digest][_box_cell(each)] = each.digest
    digests = {f.path: by_photo[f.digest] for f in opened.photos.files if f.digest in by_photo}
    rows = read_table(table, ["file", "answer"], ["label", "box"], may_be_blank=["answer"])
    root = opened.photos.folder.local_path or table.parent
    files = locate([row.cells["file"] for row in rows], table.parent, root, digests)
    answers: dict[str, TypedAnswer | None] = {}
    for row, file in zip(rows, files, strict=True):
        boxes, box = digests.get(file or "", {}), row.cells["box"]
        if len(boxes) > 1 and not box:
            cause = f'{file} has several boxes in the draw, so the "box" column must say which'
            raise TableError(table, row.number, cause)
        if not (digest := boxes.get(box) if box else next(iter(boxes.values()), None)):
            named = f"the box {box} of {row.cells['file']}" if box else row.cells["file"]
            raise TableError(table, row.number, f"{named} is not in the latest draw")
        if cell := row.cells["answer"]:
            try:
                said = _said(unguarded(cell), names)
            except FinenameError as error:
                raise TableError(table, row.number, str(error).rstrip(".")) from error
            label, own = unguarded(row.cells["label"]), names.book[drawn[digest]].name
            # The label was typed over, or the sheet is of an earlier draw of the same photos.
            if said is None and names.is_class(label) and not names.has_meant(label, drawn[digest]):
                cause = f'yes is said to "{label}", but the latest draw has "{own}": write the name'
                raise TableError(table, row.number, cause)
            answer = None if said is None else TypedAnswer(f"row {row.number}", digest, said, "")
            first = answers.setdefault(digest, answer)
            if (None if first is None else first.names) != said:
                raise TableError(table, row.number, f"{file} is listed twice, with two answers")
    if not answers:
        raise TableError(table, None, 'the "answer" column is empty')
    return answers


def _box_cell(subject: Subject) -> str:
    """As in `subjects.csv`: x, y, width and height, and for a video the frame."""
    if subject.box is None:
        return ""
    time = "" if subject.photo.frame is None else f" at {subject.photo.frame} ms"
    return " ".join(map(str, subject.box)) + time


def _said(cell: str, names: ClassNames) -> tuple[str, ...] | None:
    if means_yes(cell):
        return None
    is_unclear = class_key(cell).rstrip(".!") in _UNCLEAR or cell in MISSING - {"?"}
    if is_unclear or (is_verdict(cell) and not names.is_class(cell)) or not cell.strip(";|"):
        raise FinenameError(f'in place of "{cell}", write yes, the right name, or ? alone')
    return alternatives(cell, names.is_class)
