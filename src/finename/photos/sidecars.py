"""When and where a photo was taken, by the sidecars beside it. A damaged one says nothing."""

import json
import posixpath
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from finename.photos.errors import PhotoError
from finename.photos.folder import Folder
from finename.photos.metadata import place_on_earth
from finename.photos.scan import FoundFile
from finename.photos.sidecar_names import TAKEOUT_LENGTH, takeout_title
from finename.photos.times import read_time
from finename.photos.xmp import NotXmpError, parsed, value_of

# As 33,51.6S or 33,51,36S, which XMP lays down, or in the decimal degrees that some write.
_DEGREES = re.compile(r"([+-]?\d+(?:\.\d+)?)(?:,(\d+(?:\.\d+)?))?(?:,(\d+(?:\.\d+)?))? ?([NSEW]?)")
_DAY = re.compile(r"(18|19|20)\d\d(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?")


class Sidecar(NamedTuple):
    taken_at: str | None = None
    place: tuple[float, float] | None = None
    # When the file was made, which for a scan or an export is not when the photo was taken.
    made_at: str | None = None


def read_sidecars(folder: Folder, file: FoundFile) -> list[Sidecar]:
    sidecars = []
    for path in file.sidecars:
        with suppress(PhotoError):
            data = folder.read(path)
            is_xmp = path.lower().endswith(".xmp")
            sidecars.append(_of_xmp(data) if is_xmp else _of_takeout(data, file.path))
    return sidecars


def _of_xmp(packet: bytes) -> Sidecar:
    try:
        rdf = parsed(packet)
    except NotXmpError:
        return Sidecar()
    original, created, digitized, made = (
        _time(value_of(rdf, name))
        for name in (
            *("exif:DateTimeOriginal", "photoshop:DateCreated"),
            *("exif:DateTimeDigitized", "xmp:CreateDate"),
        )
    )
    north, east = (
        _degrees(value_of(rdf, name), value_of(rdf, f"{name}Ref"))
        for name in ("exif:GPSLatitude", "exif:GPSLongitude")
    )
    return Sidecar(original or created, place_on_earth(north, east), digitized or made)


def _time(text: str) -> str | None:
    """XMP allows a day, a month or a year alone."""
    if _DAY.fullmatch(text) and read_time(f"{text}-06-15"[:10] + "T12:00"):
        return text
    return read_time(text)


def _degrees(text: str, side: str) -> float:
    if not (match := _DEGREES.fullmatch(text)):
        return float("nan")
    degrees = sum(abs(float(part or 0)) / 60**n for n, part in enumerate(match.groups()[:3]))
    return -degrees if text[0] == "-" or (match[4] or side[:1]) in ("S", "W") else degrees


def _of_takeout(data: bytes, path: str) -> Sidecar:
    time = place = None
    # Any other program's JSON may lie beside a photo, in any shape.
    strange = (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError)
    with suppress(*strange, RecursionError):
        said = json.loads(data)
        if len(posixpath.basename(path)) > TAKEOUT_LENGTH:
            stem = _letters(takeout_title(path)[0])
            if not _letters(said["title"]).startswith(stem):
                return Sidecar()
        with suppress(*strange):
            moment = datetime.fromtimestamp(int(said["photoTakenTime"]["timestamp"]), UTC)
            time = read_time(f"{moment:%Y-%m-%dT%H:%M:%S}Z")
        # The first is as the user left it in Google Photos, and the second as it was uploaded.
        for point in filter(None, map(said.get, ("geoData", "geoDataExif"))):
            place = place or place_on_earth(float(point["latitude"]), float(point["longitude"]))
    return Sidecar(time, place)


def _letters(name: str) -> str:
    """Takeout replaces the punctuation that some disks refuse."""
    return re.sub(r"[^a-z\d]", "", name.casefold())
