"""The user's table of what is known about each photo."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from finename.context import coordinates, dates
from finename.datasets.cells import MISSING, heading_key, number
from finename.datasets.paths import locate
from finename.methods.context.facts import REGION, Facts
from finename.run.files import FileRecord
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

MOST_COLUMNS = 100
PLACE_SYNONYMS = {
    "latitude": [["lat", "decimal latitude", "gps latitude"]],
    "longitude": [["lon", "long", "lng", "decimal longitude", "gps longitude"]],
    "region": [["place"], ["location"], ["area"]],
}
_SYNONYMS = PLACE_SYNONYMS | {
    "file": [["path", "file path", "image path", "source file"], ["file name"], ["image", "photo"]],
    "date": [
        ["taken at", "date taken", "event date", "observed on", "date time original"],
        ["date time"],
        ["timestamp"],
    ],
    "coordinates": [["lat lon", "lat long", "gps position"], ["gps"], ["position"]],
}
# These would hand the answer to the run, as when a truth table is given for its dates.
_ANSWERS = {"label", "truelabel", "class", "classid", "classname", "species", "scientificname"}


class Entry(NamedTuple):
    place: tuple[float, float] | None
    month: int
    # By heading, in lower case. A blank cell is left out.
    words: Mapping[str, str]


def read_photo_table(
    path: Path, root: Path | None, files: Sequence[str]
) -> tuple[dict[str, Entry], list[str]]:
    """The entries of those of `files` that it lists, and notes for the user."""
    known = ["date", "month", "latitude", "longitude", "coordinates", REGION]
    rows = read_table(path, ["file"], known, synonyms=_SYNONYMS, keep_others=True)
    if not rows:
        raise TableError(path, None, "the table has no rows")
    if len(rows[0].others) > MOST_COLUMNS:
        raise TableError(path, None, f"more than the limit of {MOST_COLUMNS} columns")
    found = locate([row.cells["file"] for row in rows], path.parent, root or path.parent, files)
    if not any(found):
        cause = f'it lists "{rows[0].cells["file"]}", and the photos are like "{files[0]}"'
        raise TableError(path, None, f"none of its files is among the photos; {cause}")
    answers = [heading for heading in rows[0].others if heading_key(heading) in _ANSWERS]
    entries: dict[str, Entry] = {}
    for row, file, entry in zip(rows, found, _entries(path, rows, answers), strict=True):
        if file and entries.setdefault(file, entry) != entry:
            raise TableError(path, row.number, f"{file} is listed again, with other values")
    notes = [f'The column "{each}" of {path} holds answers, so it is not used.' for each in answers]
    if strays := [row.cells["file"] for row, file in zip(rows, found, strict=True) if not file]:
        notes.append(f"{path} has rows of no photo here ({len(strays):,}, such as {strays[0]}).")
    return entries, notes


def facts_of(
    photos: Sequence[FileRecord], files: Sequence[FileRecord], entries: Mapping[str, Entry]
) -> Facts:
    """A row for each of `photos`. The table outranks EXIF, and may list any copy among `files`."""
    by_digest = {file.digest: entries[file.path] for file in files if file.path in entries}
    listed = [by_digest.get(photo.digest, Entry(None, 0, {})) for photo in photos]
    pairs = list(zip(listed, photos, strict=True))
    place = np.array([e.place or (p.latitude, p.longitude) for e, p in pairs], dtype=float)
    month = np.array([e.month or int(p.taken_at[5:7] if p.taken_at else 0) for e, p in pairs])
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


def _entries(path: Path, rows: Sequence[Row], unused: Sequence[str]) -> Iterator[Entry]:
    day_first = dates.is_day_first({row.cells["date"] for row in rows})
    month_of, key = cache(lambda cell: dates.month_of_date(cell, day_first)), cache(word_key)
    for row in rows:
        cells = filled({**row.others, **row.cells})
        with blaming(path, row):
            north, east = cells["latitude"], cells["longitude"]
            if cells["coordinates"] and not (north or east):
                north, east = coordinates.halves(cells["coordinates"])
            place = coordinates.point(north, east)
            month = month_of(cells["date"]) if cells["date"] else 0
            if cells["month"] and not month:
                month = dates.month_number(cells["month"])
        columns = (each for each in (*row.others, REGION) if cells[each] and each not in unused)
        # A receiver without a fix writes zeros.
        yield Entry(
            None if place == (0, 0) else place, month, {key(c): key(cells[c]) for c in columns}
        )
