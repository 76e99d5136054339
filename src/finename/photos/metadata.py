"""What EXIF, or a video's tags, say. A damaged field is left out, and never fails the photo."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from finename.photos.maker_notes import read_maker_note
from finename.photos.times import in_zone_of, read_offset, read_time

_Tags = Mapping[int, Any]

_ISO_6709 = re.compile(r"([+-]\d\d?(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?!\d)")
_SERIAL = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ._:#-]{2,63}")
_APPLE = "com.apple.quicktime."
# A box of a CR3 file, and the block of Minolta's MRW, each with a TIFF of its own in it.
_CANON_BOX, _MINOLTA_BLOCK = rb"CMT%d(?=II\*\0|MM\0\*)", rb"\0TTW.{4}"


@dataclass(frozen=True, slots=True)
class Metadata:
    """The fields that finename uses. `Photo` describes them."""

    orientation: int = 1
    taken_at: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    camera: str | None = None
    serial: str | None = None
    sequence: int | None = None


def read_metadata(image: Image.Image) -> Metadata:
    """Read the metadata of an opened image."""
    with suppress(Exception):  # Pillow raises many types for damaged EXIF.
        return _of_exif(image.getexif())
    return Metadata()


def read_header_metadata(data: bytes) -> Metadata | None:
    """Read the metadata of a RAW file or a TIFF. The start of the file is most often enough."""
    with suppress(Exception):
        if data[4:12] == b"ftypcrx ":
            return _interpret(*(_tiff_after(_CANON_BOX % number, data) for number in (1, 2, 4)))
        if data.startswith(b"FUJIFILM"):
            return _of_exif(_tiff_after(rb"Exif\0\0", data))
        return _of_exif(_tiff_after(_MINOLTA_BLOCK if data.startswith(b"\0MRM") else b"", data))
    return None


def read_video_metadata(tags: Mapping[str, str], orientation: int) -> Metadata:
    """Read the tags of a video's container, as FFmpeg names them."""
    place = _ISO_6709.match(tags.get(f"{_APPLE}location.ISO6709") or tags.get("location", ""))
    point = place_on_earth(*map(float, place.groups())) if place else None
    times = (tags.get(name, "") for name in (f"{_APPLE}creationdate", "date", "creation_time"))
    time = next(filter(None, map(read_time, times)), None)
    if time and (offset := read_offset(tags.get("com.samsung.android.utc_offset", ""))):
        time = in_zone_of(time, datetime.strptime(offset, "%z").tzinfo)
    latitude, longitude = point or (None, None)
    camera = _camera(tags.get(f"{_APPLE}make", ""), tags.get(f"{_APPLE}model", ""))
    return Metadata(orientation, time, latitude, longitude, camera)


def place_on_earth(latitude: float, longitude: float) -> tuple[float, float] | None:
    """None for the zeros that a receiver writes without a fix, as for what is out of range."""
    exists = abs(latitude) <= 90 and abs(longitude) <= 180
    return (latitude, longitude) if exists and (latitude or longitude) else None


def _tiff_after(marker: bytes, data: bytes) -> Image.Exif:
    exif = Image.Exif()
    if found := re.search(marker, data, re.S):
        tiff = data[found.end() :]
        # Olympus and Panasonic put a number of their own in the place of TIFF's 42.
        exif.load({b"II": b"II*\0", b"MM": b"MM\0*"}[tiff[:2]] + tiff[4:])
    return exif


def _of_exif(exif: Image.Exif) -> Metadata:
    return _interpret(exif, _directory(exif, IFD.Exif), _directory(exif, IFD.GPSInfo))


def _interpret(main: _Tags, details: _Tags, gps: _Tags) -> Metadata:
    orientation = main.get(Base.Orientation)
    latitude, longitude = _position(gps) or (None, None)
    camera = _camera(_text(main, Base.Make), _text(main, Base.Model))
    note = read_maker_note(details.get(Base.MakerNote))
    serials = (
        note.serial,
        _text(details, Base.BodySerialNumber),
        _text(main, Base.CameraSerialNumber),  # DNG's
    )
    return Metadata(
        orientation=int(orientation) if orientation and orientation in range(1, 9) else 1,
        # DNG and NEF may keep the time in the main directory.
        taken_at=_taken_at(details, main) or _taken_at(main, main) or read_time(note.time),
        latitude=latitude,
        longitude=longitude,
        camera=camera,
        serial=next((serial for serial in serials if _is_serial(serial, camera)), None),
        sequence=note.sequence,
    )


def _directory(exif: Image.Exif, pointer: IFD) -> _Tags:
    with suppress(Exception):  # A bad pointer must not cost the orientation.
        return exif.get_ifd(pointer)
    return {}


def _text(tags: _Tags, tag: int) -> str:
    value = tags.get(tag)
    if isinstance(value, bytes):
        value = value.decode("ascii", "replace")
    return " ".join(value.partition("\0")[0].split()) if isinstance(value, str) else ""


def _taken_at(tags: _Tags, main: _Tags) -> str | None:
    # The plain DateTime tag is no fallback: editors set it, and its offset, to those of the edit.
    for time_tag, offset_tag in (
        (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
        (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
    ):
        text, offset = _text(tags, time_tag), _text(tags, offset_tag)
        if not offset and text == _text(main, Base.DateTime):
            offset = _text(tags, Base.OffsetTime)
        if time := read_time(text[:19] + (offset or text[19:])):
            return time.replace("Z", "+00:00")
    return None


def _position(gps: _Tags) -> tuple[float, float] | None:
    latitude = _degrees(gps.get(GPS.GPSLatitude), _text(gps, GPS.GPSLatitudeRef), ("N", "S"))
    longitude = _degrees(gps.get(GPS.GPSLongitude), _text(gps, GPS.GPSLongitudeRef), ("E", "W"))
    is_void = _text(gps, GPS.GPSStatus) == "V"
    return None if is_void else place_on_earth(latitude, longitude)


def _degrees(value: object, hemisphere: str, hemispheres: tuple[str, str]) -> float:
    """Convert degrees, minutes and seconds to signed degrees, or to NaN if they make no sense."""
    parts: tuple[Any, ...] = value if isinstance(value, tuple) else (value,)
    try:
        sign = (1, -1)[hemispheres.index(hemisphere[:1].upper())]
        return sign * math.fsum(float(part) / 60**place for place, part in enumerate(parts[:3]))
    except (TypeError, ValueError, ZeroDivisionError):
        return math.nan


def _camera(make: str, model: str) -> str | None:
    # Many models repeat the brand: "NIKON CORPORATION" makes the "NIKON D850".
    if model.casefold().startswith(make.casefold().partition(" ")[0]):
        return model or None
    return f"{make} {model}".strip()


def _is_serial(text: str, camera: str | None) -> bool:
    """Many cameras write one placeholder in every unit, which would make them all one station."""
    if not _SERIAL.fullmatch(text):
        return False
    letters, digits = _plain(text), re.sub(r"\D", "", text).lstrip("0")
    is_filler = len(set(letters)) == 1 or letters.lstrip("0") in ("", "1")
    is_counting = len(digits) > 4 and "12345678901234567890".startswith(digits)
    return bool(digits) and not (is_filler or is_counting or letters in _plain(camera or ""))


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
