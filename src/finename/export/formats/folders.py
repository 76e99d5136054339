"""A folder for each class. A later export brings it up to date, and touches only its own files."""

import os
import posixpath
import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from finename.datasets.labelled import left_out, with_example
from finename.errors import FinenameError
from finename.export.destination import check_place
from finename.export.ledger import LEDGER, Ledger, Origin, open_ledger
from finename.export.options import Files, Options
from finename.export.safe_names import folder_names, shortened, unused_name
from finename.export.selection import Item, Selection
from finename.labelling.opened import OpenRun
from finename.methods.diagnostics.train_test import SET_ASIDE, TEST, TRAIN
from finename.photos.errors import PhotoError
from finename.photos.scan import is_skipped

# What torchvision's ImageFolder takes for a picture, of the types that a run can hold.
_TRAINABLE = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
_MOST_STEM_BYTES = 200
_JPEG_QUALITY = 95
_DRAWN_ANEW = (Files.JPEG, Files.CROP)


def check(opened: OpenRun, output: Path, options: Options) -> None:
    check_place(opened, output)
    root = opened.photos.folder.local_path
    if root is None and options.files not in _DRAWN_ANEW:
        raise FinenameError("Photos at a URL cannot be copied or linked: add --files jpeg.")
    for held in filter(None, (root, opened.run.folder)):
        if held.resolve().is_relative_to(output.resolve()):
            raise FinenameError(f"{output} holds {held}: give --output a folder of its own.")
    is_used = output.is_dir() and not all(is_skipped(each.name) for each in output.iterdir())
    if is_used and not (output / LEDGER).is_file() and not options.overwrite:
        raise FinenameError(
            f"{output} holds other files: give --output an empty folder, or add --overwrite."
        )


def write(selection: Selection, output: Path) -> list[Item]:
    how = selection.options.files or Files.COPY
    planned = _planned(selection, how)
    with open_ledger(output) as ledger:
        theirs = list(filter(ledger.is_users, planned))
        if theirs and not selection.options.overwrite:
            raise FinenameError(
                f"{output / theirs[0]} is not as an export left it: move it, or add --overwrite."
            )
        remove_outdated(selection, ledger, planned)
        written, unread = [], []
        with selection.opened.progress.task("Filling the class folders", len(planned)) as advance:
            for path, item in planned.items():
                try:
                    origin = origin_of(selection, item, how)
                    if ledger.ours.get(path) != origin:
                        ledger.place(path, origin, partial(_make, selection, item, origin))
                    written.append(item)
                except PhotoError as error:
                    unread.append(f"{item.record.path} ({error})")
                advance(1)
    selection.note(left_out("files that cannot be read", unread))
    if how not in _DRAWN_ANEW:
        awkward = [item.record.path for item in written if not _is_trainable(item)]
        event = "For training add --files jpeg, as ImageFolder skips or misreads some files"
        selection.note(with_example(event, awkward))
    return written


def _planned(selection: Selection, how: Files) -> dict[str, Item]:
    """By path in the export. A file keeps its name, after those of the folders that it was in."""
    items, endings = selection.once_each() if how in _DRAWN_ANEW else selection.items, {}
    if how == Files.CROP:
        if not (items := [each for item in items for each in selection.subjects_in(item)]):
            raise FinenameError("No photo shows a subject, so there is nothing to crop.")
        endings = _crop_endings(selection)
    unknown = [item.record.path for item in items if item.label.status == "unknown"]
    what = "subjects" if how == Files.CROP else "photos"
    selection.note(left_out(f"{what} of no known class", unknown))
    items = _on_both_sides(selection, [item for item in items if item.label.status != "unknown"])
    # Of all the run's classes, so that no filter changes a folder's name.
    names = folder_names(selection.current.classes[each] for each in selection.current.counts)
    planned, taken = {}, set[str]()
    for item in items:
        stem, suffix = posixpath.splitext(item.record.path.replace("/", "_"))
        stem = shortened(stem[::-1], _MOST_STEM_BYTES)[::-1]  # Its end tells it from the others.
        stem = posixpath.join(item.side or "", names[item.own.id], stem + endings.get(item.row, ""))
        planned[unused_name(stem, ".jpg" if how in _DRAWN_ANEW else suffix, taken)] = item
    return planned


def _crop_endings(selection: Selection) -> dict[int, str]:
    """By row. Deleted boxes keep their numbers, so that no answer renames another's crop."""
    current = selection.current
    return {
        row: f"_{number}"
        for rows in current.rows_by_photo.values()
        for number, row in enumerate(sorted(rows), start=1)
        if current.subjects[row].box
    }


def _on_both_sides(selection: Selection, items: Sequence[Item]) -> list[Item]:
    """Trainers number classes by their folders, so a class on one side would shift the rest."""
    sides = defaultdict(set)
    for item in items:
        if item.side:
            sides[item.own].add(item.side)
    rare = {own.id: own.name for own, held in sides.items() if not {TRAIN, TEST} <= held}
    event = f"Put in {SET_ASIDE} the classes with too few photos for both {TRAIN} and {TEST}"
    selection.note(with_example(event, sorted(rare.values())))
    return [item._replace(side=SET_ASIDE) if item.own.id in rare else item for item in items]


def remove_outdated(selection: Selection, ledger: Ledger, planned: Collection[str]) -> None:
    photos, last_copies = selection.opened.photos, []
    root = photos.folder.local_path
    for path in sorted(ledger.ours.keys() - planned):
        origin = ledger.ours[path]
        rows = selection.current.rows_by_photo.get(origin.digest)
        has_original = rows and (not root or (root / photos.records[rows[0]].path).exists())
        if has_original or origin.how == Files.LINK:
            ledger.remove(path)
        else:
            last_copies.append(path)
    selection.note(with_example("Kept earlier copies whose originals are gone", last_copies))


def origin_of(selection: Selection, item: Item, how: Files) -> Origin:
    record, root = item.record, selection.opened.photos.folder.local_path
    if root is None or how in _DRAWN_ANEW:
        subject = selection.subject(item)
        content = subject.content if how == Files.CROP else subject.photo.content
        return Origin(record.digest or "", how, content, 0, 0)
    source = root / record.path
    if not os.access(source, os.R_OK):
        raise PhotoError("it is gone or locked")
    status = source.stat()
    return Origin(record.digest or "", how, str(source), status.st_size, status.st_mtime_ns)


def _make(selection: Selection, item: Item, origin: Origin, target: Path) -> None:
    if origin.how in _DRAWN_ANEW:
        photos = selection.opened.photos
        pixels = photos.pixels(item.row) if origin.how == Files.CROP else photos.frame(item.row)
        pixels.save(target, "JPEG", quality=_JPEG_QUALITY)
        return
    if origin.how == Files.LINK:
        with suppress(OSError):  # Windows needs a privilege for links, and FAT has none.
            target.symlink_to(origin.source)
            return
    shutil.copyfile(origin.source, target)
    os.utime(target, ns=(origin.mtime_ns, origin.mtime_ns))


def _is_trainable(item: Item) -> bool:
    record = item.record
    is_plain = record.path.lower().endswith(_TRAINABLE) and record.orientation == 1
    return bool(record.twin_of) or (is_plain and not record.truncated)
