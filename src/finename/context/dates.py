"""Dates and seasons as people and their spreadsheets write them. A bad one raises `ValueError`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo

from finename.photos.times import YEAR_OF_FIRST_PHOTO

# Python's own names follow the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
WHOLE_YEAR = tuple(range(1, 13))

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?![\d:])")
_COUNT_OF_DAYS = re.compile(r"\d{5}([.,]\d+)?")
_EXIF_DATE = re.compile(r"^(\d{4}):(\d\d):")
_YEAR_AND_MONTH = re.compile(r"^(\d{4})\.(?=\d\d?$)")
# dateutil gives "UTC+3" the sign of POSIX, which is the opposite of what people mean.
_UTC_BEFORE_OFFSET = re.compile(r"(UTC|GMT) ?(?=[+-]\d)")
# Whatever a cell leaves out differs between these.
_DEFAULTS = (datetime(1600, 1, 1), datetime(1604, 3, 2, 23, 59, 59))
_ALWAYS = re.compile(r"all( year)?|any|year.?round|resident|", re.I)
_THROUGH = re.compile(r"\s*(?:[-\u2010-\u2015]|\.\.|\b(?:to|through|until)\b)\s*", re.I)


def is_day_first(cells: Iterable[str]) -> bool | None:
    """Whether the 03 of 03/04/2024 is the day, going by a whole column. None if that cannot say."""
    found = [match for cell in cells if (match := _YEAR_LAST.search(cell))]
    days_first = any(int(match[1]) > 12 for match in found)
    if days_first != any(int(match[3]) > 12 for match in found):
        return days_first
    return True if all(match[2] == "." for match in found) else None


def iso_time(cell: str, day_first: bool | None) -> str:
    """In ISO 8601, and no more exact than the cell: from a year alone to a second with its zone."""
    early, late = _of_a_photo(cell, day_first)
    if early.date() != late.date():
        return early.isoformat()[: 7 if early.month == late.month else 4]
    if early.hour != late.hour:
        return early.date().isoformat()
    text = early.isoformat(timespec="seconds" if early.second == late.second else "minutes")
    return text.replace("+00:00", "Z") if cell.upper().endswith(("Z", "UTC", "GMT")) else text


def moment(cell: str, day_first: bool | None, *, at_end_of_day: bool = False) -> datetime:
    """Of a full date. Without a time, it is the day's start, or else `at_end_of_day`."""
    early, late = _of_a_photo(cell, day_first)
    if early.date() != late.date():
        raise ValueError(f'"{cell}" is not a full date; write it as 2024-05-31 14:30')
    return late if at_end_of_day and early.hour != late.hour else early.replace(microsecond=0)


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


def _of_a_photo(cell: str, day_first: bool | None) -> tuple[datetime, datetime]:
    early, late = _readings(cell, day_first)
    # It is tomorrow already in another time zone.
    if early.year < YEAR_OF_FIRST_PHOTO or early.date() > date.today() + timedelta(days=1):
        raise ValueError(f'no photo can have been taken on "{cell}"')
    return early, late


def _readings(cell: str, day_first: bool | None) -> tuple[datetime, datetime]:
    """The cell, completed from each of `_DEFAULTS`. It must have a year."""
    from dateutil.parser import parse

    text = _EXIF_DATE.sub(r"\1-\2-", _YEAR_AND_MONTH.sub(r"\1-", cell))
    text = _UTC_BEFORE_OFFSET.sub("", text)
    if text[13:17:3] == "::":
        with suppress(ValueError):  # Far quicker, for a table with a row for each photo.
            return (datetime.fromisoformat(text),) * 2
    order = _YEAR_LAST.search(text)
    parts = {int(order[1]), int(order[3])} if order else set()
    if day_first is None and len(parts) == 2 and max(parts) <= 12:
        raise ValueError(f'the day could be first or second in "{cell}"; write 2024-05-31')
    if _COUNT_OF_DAYS.fullmatch(text):
        raise ValueError(f'"{cell}" is not a date; in a spreadsheet, format its column as dates')
    no_date = f'"{cell}" is not a date; write it as 2024-05-31'
    if text.isdecimal() and len(text) not in (4, 8):
        raise ValueError(no_date)
    try:
        early, late = (
            parse(text, default=default, dayfirst=bool(order and day_first), tzinfos=_zone)
            for default in _DEFAULTS
        )
    except (ValueError, ArithmeticError) as error:
        # dateutil raises from the calendar's own error, where it found all the parts of a date.
        cause = f'the date "{cell}" does not exist' if error.__cause__ else no_date
        raise ValueError(cause) from None
    if early.year != late.year:
        raise ValueError(no_date)
    # A year of two digits is in the past.
    if early.year > date.today().year and str(early.year) not in text:
        return early.replace(year=early.year - 100), late.replace(year=late.year - 100)
    return early, late


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    """An abbreviation such as CST stands for several zones."""
    if offset is None and name:
        raise ValueError(name)
    return None if offset is None else timezone(timedelta(seconds=offset))
