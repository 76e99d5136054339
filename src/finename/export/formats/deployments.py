"""The user's table of where each camera stood and when, and the photos that belong to each row."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from finename.context import coordinates, dates
from finename.context.bursts import clock_time
from finename.context.photo_table import PLACE_SYNONYMS
from finename.context.stations import station_key, station_names, station_of
from finename.datasets.cells import MISSING, heading_key
from finename.datasets.truth_table import unguarded
from finename.photos.times import in_zone_of
from finename.run.files import FileRecord
from finename.tables.numbers import number, with_plain_numbers
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

# Camtrap DP's, in its order.
COLUMNS = (
    *("deploymentID", "locationID", "locationName", "latitude", "longitude"),
    *("coordinateUncertainty", "deploymentStart", "deploymentEnd", "setupBy", "cameraID"),
    *("cameraModel", "cameraDelay", "cameraHeight", "cameraDepth", "cameraTilt", "cameraHeading"),
    *("detectionDistance", "timestampIssues", "baitUse", "featureType", "habitat"),
    *("deploymentGroups", "deploymentTags", "deploymentComments"),
)
_MOST_NAMED = 5
# The columns in which a photo's serial number or folder is looked for, in turn.
_NAMING = ("station", "deploymentID", "cameraID", "locationName", "locationID")
_SYNONYMS = {
    "station": [
        [name]
        for name in (
            *("station id", "station name", "folder", "deployment id", "deployment", "serial"),
            *("serial number", "camera id", "camera", "site", "location name", "location"),
        )
    ],
    "latitude": PLACE_SYNONYMS["latitude"],
    "longitude": PLACE_SYNONYMS["longitude"],
    "start": [["deployment start"], ["start date", "setup date", "from"], ["start time"]],
    "end": [["deployment end"], ["end date", "retrieval date", "to"], ["end time"]],
    "start time": [["setup time"]],
    "end time": [["retrieval time"]],
    "time zone": [["tz", "utc offset"]],
}
_PASSED_ON = [c for c in COLUMNS if c not in (*_SYNONYMS, "deploymentStart", "deploymentEnd")]
# The least and the most that the standard allows. Whole limits ask for a whole number.
_RANGES: dict[str, tuple[float, float]] = {
    "coordinateUncertainty": (1, 20_000_000),
    "cameraDelay": (0, 1_000_000),
    "cameraTilt": (-90, 90),
    "cameraHeading": (0, 360),
    **dict.fromkeys(("cameraHeight", "cameraDepth", "detectionDistance"), (0.0, 20_000.0)),
}
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "1"), "true"),
    **dict.fromkeys(("false", "no", "n", "0"), "false"),
}
_FEATURES = (
    *("roadPaved", "roadDirt", "trailHiking", "trailGame", "roadUnderpass", "roadOverpass"),
    *("roadBridge", "culvert", "burrow", "nestSite", "carcass", "waterSource", "fruitingTree"),
)
_CHOICES = {
    "timestampIssues": _TRUTHS,
    "baitUse": _TRUTHS,
    "featureType": {each.casefold(): each for each in _FEATURES},
}
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-]?)(\d\d?)(?::?([0-5]\d)(?::00)?|[.,](0|5|75)0*)?", re.I)


class Deployment(NamedTuple):
    # By the names in `COLUMNS`, without those that nobody gave.
    cells: Mapping[str, object]
    id: str
    latitude: float
    longitude: float
    # Both have the offset of the camera's clock.
    start: datetime
    end: datetime
    photos: Sequence[FileRecord]


@dataclass
class _Listed:
    """A row, with times by the camera's clock."""

    number: int
    station: str
    cells: dict[str, str]
    place: tuple[float, float] | None
    start: datetime
    end: datetime
    zone: timezone | None
    photos: list[FileRecord] = field(default_factory=list)


def read_deployments(path: Path, photos: Sequence[FileRecord], root: str) -> list[Deployment]:
    """`photos` have times, and `root` is the name of their folder. Some may be in no deployment."""
    optional = [*_PASSED_ON, "latitude", "longitude", "start time", "end time", "time zone"]
    required = ["station", "start", "end"]
    if not (rows := read_table(path, required, optional, synonyms=_SYNONYMS)):
        raise TableError(path, None, "the table has no rows")
    rows = with_plain_numbers(path, rows, _RANGES)
    day_first = dates.is_day_first(row.cells[end] for row in rows for end in ("start", "end"))
    listed = []
    for row in rows:
        try:
            listed.append(_listed(row, day_first))
        except ValueError as error:
            raise TableError(path, row.number, str(error)) from error
    _assign(path, listed, photos, root)
    stations, deployments = Counter(each.station for each in listed), dict[str, Deployment]()
    for each in listed:
        made = _completed(path, each, is_repeated=stations[each.station] > 1)
        if deployments.setdefault(made.id, made) is not made:
            raise TableError(path, each.number, f'an earlier row is the deployment "{made.id}" too')
    return list(deployments.values())


def local_time(photo: FileRecord, zone: tzinfo | None) -> datetime:
    """By the clock of a camera in `zone`, where the photo's time may be in UTC."""
    time = in_zone_of(photo.taken_at or "", zone)
    return datetime.fromisoformat(time).replace(tzinfo=None)


def stations_in_words(photos: Sequence[FileRecord], root: str) -> str:
    names = sorted({root if (name := station_of(each)) == "." else name for each in photos})
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f'"{name}"' for name in names[:_MOST_NAMED]) + more


