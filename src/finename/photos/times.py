"""The time of a photo, as text in ISO 8601.

It has an offset only where one is known. A "Z" says more than "+00:00": that the time is in UTC,
and that the time of day at the camera is not known.
"""

import re
from datetime import date, datetime, timedelta, tzinfo

YEAR_OF_FIRST_PHOTO = 1826
# Where a clock that was never set starts: QuickTime's, Unix's and FAT's.
_EPOCHS = (date(1904, 1, 1), date(1970, 1, 1), date(1980, 1, 1))
_WRITTEN = re.compile(
    r"(\d{4})[:/-](\d\d)[:/-](\d\d)[ T](\d\d:\d\d(?::\d\d|(?![\d:])))(?:[.,]\d+)?(.*)", re.S
)
_OFFSET = re.compile(r"([+-](?:0\d|1[0-4])):?([0-5]\d)")
# A phone takes a few seconds to write the files of one shot.
_SAME_MOMENT = timedelta(seconds=10)
_ZONES_APART, _FURTHEST_ZONE = timedelta(minutes=15), timedelta(hours=14)


def read_time(text: str) -> str | None:
    """Of a time as EXIF, XMP or a video spells it. None if no photo can have been taken then."""
    if not (match := _WRITTEN.match(text)):
        return None
    clock = "{}-{}-{}T{}".format(*match.groups())
    try:
        day = datetime.fromisoformat(clock).date()
    except ValueError:
        return None
    if day in _EPOCHS or not YEAR_OF_FIRST_PHOTO <= day.year <= date.today().year + 1:
        return None
    return clock + read_offset(match[5])


def read_offset(text: str) -> str:
    """As "-05:00" or "Z". Empty for what is neither."""
    match = _OFFSET.fullmatch(text)
    return f"{match[1]}:{match[2]}" if match else "Z" * (text == "Z")


def in_zone_of(time: str, zone: tzinfo | None) -> str:
    """A time in UTC as it was in `zone`, if that is known. Any other time stays as it is."""
    if not time.endswith("Z") or zone is None:
        return time
    return datetime.fromisoformat(time).astimezone(zone).isoformat()


def may_be_one_moment(first: str, second: str) -> bool:
    one, other = datetime.fromisoformat(first), datetime.fromisoformat(second)
    if one.tzinfo and other.tzinfo and abs(one - other) <= _SAME_MOMENT:
        return True
    apart = abs(one.replace(tzinfo=None) - other.replace(tzinfo=None))
    has_utc, has_no_zone = "Z" in (first[-1], second[-1]), not (one.tzinfo and other.tzinfo)
    if has_utc and has_no_zone and apart <= _FURTHEST_ZONE + _SAME_MOMENT:
        apart = min(apart % _ZONES_APART, -apart % _ZONES_APART)
    return apart <= _SAME_MOMENT
