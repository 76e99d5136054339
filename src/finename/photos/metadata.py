"""What EXIF, or a video's tags, say. A damaged field is left out, and never fails the photo.

Reconyx camera traps keep their facts in a maker note, and the older ones nowhere else. Each model
has a fixed layout, which ExifTool's tag tables describe. Exiv2 does not decode them.
"""

import math
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

_Tags = Mapping[int, Any]

_TIME = re.compile(r"(\d{4})[:/-](\d\d)[:/-](\d\d)[ T](\d\d):(\d\d):(\d\d)")
_OFFSET = re.compile(r"[+-](0\d|1[0-4]):[0-5]\d")
_ISO_6709 = re.compile(r"([+-]\d\d?(?:\.\d+)?)([+-]\d{1,3}(?:\.\d+)?)(?!\d)")
_SERIAL = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ._:#-]{2,63}")
YEAR_OF_FIRST_PHOTO = 1826
# Where a clock that was never set starts: QuickTime's, Unix's and FAT's.
_EPOCHS = (date(1904, 1, 1), date(1970, 1, 1), date(1980, 1, 1))
_SERIAL_LETTERS = 15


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
        return _interpret(image.getexif())
    return Metadata()


def read_tiff_metadata(data: bytes) -> Metadata | None:
    """Read the metadata of a file that is built on TIFF, as most RAW formats are, else None."""
    with suppress(Exception):
        exif = Image.Exif()
        exif.load(data)
        return _interpret(exif)
    return None


def read_video_metadata(tags: Mapping[str, str], orientation: int) -> Metadata:
    """Read the tags of a video's container, as FFmpeg names them."""
    apple = "com.apple.quicktime."
    latitude = longitude = None
    if place := _ISO_6709.match(tags.get(f"{apple}location.ISO6709") or tags.get("location", "")):
        north, east = map(float, place.groups())
        if abs(north) <= 90 and abs(east) <= 180 and (north or east):
            latitude, longitude = north, east
    time = _plausible_time(tags.get(f"{apple}creationdate") or tags.get("creation_time", ""))
    return Metadata(orientation, time.isoformat() if time else None, latitude, longitude)


class MakerNote(NamedTuple):
    """The time is spelled as in EXIF. Neither it nor the serial number is checked for sense."""

    time: str = ""
    serial: str = ""
    sequence: int | None = None


class _Layout(NamedTuple):
    sequence_at: int
    time_at: int
    serial_at: int
    # Whether numbers and letters take two bytes each. Those models put the month before the day.
    is_wide: bool


_LAYOUTS = {
    b"\x01\xf1": _Layout(0x0E, 0x16, 0x2A, is_wide=True),  # HyperFire: HC500, PC800 and the like
    b"RECONYXH2\0": _Layout(0x36, 0x3E, 0x7E, is_wide=True),  # HyperFire 2
    b"RECONYXMF\0": _Layout(0x46, 0x4E, 0x8C, is_wide=True),  # MicroFire
    b"RECONYXUF\0": _Layout(0x35, 0x3B, 0x4B, is_wide=False),  # UltraFire
    b"RECONYXHF4K\0": _Layout(0x29, 0x2F, 0x84, is_wide=False),  # HyperFire 4K
}


