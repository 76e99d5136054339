"""The user's table of what is known about each photo, or about each station."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from finename.context import coordinates, dates
from finename.context.clocks import clock_offset
from finename.context.stations import station_key, station_names, station_of
from finename.datasets.cells import MISSING, heading_key
from finename.datasets.paths import locate
from finename.methods.context.facts import REGION, Facts
from finename.photos.metadata import place_on_earth
from finename.photos.scan import is_photo, is_video
from finename.photos.times import read_offset
from finename.run.files import FileRecord
from finename.tables.numbers import number, with_plain_numbers
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

MOST_COLUMNS = 100
PLACE_SYNONYMS = {
    "latitude": [["lat", "decimal latitude", "gps latitude"]],
    "longitude": [["lon", "long", "lng", "decimal longitude", "gps longitude"]],
    "region": [["place"], ["location"], ["area"]],
}
_SYNONYMS = PLACE_SYNONYMS | {
    "file": [
        *(["path", "file path", "image path", "source file"], ["file name"], ["image", "photo"]),
        *(["station"], ["folder"], ["serial", "serial number"]),
    ],
    "date": [
        ["taken at", "date taken", "event date", "observed on", "date time original"],
        ["date time"],
        ["timestamp"],
        ["create date"],
    ],
    "utc offset": [["offset time original"]],
    "clock offset": [["clock correction", "time correction", "time shift"]],
    "latitude ref": [["gps latitude ref", "lat ref"]],
    "longitude ref": [["gps longitude ref", "lon ref", "long ref"]],
    "coordinates": [["lat lon", "lat long", "gps position"], ["gps"], ["position"]],
}
_MIDNIGHT = re.compile(r"[T ]00?:00(:00)?$")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d)? ?([ap]m)?", re.I)
# These would hand the answer to the run, as when a truth table is given for its dates.
_ANSWERS = {"label", "truelabel", "class", "classid", "classname", "species", "scientificname"}


class Entry(NamedTuple):
    place: tuple[float, float] | None = None
    month: int = 0
    # By heading, in lower case. A blank cell is left out.
    words: Mapping[str, str] = {}
    taken_at: str | None = None
    # To be added to the camera's time.
    clock_offset: timedelta | None = None
    # That of its station, which is less exact than any that the photo has itself.
    station_place: tuple[float, float] | None = None


@dataclass(frozen=True)
class PhotoTable:
    """A row is of one file, or of all the photos of a station."""

    path: Path = Path()
    by_file: Mapping[str, Entry] = field(default_factory=dict)
    by_station: Mapping[str, Entry] = field(default_factory=dict)
    # The name of the photo folder.
    root: str = ""

    def entries_of(self, files: Sequence[FileRecord]) -> dict[str, Entry]:
        """By digest, since the table may list any file of a photo."""
        entries = {}
        for file in files:
            if file.digest and self.by_station and (names := self._stations_of(file)):
                entries[file.digest] = self.by_station[names[0]]
        for file in sorted(files, key=lambda file: not file.twin_of):
            if file.digest and (own := self.by_file.get(file.path)):
                entries[file.digest] = _over(entries.get(file.digest, Entry()), own)
        return entries

    def notes_on_stations(self, files: Sequence[FileRecord]) -> list[str]:
        """Only once `files` are read is it known whether a name is a camera's serial number."""
        if not self.by_station:
            return []
        strays = sorted(self.by_station.keys() - {n for f in files for n in self._stations_of(f)})
        if len(strays) == len(self.by_station) and not self.by_file:
            cause = f'it lists "{strays[0]}", and {files[0].path} is of "{station_of(files[0])}"'
            raise TableError(self.path, None, f"none of its stations has a photo here; {cause}")
        return _on_strays(self.path, strays)

    def _stations_of(self, file: FileRecord) -> list[str]:
        names = map(station_key, station_names(file, self.root))
        return [name for name in names if name in self.by_station]


def read_photo_table(
    path: Path, root: Path | None, files: Sequence[str]
) -> tuple[PhotoTable, list[str]]:
    """What it says of `files`, and notes for the user."""
    known = [column for column in (*_SYNONYMS, "month") if column != "file"]
    rows = read_table(path, ["file"], known, synonyms=_SYNONYMS, keep_others=True)
    if not rows:
        raise TableError(path, None, "the table has no rows")
    if len(rows[0].others) > MOST_COLUMNS:
        raise TableError(path, None, f"more than the limit of {MOST_COLUMNS} columns")
    rows = with_plain_numbers(path, rows, rows[0].others)
    found = locate([row.file for row in rows], path.parent, root or path.parent, files)
    if all(not file and _is_file(row) for row, file in zip(rows, found, strict=True)):
        cause = f'it lists "{rows[0].cells["file"]}", and the photos are like "{files[0]}"'
        raise TableError(path, None, f"none of its files is among the photos; {cause}")
    answers = [heading for heading in rows[0].others if heading_key(heading) in _ANSWERS]
    by_file, by_station, strays = dict[str, Entry](), dict[str, Entry](), []
    for row, file, entry in zip(rows, found, _entries(path, rows, answers), strict=True):
        name = file or row.cells["file"]
        if not file and _is_file(row):
            strays.append(name)
            continue
        if not file:  # One date for a whole station is that of its setting up, and of no photo.
            entry = entry._replace(place=None, month=0, taken_at=None, station_place=entry.place)
        listed, key = (by_file, file) if file else (by_station, station_key(name))
        if listed.setdefault(key, entry) != entry:
            raise TableError(path, row.number, f"{name} is listed again, with other values")
    notes = [f'The column "{each}" of {path} holds answers, so it is not used.' for each in answers]
    table = PhotoTable(path, by_file, by_station, root.name if root else "")
    return table, notes + _on_strays(path, strays)


