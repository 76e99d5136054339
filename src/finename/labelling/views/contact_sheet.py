"""The photos that stand for each class on a run's page, and their thumbnails."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from finename.embedding.reading import pixels_of
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.results import Label
from finename.labelling.views.events import is_lent
from finename.pages.thumbnails import SIDE, thumbnail
from finename.photos.boxes import WHOLE_FRAME
from finename.photos.folder import Folder
from finename.photos.loader import PhotoError
from finename.run.classes import PhotoClass
from finename.run.folder import THUMBNAILS
from finename.run.subjects import Subject
from finename.threads import in_threads

_MOST_A_CLASS = 12
_MOST_IN_ALL = 3000
_SUREST_FIRST = ("ok", "unsure", "unknown")


class Strip(NamedTuple):
    """Of one class."""

    # Each thumbnail's path from the run folder, with its label.
    pictures: list[tuple[str, Label]]
    chosen_from: int


def contact_sheet(
    run: Path,
    folder: Folder,
    current: CurrentLabels,
    classes: Sequence[PhotoClass],
    made: Mapping[str, bytes],
) -> dict[int, Strip]:
    """By class id. Writes the thumbnails, of which `made` holds some already, by content."""
    members, is_aside = defaultdict(list), is_lent(current) | current.is_deleted
    for row, class_id in enumerate(current.class_ids.tolist()):
        members[class_id].append(row)
    room = max(1, min(_MOST_A_CLASS, _MOST_IN_ALL // len(classes)))
    sheet, wanted = {}, {}
    for each in classes[:_MOST_IN_ALL]:
        rows = [row for row in members[each.id] if not is_aside[row]] or members[each.id]
        sheet[each.id] = strip = Strip([], len(rows))
        for row in _both_ends(current, rows, room):
            name = _file_name(current.subjects[row])
            wanted[name] = current.subjects[row]
            strip.pictures.append((f"{THUMBNAILS}/{name}", current.subject_labels[row]))
    _update_thumbnails(run / THUMBNAILS, wanted, folder, made)
    return sheet


def _both_ends(current: CurrentLabels, rows: Sequence[int], room: int) -> list[int]:
    """The surest, and then the least sure, which are where mistakes show."""

    def doubt(row: int) -> tuple[bool, int, float]:
        label, is_truncated = current.subject_labels[row], current.subjects[row].photo.truncated
        return is_truncated, _SUREST_FIRST.index(label.status), -(label.confidence or 0)

    ranked = sorted(_varied(current, rows, room), key=doubt)
    del ranked[room - room // 3 : max(len(ranked) - room // 3, 0)]
    return ranked


def _varied(current: CurrentLabels, rows: Sequence[int], room: int) -> list[int]:
    """The largest of each track, and as many more as there is `room` for."""
    subjects, firsts, repeats = current.subjects, dict[object, int](), []
    for row in sorted(rows, key=lambda row: -(subjects[row].box or WHOLE_FRAME).area):
        influence = current.weighing.influences.get(digest := subjects[row].digest)
        if firsts.setdefault((influence and influence.track) or digest, row) != row:
            repeats.append(row)
    return [*firsts.values(), *repeats[: max(room - len(firsts), 0)]]


def _update_thumbnails(
    target: Path, wanted: Mapping[str, Subject], folder: Folder, made: Mapping[str, bytes]
) -> None:
    target.mkdir(exist_ok=True)
    present = {file.name for file in target.glob("*.jpg") if file.stat().st_size}
    for name in present - wanted.keys():
        (target / name).unlink()

    def write(name: str) -> None:
        subject = wanted[name]
        with suppress(PhotoError):  # The page then shows the file's name in its place.
            jpeg = made.get(subject.content) or thumbnail(pixels_of(folder, subject, SIDE))
            (target / name).write_bytes(jpeg)

    for _ in in_threads(write, wanted.keys() - present, ahead=64):
        pass


def _file_name(subject: Subject) -> str:
    return f"{hashlib.sha256(subject.content.encode()).hexdigest()[:24]}.jpg"
