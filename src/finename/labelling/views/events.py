"""Independent detections: each visit of a class to a station, however many photos it took."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from finename.arrays import Mask
from finename.context.bursts import clock_time
from finename.context.stations import station_of
from finename.labelling.labels.current import CurrentLabels
from finename.labelling.results import Label
from finename.naming.candidate import PLAIN
from finename.photos.folder import Folder
from finename.run.classes import ANIMAL, PERSON, VEHICLE, PhotoClass
from finename.run.files import FileRecord
from finename.tables.writer import write_csv

# Stands for the subjects whose status is `unknown`, as their class is a guess that does not hold.
UNKNOWN = PhotoClass(id=0, name="unknown", source=PLAIN)


class Shot(NamedTuple):
    """Where and when a photo was taken."""

    station: str
    time: datetime
    file: str
    # "Z" where the time is in UTC, since that at the camera is not known.
    zone: str = ""


@dataclass(frozen=True)
class Event:
    station: str
    own: PhotoClass
    start: datetime
    end: datetime
    # Of its subjects.
    rows: Sequence[int]
    bursts: frozenset[int]
    # The most boxes in one frame. None where it has only whole frames, in which nobody counted.
    individuals: int | None
    photos: int
    reviewed_photos: int
    # Its surest subject's row, label and file.
    row: int
    label: Label
    file: str
    # Those of the shots at its start and its end.
    zones: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Survey:
    events: Sequence[Event]
    gap_minutes: float
    # The times of each station's photos, in order, whatever they show.
    stations: Mapping[str, Sequence[datetime]]
    # Those that show a subject, and are in no event for want of a time.
    timeless_photos: int

    @classmethod
    def of(
        cls, current: CurrentLabels, files: Sequence[FileRecord], gap_minutes: float, root: str
    ) -> Self:
        """`root` is the name of the photo folder."""
        shots, rows = _shots_of(files, root), np.flatnonzero(is_seen(current)).tolist()
        stations = defaultdict(list)
        for shot in sorted(shots.values()):
            stations[shot.station].append(shot.time)
        return cls(
            events_of(current, shots, gap_minutes),
            gap_minutes,
            dict(stations),
            len({current.subjects[row].photo.digest for row in rows} - shots.keys()),
        )

    @cached_property
    def burst_mates(self) -> list[list[int]]:
        """For each event, the places of those that share a burst with it."""
        by_burst = defaultdict(set)
        for place, event in enumerate(self.events):
            for burst in event.bursts:
                by_burst[burst].add(place)
        return [
            sorted({other for burst in event.bursts for other in by_burst[burst]} - {place})
            for place, event in enumerate(self.events)
        ]


def folder_name(folder: Folder) -> str:
    """It stands for the station of the photos that lie in it, and heads the run's page."""
    name = folder.location.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return name.encode("utf-8", "replace").decode("utf-8")


def is_seen(current: CurrentLabels) -> Mask:
    """The rows that show a subject in their own frame, by the word of a model or of a person."""
    book, is_unknown = current.classes, current.verdicts.unknown
    is_blank = np.isin(current.class_ids, [c.id for c in book.living.values() if shows_nothing(c)])
    is_box = np.array([each.box is not None for each in current.subjects])
    is_answered = current.is_reviewed & ~is_unknown
    is_found = current.is_present & ~is_lent(current)
    seen: Mask = (is_found | is_answered) & (~is_blank | (is_box & is_unknown))
    return seen


def is_lent(current: CurrentLabels) -> Mask:
    """The frames that look empty themselves, and have the label of their burst."""
    book, influences = current.classes, current.weighing.influences
    looks_empty = current.is_vacant.copy()
    for row, subject in enumerate(current.subjects):
        if subject.is_whole and (each := influences.get(subject.digest)) and each.burst:
            looks_empty[row] = shows_nothing(book[book.resolve(each.by_looks.class_id)])
    lent: Mask = looks_empty & ~current.is_nothing & ~current.is_reviewed
    return lent


def shows_nothing(own: PhotoClass) -> bool:
    """True for "empty frame", and for the likes of "scenery" and "screenshot"."""
    return own.is_nothing or (own.source == PLAIN and own.name not in (ANIMAL, PERSON, VEHICLE))