def facts_of(photos: Sequence[FileRecord], files: Sequence[FileRecord], table: PhotoTable) -> Facts:
    """A row for each of `photos`, whose times and places are resolved already."""
    entries = table.entries_of(files)
    listed = [entries.get(photo.digest or "", Entry()) for photo in photos]
    place = np.array([(photo.latitude, photo.longitude) for photo in photos], dtype=float)
    months = (int((photo.taken_at or "")[5:7] or 0) for photo in photos)
    month = np.array([entry.month or own for entry, own in zip(listed, months, strict=True)])
    words, numbers = {}, {}
    for heading in sorted({heading for entry in listed for heading in entry.words}):
        cells = [entry.words.get(heading, "") for entry in listed]
        words[heading] = np.array(cells, dtype=object)
        values = {cell: number(cell) for cell in set(cells) - {""}}
        # A few remarks, such as "unknown", leave it a column of numbers.
        if sum(value is not None for value in values.values()) > len(values) / 2:
            numbers[heading] = np.array(list(map(values.get, cells)), dtype=float)
    return Facts(place[:, 0], place[:, 1], month, words, numbers)


def word_key(cell: str) -> str:
    """Equal for "North  Pond" and "north pond.", and still fit to be shown."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".")


def filled(cells: Mapping[str, str]) -> dict[str, str]:
    """With every way to write "no value" as a blank."""
    return {heading: "" if cell in MISSING else cell for heading, cell in cells.items()}


@contextmanager
def blaming(path: Path, row: Row) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise TableError(path, row.number, str(error)) from error


def _is_file(row: Row) -> bool:
    return is_photo(row.cells["file"]) or is_video(row.cells["file"])


def _on_strays(path: Path, strays: Sequence[str]) -> list[str]:
    return [f"{path} has rows of no photo here ({len(strays):,}, such as {n})." for n in strays[:1]]


def _over(under: Entry, own: Entry) -> Entry:
    """`own`, with its blanks filled from `under`."""
    return Entry(
        own.place or under.place,
        own.month or under.month,
        {**under.words, **own.words},
        own.taken_at or under.taken_at,
        under.clock_offset if own.clock_offset is None else own.clock_offset,
        under.station_place,
    )


def _entries(path: Path, rows: Sequence[Row], unused: Sequence[str]) -> Iterator[Entry]:
    typed = {row.cells["date"] for row in rows}
    day_first, key = dates.is_day_first(typed), cache(word_key)
    # Spreadsheets and pandas give every bare day a time.
    are_days = all(_MIDNIGHT.search(cell) for cell in typed - MISSING)
    clock = next((each for each in rows[0].others if heading_key(each) == "time"), "")

    @cache
    def time_of(date: str, time: str, zone: str) -> str | None:
        if not date or date.startswith("0000"):  # As ExifTool gives a clock that was never set.
            return None
        taken = dates.iso_time(date, day_first)[: 10 if are_days else None]
        if len(taken) == 10 and _TIME_OF_DAY.fullmatch(time):
            taken = dates.iso_time(f"{taken} {time}", day_first)
        return taken + read_offset(zone) if len(taken) == 19 else taken

    for row in rows:
        cells = filled({**row.others, **row.cells})
        with blaming(path, row):
            taken = time_of(cells["date"], cells.get(clock, ""), cells["utc offset"])
            is_dated = len(taken or "") > 4
            month = dates.month_number(cells["month"]) if cells["month"] and not is_dated else 0
            offset = clock_offset(cells["clock offset"]) if cells["clock offset"] else None
            place = _place(cells)
        columns = (each for each in (*row.others, REGION) if cells[each] and each not in unused)
        yield Entry(place, month, {key(c): key(cells[c]) for c in columns}, taken, offset)


def _place(cells: Mapping[str, str]) -> tuple[float, float] | None:
    north, east = cells["latitude"], cells["longitude"]
    if cells["coordinates"] and not (north or east):
        north, east = coordinates.halves(cells["coordinates"])
    place = coordinates.point(
        coordinates.on_side(north, cells["latitude ref"]),
        coordinates.on_side(east, cells["longitude ref"]),
    )
    return place and place_on_earth(*place)
