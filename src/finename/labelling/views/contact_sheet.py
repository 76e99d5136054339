"""A run's page: its tables of detections, and the thumbnails of each class."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from finename.arrays import Mask
from finename.embedding.reading import pixels_of
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.labels.judging import LEAST_CONFIDENCE, is_name_doubted
from finename.labelling.results import Label, Result
from finename.labelling.views.events import Survey, is_lent
from finename.pages.rendering import write_page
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
_MOST_FAILURES = 200
_MOST_STATIONS = 200
_MOST_DETECTED_CLASSES = 60


class _Detections(NamedTuple):
    """Of one class."""

    own: PhotoClass
    total: int
    ok: int
    by_station: Counter[str]
    by_hour: Counter[int]


def write_contact_sheet(
    path: Path,
    folder: Folder,
    current: CurrentLabels,
    result: Result,
    subjects: Counter[int],
    survey: Survey,
    thumbnails: Mapping[str, bytes],
    cautions: Sequence[str],
    regions: Sequence[str],
) -> None:
    """`subjects` counts each class's. `thumbnails` holds those made already, by content."""
    lent, detections = is_lent(current), _detections(survey)
    shown, present = _choose(current, result, lent), current.is_present.nonzero()[0].tolist()
    is_searched = any(each.outcome != "whole" for each in current.subjects)
    has_bursts = any(each.burst for each in current.weighing.influences.values())
    wanted = {_file_name(subject): subject for photos in shown.values() for subject, _ in photos}
    _update_thumbnails(path.with_name(THUMBNAILS), wanted, folder, thumbnails)
    failures = [label for label in result.labels if label.status == "failed"]
    write_page(
        path,
        "index.html",
        title=folder_name(folder),
        result=result,
        cautions=cautions,
        regions=regions,
        is_searched=is_searched,
        subjects=subjects,
        with_subjects=len({current.subjects[row].photo.digest for row in present}),
        lent=Counter(current.class_ids[lent].tolist()),
        reviewed=len({current.subjects[row].photo.digest for row in current.reviewed}),
        survey=survey if is_searched or has_bursts else None,
        detections=detections[:_MOST_DETECTED_CLASSES],
        detected_classes=len(detections),
        maybe_twice=sum(
            bool(mates) and event.label.status != "ok"
            for event, mates in zip(survey.events, survey.burst_mates, strict=True)
        ),
        stations=sorted(survey.stations, key=_in_counting_order)[:_MOST_STATIONS],
        statuses=Counter(label.status for label in result.labels),
        least_confidence=LEAST_CONFIDENCE,
        doubted={each.id for each in result.classes if is_name_doubted(each)},
        photos={
            class_id: [(f"{THUMBNAILS}/{_file_name(subject)}", label) for subject, label in photos]
            for class_id, photos in shown.items()
        },
        failures=failures[:_MOST_FAILURES],
    )


def folder_name(folder: Folder) -> str:
    name = folder.location.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return name.encode("utf-8", "replace").decode("utf-8")


def _detections(survey: Survey) -> list[_Detections]:
    """The commonest class first."""
    by_class = defaultdict(list)
    for event in survey.events:
        by_class[event.own.id].append(event)
    detections = (
        _Detections(
            events[0].own,
            len(events),
            sum(each.label.status == "ok" for each in events),
            Counter(each.station for each in events),
            Counter(each.start.hour for each in events),
        )
        for events in by_class.values()
    )
    return sorted(detections, key=lambda each: (-each.total, each.own.name))


def _in_counting_order(station: str) -> str:
    """So that "camera 2" comes before "camera 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), station.casefold())


def _choose(
    current: CurrentLabels, result: Result, lent: Mask
) -> dict[int, list[tuple[Subject, Label]]]:
    """Each class's surest subjects, and then its least sure, which are where mistakes show."""
    subjects, labels, members = current.subjects, current.subject_labels, defaultdict(list)
    for row, class_id in enumerate(current.class_ids.tolist()):
        members[class_id].append(row)
    room = max(1, min(_MOST_A_CLASS, _MOST_IN_ALL // len(result.classes)))
    shown, is_aside = {}, lent | current.is_deleted
    for each in result.classes[:_MOST_IN_ALL]:
        rows = [row for row in members[each.id] if not is_aside[row]] or members[each.id]
        ranked = sorted(
            _varied(current, rows, room),
            key=lambda row: (subjects[row].photo.truncated, -(labels[row].confidence or 0)),
        )
        del ranked[room - room // 3 : max(len(ranked) - room // 3, 0)]
        shown[each.id] = [(subjects[row], labels[row]) for row in ranked]
    return shown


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