def class_of(current: CurrentLabels, row: int) -> PhotoClass:
    is_unknown = current.verdicts.unknown[row]
    return UNKNOWN if is_unknown else current.classes[int(current.class_ids[row])]


def surest(current: CurrentLabels, rows: Iterable[int]) -> int:
    def rank(row: int) -> tuple[bool, bool, float, float]:
        label, box = current.subject_labels[row], current.subjects[row].box
        is_ok, area = label.status == "ok", box.area if box else 0
        return is_ok, bool(label.reviewed_by), label.confidence or 0, area

    return max(rows, key=rank)


def most_in_a_frame(current: CurrentLabels, rows: Iterable[int]) -> int | None:
    subjects = (current.subjects[row] for row in rows)
    frames = Counter((each.photo.digest, each.photo.frame) for each in subjects if each.box)
    return max(frames.values(), default=None)


def _shots_of(files: Sequence[FileRecord], root: str) -> dict[str, Shot]:
    """By digest, for the photos that have a time. Any one of a photo's files may hold it."""
    shots, names = dict[str, Shot](), {} if root in map(station_of, files) else {".": root}
    for file in sorted(files, key=lambda file: (bool(file.twin_of), file.path)):
        if file.digest and file.digest not in shots and (time := clock_time(file)):
            station, zone = station_of(file), "Z" * (file.taken_at or "").endswith("Z")
            shots[file.digest] = Shot(names.get(station, station), time, file.path, zone)
    return shots


def events_of(current: CurrentLabels, shots: Mapping[str, Shot], gap_minutes: float) -> list[Event]:
    """In order of station and time. Only the photos in `shots` count."""
    sightings = defaultdict(list)
    for row in np.flatnonzero(is_seen(current)).tolist():
        if shot := shots.get(current.subjects[row].photo.digest or ""):
            sightings[shot.station, class_of(current, row).id].append((shot, row))
    events = [
        _event(current, visit)
        for own in sightings.values()
        for visit in _visits(sorted(own), timedelta(minutes=gap_minutes))
    ]
    return sorted(events, key=lambda each: (each.station, each.start, each.own.id))


def write_events(path: Path, survey: Survey) -> None:
    header = [
        *("event", "station", "label", "class_id", "scientific_name", "start", "end"),
        *("individuals", "photos", "reviewed_photos", "confidence", "name_confidence", "status"),
        *("safe_name", "shares_burst_with", "file"),
    ]
    rows = (
        (
            *(number, each.station, each.own.name, each.own.id or None, each.own.scientific_name),
            *(each.start.isoformat() + each.zones[0], each.end.isoformat() + each.zones[1]),
            *(each.individuals, each.photos, each.reviewed_photos),
            None if each.own is UNKNOWN else each.label.confidence,
            *(each.own.name_confidence, each.label.status, each.label.safe_name),
            *("; ".join(str(1 + place) for place in survey.burst_mates[number - 1]), each.file),
        )
        for number, each in enumerate(survey.events, start=1)
    )
    write_csv(path, header, rows, path_columns=["file"])


def _visits(
    sightings: Sequence[tuple[Shot, int]], gap: timedelta
) -> Iterator[Sequence[tuple[Shot, int]]]:
    start = 0
    for place in range(1, len(sightings)):
        if sightings[place][0].time - sightings[place - 1][0].time > gap:
            yield sightings[start:place]
            start = place
    yield sightings[start:]


def _event(current: CurrentLabels, visit: Sequence[tuple[Shot, int]]) -> Event:
    files = {row: shot.file for shot, row in visit}
    best = surest(current, files)
    influences = (current.weighing.influences.get(current.subjects[row].digest) for row in files)
    return Event(
        station=visit[0][0].station,
        own=class_of(current, best),
        start=visit[0][0].time,
        end=visit[-1][0].time,
        rows=list(files),
        bursts=frozenset(each.burst for each in influences if each and each.burst),
        individuals=most_in_a_frame(current, files),
        photos=len(set(files.values())),
        reviewed_photos=len({file for row, file in files.items() if row in current.reviewed}),
        row=best,
        label=current.subject_labels[best],
        file=files[best],
        zones=(visit[0][0].zone, visit[-1][0].zone),
    )
