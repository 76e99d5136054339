"""A spot check without the review page: a page of photos to look at, and a table to fill in."""

import re
from collections import defaultdict
from itertools import count
from pathlib import Path

from finename.curation.curator import Curator, find_class, tidy_name
from finename.curation.spot_check import SpotCheck, current_spot_check, draw_spot_check, unit_of
from finename.datasets.cells import entries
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
_YES = frozenset({"yes", "y", "yep", "yeah", "ok", "right", "correct", "true", "✓", "✔"})
_NO = frozenset({"no", "n", "nope", "wrong", "incorrect", "false", "✗", "✘"})
_CANNOT_TELL = frozenset(
    {"?", "??", "???", "cannot tell", "can't tell", "cant tell", "unsure", "not sure", "unknown"}
    | {"don't know", "dont know", "do not know", "no idea", "idk"}
)
# These mean yes to some people, and no or nothing to others.
_UNCLEAR = frozenset({"x", "-", "0", "1", "na", "n/a", "maybe", "probably", "skip"})
# What parts a verdict from the words after it, as in "no: robin".
_PAUSE = re.compile(r"[,;:|(\n]|\s[-\u2013\u2014]")


def write_sheet(opened: OpenRun, size: int) -> Path:
    """Draw a check, and give its table. The page lies beside it, and no earlier one is replaced."""
    if is_behind(opened):  # Or else the refit that is due would soon make the check stale.
        catch_up(opened)
    check, book = draw_spot_check(opened, size), opened.run.class_book()
    rows = [opened.photos.row_of[digest] for digest in check.draw.digests]
    subjects, unit = [opened.photos.subjects[row] for row in rows], unit_of(opened)
    names = [book[class_id].name for class_id in check.draw.ranked[:, 0].tolist()]
    tables = (opened.run.folder / f"spot-check-{number}.csv" for number in count(1))
    table = next(path for path in tables if not path.exists())

    def pictures(row: int) -> list[str]:
        """The subject, and then the frame that a box is in."""
        photos = opened.photos
        views = [photos.pixels, photos.frame] if photos.subjects[row].box else [photos.pixels]
        try:
            return [data_url(view(row, _SIDE), _SIDE) for view in views]
        except PhotoError:
            return []

    shown = zip(in_threads(pictures, rows, ahead=16), subjects, names, strict=True)
    page = table.with_suffix(".html")
    write_page(page, "spot_sheet.html", shown=shown, table=table.name, unit=unit)
    columns = {
        "number": range(1, len(rows) + 1),
        "file": [each.photo.path for each in subjects],
        **({"box": list(map(_box_cell, subjects))} if unit == "subject" else {}),
        "label": names,
        "answer": [""] * len(rows),
    }
    write_csv(table, list(columns), zip(*columns.values(), strict=True), path_columns=["file"])
    return table


def read_sheet(opened: OpenRun, table: Path, reviewer: str | None) -> tuple[SpotCheck, list[str]]:
    """Store its answers, unless any is unclear. The names are of classes that the run lacked."""
    if (check := current_spot_check(opened.run)) is None:
        raise FinenameError(f"The run in {opened.run.folder} has no spot check: use --draw first.")
    answers, book = _answers(opened, check, table), opened.run.class_book()
    curator = Curator(opened.run, reviewer)
    names = dict.fromkeys(name for said in answers.values() for name in said or ())
    new = [name for name in names if not find_class(book, name)]
    labels = dict(zip(check.draw.digests, check.draw.ranked[:, 0].tolist(), strict=True))
    ids = {name: curator.class_named(name).id for name in names}
    groups = [
        ([digest], [labels[digest]] if said is None else [ids[name] for name in said])
        for digest, said in answers.items()
    ]
    curator.label_groups(groups, "spot check")
    if not is_behind(opened):
        catch_up(opened)  # Only the views are written.
    return current_spot_check(opened.run) or check, new


def _answers(opened: OpenRun, check: SpotCheck, table: Path) -> dict[str, tuple[str, ...] | None]:
    """By digest: None for yes, or the names that were given, which are none for "cannot tell"."""
    book = opened.run.class_book()
    drawn = dict(zip(check.draw.digests, check.draw.ranked[:, 0].tolist(), strict=True))
    by_photo = defaultdict[str | None, dict[str, str]](dict)
    for each in (each for each in opened.photos.subjects if each.digest in drawn):
        by_photo[each.photo.digest][_box_cell(each)] = each.digest
    digests = {f.path: by_photo[f.digest] for f in opened.photos.files if f.digest in by_photo}
    rows = read_table(table, ["file", "answer"], ["label", "box"], may_be_blank=["answer"])
    root = opened.photos.folder.local_path or table.parent
    files = locate([row.cells["file"] for row in rows], table.parent, root, digests)
    answers: dict[str, tuple[str, ...] | None] = {}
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
                said = _said(cell)
            except FinenameError as error:
                raise TableError(table, row.number, str(error).rstrip(".")) from error
            label, own = unguarded(row.cells["label"]), book[drawn[digest]].name
            # The label was typed over, or the sheet is of an earlier draw of the same photos.
            if said is None and (shown := find_class(book, label)) and shown.name != own:
                cause = f'yes is said to "{label}", but the latest draw has "{own}": write the name'
                raise TableError(table, row.number, cause)
            if answers.setdefault(digest, said) != said:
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


def _said(cell: str) -> tuple[str, ...] | None:
    key = class_key(cell).rstrip(".!").replace("\u2019", "'")
    if key in _YES:
        return None
    if key in _CANNOT_TELL:
        return ()
    first = _PAUSE.split(key)[0].strip()
    if key in _UNCLEAR or first in _NO | _YES or key.endswith("?") or not entries(cell):
        raise FinenameError(f'in place of "{cell}", write yes, the right name, or ? alone')
    return tuple(map(tidy_name, entries(cell)))
