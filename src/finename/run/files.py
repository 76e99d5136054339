"""What a run knows of each file in its photo folder."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

from finename.photos.scan import FoundFile


class FileRecord(NamedTuple):
    """A file as it was last read. It has either a `failure` or the `digest` of its photo."""

    path: str
    size: int
    mtime_ns: int
    twin_of: str | None = None
    failure: str | None = None
    digest: str | None = None
    orientation: int = 1
    width: int = 0
    height: int = 0
    truncated: bool = False
    # Of the photo, once `context.when_and_where` has resolved them. The time may be only a day, a
    # month or a year.
    taken_at: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    camera: str | None = None
    # Of a video, in milliseconds: its sampled frames, separated by spaces, and the one that stands
    # for it wherever one picture is needed.
    frames: str | None = None
    frame: int | None = None
    # The camera's serial number, and the photo's place from 1 among those of one trigger.
    serial: str | None = None
    sequence: int | None = None
    # The time, latitude and longitude in the file itself, as JSON, where those above differ.
    uncorrected: str | None = None

    @property
    def place(self) -> tuple[float, float] | None:
        if self.latitude is None or self.longitude is None:
            return None
        return self.latitude, self.longitude

    @property
    def content(self) -> str:
        """Stands for the upright pixels, and so is the key of their vectors."""
        return self._content_at(self.frame)

    @property
    def frame_times(self) -> list[int]:
        return list(map(int, self.frames.split())) if self.frames else []

    @property
    def contents(self) -> list[str]:
        """That of a photo, or those of all the sampled frames of a video."""
        return list(map(self._content_at, self.frame_times)) if self.frames else [self.content]

    def _content_at(self, frame: int | None) -> str:
        whole = f"{self.digest}/{self.orientation}"
        return whole if frame is None else f"{whole}/at {frame}"

    def describes(self, file: FoundFile) -> bool:
        """Whether `file` is unchanged, so that it need not be read again."""
        return (self.size, self.mtime_ns) == (file.size, file.mtime_ns) and not file.problem

    def as_read(self) -> "FileRecord":
        """With the time and place in the file itself."""
        if self.uncorrected is None:
            return self
        time, north, east = json.loads(self.uncorrected)
        return self._replace(taken_at=time, latitude=north, longitude=east, uncorrected=None)

    def corrected(self, time: str | None, place: tuple[float, float] | None) -> "FileRecord":
        own, (north, east) = self.as_read(), place or (None, None)
        if (time, place) == (own.taken_at, own.place):
            return own
        kept = json.dumps([own.taken_at, own.latitude, own.longitude])
        return own._replace(taken_at=time, latitude=north, longitude=east, uncorrected=kept)


def one_per_photo(records: Iterable[FileRecord]) -> list[FileRecord]:
    """A file for each distinct photo, in order of content, so that no path can sway a fit."""
    chosen: dict[str, FileRecord] = {}
    for record in sorted(records, key=lambda r: (bool(r.twin_of), r.orientation, r.path)):
        if record.digest:
            chosen.setdefault(record.digest, record)
    return [chosen[digest] for digest in sorted(chosen)]


class Files:
    _COLUMNS = ", ".join(FileRecord._fields)

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def present(self) -> list[FileRecord]:
        query = f"SELECT {self._COLUMNS} FROM files WHERE NOT missing ORDER BY path"
        return list(map(FileRecord._make, self._connection.execute(query)))

    def last_change(self) -> int:
        """Grows whenever a file is saved or goes missing, since either gives it a new rowid."""
        query = "SELECT coalesce(max(rowid), 0) FROM files"
        return int(self._connection.execute(query).fetchone()[0])

    def save(self, records: Collection[FileRecord]) -> None:
        slots = ", ".join("?" * len(FileRecord._fields))
        with self._connection:
            self._connection.executemany(
                "INSERT OR IGNORE INTO subjects (digest) VALUES (?)",
                [(record.digest,) for record in records if record.digest],
            )
            self._connection.executemany(
                f"INSERT OR REPLACE INTO files ({self._COLUMNS}) VALUES ({slots})", records
            )

    def mark_missing(self, paths: Iterable[str]) -> None:
        """The files leave the views, and all that is known of their photos stays."""
        with self._connection:
            self._connection.executemany(
                "UPDATE files SET missing = 1, rowid = (SELECT max(rowid) + 1 FROM files) "
                "WHERE path = ?",
                [(path,) for path in paths],
            )
