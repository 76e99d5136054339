"""How far out a camera's clock is, as people write it. A bad cell raises `ValueError`."""

import re
from datetime import timedelta

_UNITS = {
    "days": r"d|days?",
    "hours": r"h|hrs?|hours?",
    "minutes": r"m|mins?|minutes?",
    "seconds": r"s|secs?|seconds?",
}
_OFFSET = re.compile(
    r"(?P<sign>[-+\u2212])?\s*"
    + "".join(rf"(?:(?P<{u}>\d{{1,9}}(?:\.\d+)?)\s*(?:{w})[\s,]*)?" for u, w in _UNITS.items())
    + r"(?:(?P<clock>\d{1,6}:[0-5]\d(?::[0-5]\d)?))?",
    re.I,
)
# A clock that lost its battery may be decades behind.
_MOST_OFFSET = timedelta(days=36_525)


def clock_offset(cell: str) -> timedelta:
    """Of "+1h", "-2d 3h 15m" or "-01:30". A bare number could be of any unit."""
    if cell == "0":
        return timedelta()
    match = _OFFSET.fullmatch(cell)
    if not match or not any(match.groups()[1:]):
        raise ValueError(f'"{cell}" is not a clock offset; write it as +1h, -2d 3h 15m or -01:30')
    parts = zip(("hours", "minutes", "seconds"), (match["clock"] or "0").split(":"), strict=False)
    offset = timedelta(**{unit: int(part) for unit, part in parts})
    offset += timedelta(**{unit: min(float(match[unit] or 0), 1e8) for unit in _UNITS})
    if offset > _MOST_OFFSET:
        raise ValueError(f'the clock offset "{cell}" is over the limit of 100 years')
    return offset if match["sign"] in (None, "+") else -offset