def _listed(row: Row, day_first: bool | None) -> _Listed:
    cells = {column: unguarded(cell) for column, cell in row.cells.items()}
    cells = {column: "" if cell in MISSING else cell for column, cell in cells.items()}
    for column in ("station", "start", "end"):
        if not cells[column]:
            raise ValueError(f"the {column} is missing")
    start, end = (_moment(cells, column, day_first) for column in ("start", "end"))
    zone = None
    if cells["time zone"]:
        zone = _zone(cells["time zone"], start)
    elif offset := start.utcoffset():
        zone = timezone(offset)
    elif start.tzinfo or end.tzinfo:  # Programs write UTC whatever the camera was set to.
        raise ValueError('add a column "time zone" for the camera\'s clock, as UTC-05:00')
    start, end = (
        (t.astimezone(zone) if t.tzinfo else t).replace(tzinfo=None) for t in (start, end)
    )
    if end < start:
        raise ValueError("the end is before the start")
    given = {column: _checked(column, cells[column]) for column in _PASSED_ON if cells[column]}
    place = coordinates.point(cells["latitude"], cells["longitude"])
    return _Listed(row.number, cells["station"], given, place, start, end, zone)


def _moment(cells: Mapping[str, str], column: str, day_first: bool | None) -> datetime:
    """A date alone takes in its whole day."""
    cell, clock = cells[column], cells[f"{column} time"]
    cell = cell if clock in ("", cell) else f"{cell} {clock}"
    return dates.moment(cell, day_first, at_end_of_day=column == "end")


def _zone(cell: str, start: datetime) -> timezone:
    """A camera's clock knows no summer time, so a named zone gives the offset at the start."""
    text = cell.replace("\N{MINUS SIGN}", "-").strip("()")
    if text.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if (match := _OFFSET.fullmatch(text)) and int(match[2]) <= 14:
        offset = timedelta(hours=float(f"{match[2]}.{match[4] or 0}"), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    try:
        named = ZoneInfo(text)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        cause = f'"{cell}" is not a time zone; write it as UTC-05:00 or America/Panama'
        raise ValueError(cause) from None
    there = start.astimezone(named) if start.tzinfo else start.replace(tzinfo=named)
    return timezone(there.utcoffset() or timedelta())


def _checked(column: str, cell: str) -> str:
    """As the standard spells it."""
    if choices := _CHOICES.get(column):
        if heading_key(cell) not in choices:
            allowed = " or ".join(dict.fromkeys(choices.values()))
            raise ValueError(f'the {column} must be {allowed}, not "{cell}"')
        return choices[heading_key(cell)]
    if column not in _RANGES:
        return cell
    (least, most), value = _RANGES[column], number(cell)
    is_whole = isinstance(least, int)
    if value is None or not least <= value <= most or (is_whole and not value.is_integer()):
        kind = "a whole number" if is_whole else "metres"
        raise ValueError(
            f'the {column} must be {kind} from {least:.0f} to {most:.0f}, not "{cell}"'
        )
    return str(int(value) if is_whole else value)


def _assign(path: Path, listed: Sequence[_Listed], photos: Sequence[FileRecord], root: str) -> None:
    by_name, strays = defaultdict(list), []
    for each in listed:
        names = {"station": each.station} | each.cells
        for column in names.keys() & _NAMING:
            by_name[column, station_key(names[column])].append(each)
    for photo in photos:
        own = list(map(station_key, station_names(photo, root)))
        found = (by_name.get((column, name)) for column in _NAMING for name in own)
        if (rows := next(filter(None, found), None)) is None:
            strays.append(photo)
            continue
        covering = [each for each in rows if each.start <= local_time(photo, each.zone) <= each.end]
        if len(covering) > 1:
            cause = (
                f"{photo.path} falls in both this deployment and that of row {covering[0].number}"
            )
            raise TableError(path, covering[1].number, f"{cause}; give their times of day")
        for each in covering:
            each.photos.append(photo)
    if strays:
        raise TableError(path, None, f"no row has the station {stations_in_words(strays, root)}")
    if not any(each.photos for each in listed):
        example = f"{photos[0].path} is of {clock_time(photos[0])}"
        raise TableError(path, None, f"no photo falls between a start and an end ({example})")


def _completed(path: Path, row: _Listed, *, is_repeated: bool) -> Deployment:
    """The photos give what the row does not, where they agree."""
    times = (each.taken_at or "" for each in row.photos)
    offsets = {datetime.fromisoformat(time).utcoffset() for time in times if not time.endswith("Z")}
    known = [timezone(offset) for offset in offsets if offset is not None]
    zone = row.zone or (known[0] if len(known) == 1 else None)
    place = row.place or next((each.place for each in row.photos if each.place), None)
    if zone is None or place is None:
        lacking = ['a "latitude" and a "longitude"'] * (place is None)
        lacking += ['the "time zone" of its clock, as UTC-05:00'] * (zone is None)
        cause = f"give {row.station} {' and '.join(lacking)}, which its photos do not tell"
        raise TableError(path, row.number, cause)
    start, end = row.start.replace(tzinfo=zone), row.end.replace(tzinfo=zone)
    name = f"{row.station} {start.date()}" if is_repeated else row.station
    serials = {each.serial for each in row.photos}
    cells: dict[str, object] = {
        "deploymentID": name,
        "locationName": row.station,
        "cameraID": serials.pop() if len(serials) == 1 else None,
        **row.cells,
        "latitude": round(place[0], 7),
        "longitude": round(place[1], 7),
        "deploymentStart": start.isoformat(),
        "deploymentEnd": end.isoformat(),
    }
    return Deployment(cells, str(cells["deploymentID"]), *place, start, end, row.photos)