def _interpret(exif: Image.Exif) -> Metadata:
    orientation = exif.get(Base.Orientation)
    latitude, longitude = _position(_directory(exif, IFD.GPSInfo))
    details, camera = _directory(exif, IFD.Exif), _camera(exif)
    note = _read_maker_note(details.get(Base.MakerNote))
    serials = (
        note.serial,
        _text(details, Base.BodySerialNumber),
        _text(exif, Base.CameraSerialNumber),  # DNG's
    )
    return Metadata(
        orientation=int(orientation) if orientation and orientation in range(1, 9) else 1,
        # DNG and NEF may keep the time in the main directory.
        taken_at=_taken_at(details) or _taken_at(exif) or _noted_time(note),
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


def _taken_at(tags: _Tags) -> str | None:
    # The plain DateTime tag is no fallback: editors set it to the time of the edit.
    for time_tag, offset_tag in (
        (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
        (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
    ):
        if time := _plausible_time(_text(tags, time_tag)):
            offset = _text(tags, offset_tag)
            return time.isoformat() + (offset if _OFFSET.fullmatch(offset) else "")
    return None


def _noted_time(note: MakerNote) -> str | None:
    time = _plausible_time(note.time)
    return time.isoformat() if time else None


def _plausible_time(text: str) -> datetime | None:
    if not (match := _TIME.match(text)):
        return None
    try:
        time = datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*match.groups()))
    except ValueError:
        return None
    in_range = YEAR_OF_FIRST_PHOTO <= time.year <= date.today().year + 1
    return time if in_range and time.date() not in _EPOCHS else None


def _position(gps: _Tags) -> tuple[float, float] | tuple[None, None]:
    latitude = _degrees(gps.get(GPS.GPSLatitude), _text(gps, GPS.GPSLatitudeRef), ("N", "S"))
    longitude = _degrees(gps.get(GPS.GPSLongitude), _text(gps, GPS.GPSLongitudeRef), ("E", "W"))
    # A receiver without a fix writes zeros, or marks its measurement as void.
    no_fix = latitude == longitude == 0 or _text(gps, GPS.GPSStatus) == "V"
    if no_fix or not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return None, None
    return latitude, longitude


def _degrees(value: object, hemisphere: str, hemispheres: tuple[str, str]) -> float:
    """Convert degrees, minutes and seconds to signed degrees, or to NaN if they make no sense."""
    parts: tuple[Any, ...] = value if isinstance(value, tuple) else (value,)
    try:
        sign = (1, -1)[hemispheres.index(hemisphere[:1].upper())]
        return sign * math.fsum(float(part) / 60**place for place, part in enumerate(parts[:3]))
    except (TypeError, ValueError, ZeroDivisionError):
        return math.nan


def _camera(tags: _Tags) -> str | None:
    make, model = _text(tags, Base.Make), _text(tags, Base.Model)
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


def _read_maker_note(note: object) -> MakerNote:
    """Empty for another maker's note. One that is cut short gives the fields that are whole."""
    if isinstance(note, bytes):
        for signature, layout in _LAYOUTS.items():
            if note.startswith(signature):
                return MakerNote(
                    _time(note, layout), _serial(note, layout), _sequence(note, layout)
                )
    return MakerNote()


def _time(note: bytes, layout: _Layout) -> str:
    if not (numbers := _unpack("<6H" if layout.is_wide else "<5BH", note, layout.time_at)):
        return ""
    if layout.is_wide and numbers[3] > 0xFF:  # Some firmware writes the time alone big-endian.
        numbers = _unpack(">6H", note, layout.time_at)
    second, minute, hour, first, then, year = numbers
    month, day = (first, then) if layout.is_wide else (then, first)
    # Seconds of three digits would pass for their first two.
    return f"{year:04}:{month:02}:{day:02} {hour:02}:{minute:02}:{second:02}" if second < 60 else ""


def _serial(note: bytes, layout: _Layout) -> str:
    letters = _unpack(f"<{_SERIAL_LETTERS}{'H' if layout.is_wide else 'B'}", note, layout.serial_at)
    return "".join(map(chr, letters)).partition("\0")[0].strip()


def _sequence(note: bytes, layout: _Layout) -> int | None:
    place, total = _unpack("<2H" if layout.is_wide else "<2B", note, layout.sequence_at) or (0, 0)
    return place if 1 <= place <= total else None


def _unpack(form: str, note: bytes, offset: int) -> tuple[int, ...]:
    is_whole = offset + struct.calcsize(form) <= len(note)
    return struct.unpack_from(form, note, offset) if is_whole else ()
