"""Coordinates as people and their spreadsheets write them. A bad one raises `ValueError`."""

import re

_NUMBER = r"\d+(?:[.,]\d+)?(?:e[-+]\d+)?"
_SIGNS = "+-\u2212"
_DEGREES = re.compile(
    rf"(?P<before>[NSEW])?\s*(?P<sign>[-+\u2212])?(?P<degrees>{_NUMBER})\s*(?:[°º]|deg(?:rees)?)?"
    rf"(?:(?<![\d.,])\s*(?P<minutes>{_NUMBER})\s*['\u2032\u2019]?"
    rf"(?:(?<![\d.,])\s*(?P<seconds>{_NUMBER})\s*(?:[\"\u2033\u201d]|'')?)?)?\s*(?P<after>[NSEW])?",
    re.I,
)


def latitude(cell: str) -> float:
    return _degrees(cell, "latitude", "NS", 90)


def longitude(cell: str) -> float:
    return _degrees(cell, "longitude", "EW", 180)


def point(north: str, east: str) -> tuple[float, float] | None:
    """None where both are blank."""
    if bool(north) != bool(east):
        raise ValueError("a latitude and a longitude must be given together")
    return (latitude(north), longitude(east)) if north else None


def on_side(cell: str, side: str) -> str:
    """`cell` with the hemisphere that ExifTool gives in a column of its own, as S or South."""
    letter = side[:1].upper()
    if not (cell and side) or letter in (cell[0].upper(), cell[-1].upper()):
        return cell
    if side.casefold() not in (*"nsew", "north", "south", "east", "west"):
        raise ValueError(f'"{side}" is not a hemisphere; write N, S, E or W')
    if cell[-1].isalpha() or cell[0].isalpha() or (cell[0] in "-\u2212" and letter in "NE"):
        raise ValueError(f'"{cell}" is not in the hemisphere "{side}"')
    return f"{cell.lstrip(_SIGNS)} {letter}"


def halves(cell: str) -> tuple[str, str]:
    """The latitude and longitude of "55.68, 12.57"."""
    for separator in (r";", r",\s", r"(?<=[NS])\s", r"\s", r","):
        if len(parts := re.split(separator, cell.strip("() "))) == 2:
            return parts[0].strip(), parts[1].strip()
    raise ValueError(f'"{cell}" is not a latitude and a longitude, such as "55.68, 12.57"')


def _degrees(cell: str, what: str, hemispheres: str, most: int) -> float:
    """Of -33.86, 33,86 S or 33°51'36"S."""
    match = _DEGREES.fullmatch(cell)
    side = "".join(filter(None, (match["before"], match["after"]))).upper() if match else ""
    if not match or side not in ("", *hemispheres) or (side and match["sign"]):
        raise ValueError(f'"{cell}" is not a {what}; write it in degrees, as -33.86')
    whole, minutes, seconds = (
        float((match[part] or "0").replace(",", ".")) for part in ("degrees", "minutes", "seconds")
    )
    degrees = whole + minutes / 60 + seconds / 3600
    if degrees > most or max(minutes, seconds) >= 60:
        raise ValueError(f'the {what} "{cell}" does not exist: it must be from -{most} to {most}')
    return -degrees if side == hemispheres[1] or match["sign"] not in (None, "+") else degrees
