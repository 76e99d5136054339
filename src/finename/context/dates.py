"""Dates and seasons as people and their spreadsheets write them. A bad one raises `ValueError`."""

import re
from collections.abc import Iterable
from datetime import date, time, timedelta

from finename.photos.times import YEAR_OF_FIRST_PHOTO, read_offset

# Python's own names follow the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
WHOLE_YEAR = tuple(range(1, 13))

_TIME = re.compile(
    r"[T\s,]+(\d\d?):(\d\d)(?::(\d\d))?([.,]\d+)?\s*([ap]m)?\s*(Z|UTC|[+-][\d:]+)?$", re.I
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]?\s+", re.I)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/:.](\d\d?)(?:[-/:.](\d\d?))?|(\d\d)(\d\d))?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELT = [
    re.compile(rf"(?:{_DAY}\W*)?(?P<month>[a-z]+)\W*(?P<year>\d{{4}}|(?(day)\d\d|$^))", re.I),
    re.compile(rf"(?P<month>[a-z]+)\W*{_DAY}\W+(?P<year>\d{{4}})", re.I),
]
_ALWAYS = re.compile(r"all( year)?|any|year.?round|resident|", re.I)
_THROUGH = re.compile(r"\s*(?:[-\u2010-\u2015]|\.\.|\b(?:to|through|until)\b)\s*", re.I)


def is_day_first(cells: Iterable[str]) -> bool | None:
    """Whether the 03 of 03/04/2024 is the day, going by a whole column. None if that cannot say."""
    found = [match for cell in cells if (match := _YEAR_LAST.fullmatch(_without_time(cell)))]
    days_first = any(int(match[1]) > 12 for match in found)
    if days_first != any(int(match[3]) > 12 for match in found):
        return days_first
    return True if all(match[2] == "." for match in found) else None


def month_of_date(cell: str, day_first: bool | None) -> int:
    """0 for a year alone."""
    return int(iso_time(cell, day_first)[5:7] or 0)


def iso_time(cell: str, day_first: bool | None) -> str:
    """In ISO 8601, and no more exact than the cell: from a year alone to a second with its zone."""
    year, month, day = _parts(cell, day_first)
    if year < 100:
        year += 2000 if 2000 + year <= date.today().year else 1900
    try:
        taken = date(year, 1 if month is None else month, 1 if day is None else day)
        if clock := _TIME.search(cell):
            time(int(clock[1]), int(clock[2]), int(clock[3] or 0))
    except ValueError:
        raise ValueError(f'the date "{cell}" does not exist') from None
    # It is tomorrow already in another time zone.
    if year < YEAR_OF_FIRST_PHOTO or taken > date.today() + timedelta(days=1):
        raise ValueError(f'no photo can have been taken on "{cell}"')
    if day is None:
        return taken.isoformat()[: 4 if month is None else 7]
    return f"{taken}T{_time_of_day(clock)}" if clock else str(taken)


def month_number(word: str) -> int:
    """Of 3, Mar or March."""
    text = word.strip(" .").casefold().removesuffix(".0")
    for number, name in enumerate(MONTHS, start=1):
        if text.lstrip("0") == str(number) or (len(text) >= 3 and name.casefold().startswith(text)):
            return number
    raise ValueError(f'"{word}" is no month; write months as 3 or Mar, and a season as Nov-Mar')


def season(cell: str) -> tuple[int, ...]:
    """The months of "May", "Nov-Mar" or "3-5; 9-10". A blank cell is the whole year."""
    if _ALWAYS.fullmatch(cell):
        return WHOLE_YEAR
    months = set()
    for part in filter(None, re.split(r"[;,|&\s]+(?:and\s+)?", _THROUGH.sub("-", cell))):
        start, dash, end = part.partition("-")
        first, last = month_number(start), month_number(end if dash else start)
        if dash and start.isdigit() != end.isdigit():
            raise ValueError(f'"{cell}" looks like a date; write a season in names, as Mar-May')
        months |= {(first - 1 + step) % 12 + 1 for step in range((last - first) % 12 + 1)}
    return tuple(sorted(months)) or WHOLE_YEAR


def _time_of_day(clock: re.Match[str]) -> str:
    hour, minute, second, _, half, zone = clock.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    if zone[:1] in ("+", "-"):
        digits = zone[1:].replace(":", "")
        zone = zone[0] + (digits.zfill(4) if len(digits) > 2 else f"{digits:0>2}00")
    offset = read_offset(zone.upper().replace("UTC", "Z"))
    return f"{hours:02}:{minute}{second and ':'}{second}{offset}"


def _without_time(cell: str) -> str:
    return _WEEKDAY.sub("", _TIME.sub("", cell))


def _parts(cell: str, day_first: bool | None) -> tuple[int, int | None, int | None]:
    """The year, month and day."""
    text = _without_time(cell)
    if match := _YEAR_FIRST.fullmatch(text):
        month, day = match[2] or match[4], match[3] or match[5]
        return int(match[1]), int(month) if month else None, int(day) if day else None
    if match := _YEAR_LAST.fullmatch(text):
        first, second = int(match[1]), int(match[3])
        if day_first is None and first != second and min(first, second) <= 12:
            raise ValueError(f'the day could be first or second in "{cell}"; write 2024-05-31')
        return (int(match[4]), second, first) if day_first else (int(match[4]), first, second)
    if match := _SPELT[0].fullmatch(text) or _SPELT[1].fullmatch(text):
        day = match["day"]
        return int(match["year"]), month_number(match["month"]), int(day) if day else None
    raise ValueError(f'"{cell}" is not a date; write it as 2024-05-31')
