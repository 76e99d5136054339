"""Chooses the photos of a run's page, and makes their thumbnails."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from finename.labelling.judging import LEAST_CONFIDENCE, LEAST_NAME_CONFIDENCE
from finename.labelling.reading import pixels_of
from finename.labelling.results import Label, Result
from finename.labelling.standing import Standing
from finename.pages.rendering import write_page
from finename.pages.thumbnails import SIDE, thumbnail
from finename.photos.folder import Folder
from finename.photos.loader import PhotoError
from finename.run.folder import THUMBNAILS
from finename.run.subjects import Subject
from finename.threads import in_threads

_MOST_A_CLASS = 12
_MOST_IN_ALL = 3000
_MOST_FAILURES = 200


def write_contact_sheet(
    path: Path,
    folder: Folder,
    standing: Standing,
    result: Result,
    thumbnails: Mapping[str, bytes],
    caveat: str | None = None,
) -> None:
    """`thumbnails` holds those that are made already, by content."""
    shown = _choose(standing, result)
    wanted = {_file_name(subject): subject for photos in shown.values() for subject, _ in photos}
    _update_thumbnails(path.with_name(THUMBNAILS), wanted, folder, thumbnails)
    failures = [label for label in result.labels if label.status == "failed"]
    write_page(
        path,
        "index.html",
        title=_title(folder),
        result=result,
        caveat=caveat,
        statuses=Counter(label.status for label in result.labels),
        least_confidence=LEAST_CONFIDENCE,
        least_name_confidence=LEAST_NAME_CONFIDENCE,
        photos={
            class_id: [(f"{THUMBNAILS}/{_file_name(subject)}", label) for subject, label in photos]
            for class_id, photos in shown.items()
        },
        failures=failures[:_MOST_FAILURES],
    )


def _title(folder: Folder) -> str:
    name = folder.location.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return name.encode("utf-8", "replace").decode("utf-8")


def _choose(standing: Standing, result: Result) -> dict[int, list[tuple[Subject, Label]]]:
    """Each class's surest subjects, and then its least sure, which are where mistakes show."""
    members = defaultdict(list)
    for subject, label in zip(standing.subjects, standing.subject_labels, strict=True):
        members[label.class_id].append((subject, label))
    room = max(1, min(_MOST_A_CLASS, _MOST_IN_ALL // len(result.classes)))
    shown = {}
    for each in result.classes[:_MOST_IN_ALL]:
        ranked = sorted(
            members[each.id], key=lambda m: (m[0].photo.truncated, -(m[1].confidence or 0))
        )
        del ranked[room - room // 3 : max(len(ranked) - room // 3, 0)]
        shown[each.id] = ranked
    return shown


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
