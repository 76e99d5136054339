"""The user's checklist by region and season."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from finename.context import coordinates, dates
from finename.context.photo_table import PLACE_SYNONYMS, blaming, filled, word_key
from finename.datasets.cells import entries
from finename.methods.context.ranges import Area, Range
from finename.naming.spelling import name_key
from finename.run.classes import PhotoClass
from finename.tables.numbers import number, with_plain_numbers
from finename.tables.reader import read_table
from finename.tables.text import TableError

USUAL_RADIUS_KM = 100
# Every photo is held against each of them.
MOST_AREAS = 20_000
_SIDES = ("south", "north", "west", "east")
_SCIENTIFIC = ["scientific name", "latin name", "sci name"]
_SYNONYMS = PLACE_SYNONYMS | {
    "name": [
        ["common name", "english name"],
        ["species", "label", "breed", "product"],
        _SCIENTIFIC,
    ],
    "scientific_name": [_SCIENTIFIC],
    "aliases": [["alias", "synonyms", "other names"]],
    "region": [["regions"], *PLACE_SYNONYMS["region"], ["country"], ["site"]],
    "months": [["month"], ["season", "seasons"]],
    "first_month": [["from", "start", "start month", "from month"]],
    "last_month": [["to", "end", "end month", "to month"]],
    "south": [["min lat", "lat min", "min latitude"]],
    "north": [["max lat", "lat max", "max latitude"]],
    "west": [["min lon", "lon min", "min longitude"]],
    "east": [["max lon", "lon max", "max longitude"]],
    "radius_km": [["radius", "radius (km)"]],
}


class Listed(NamedTuple):
    # Keys of the name, the scientific name and the aliases, in that order.
    names: tuple[str, ...]
    area: Area
    months: tuple[int, ...]


def read_range_table(path: Path) -> list[Listed]:
    others = [column for column in _SYNONYMS if column != "name"]
    listed, key = [], cache(name_key)
    rows = read_table(path, ["name"], others, synonyms=_SYNONYMS, may_be_blank=["name"])
    for row in with_plain_numbers(path, rows, ["radius_km"]):
        cells = filled(row.cells)
        names = (cells["name"], cells["scientific_name"], *entries(cells["aliases"]))
        with blaming(path, row):
            if not any(names):
                raise ValueError("the name is empty")
            keys, months = tuple(key(name) for name in names if name), _months(cells)
            box, circle = _box(cells), _circle(cells)
            if box and circle:
                raise ValueError("give a box or a point, not both")
        for region in entries(cells["region"]) or [""]:
            listed.append(Listed(keys, Area(word_key(region), box, circle), months))
    if all(each.area == Area() and each.months == dates.WHOLE_YEAR for each in listed):
        raise TableError(path, None, "no row has a region, a box, a point or months")
    if len({each.area for each in listed}) > MOST_AREAS:
        raise TableError(path, None, f"more than the limit of {MOST_AREAS:,} different areas")
    return listed


def ranges_of(listed: Sequence[Listed], classes: Iterable[PhotoClass]) -> list[Range]:
    """The rows that name one of `classes`. A class's own name outranks another's alias."""
    by_name, by_alias = defaultdict(list), defaultdict(list)
    for each in classes:
        for name in filter(None, (each.name, each.scientific_name)):
            by_name[name_key(name)].append(each.id)
        for alias in each.aliases:
            by_alias[name_key(alias)].append(each.id)

    def meant(names: Sequence[str]) -> list[int]:
        return next((ids[name] for ids in (by_name, by_alias) for name in names if name in ids), [])

    found = (Range(id_, row.area, row.months) for row in listed for id_ in meant(row.names))
    return list(dict.fromkeys(found))


def _months(cells: Mapping[str, str]) -> tuple[int, ...]:
    first, last = cells["first_month"], cells["last_month"]
    if bool(first) != bool(last) or (first and cells["months"]):
        raise ValueError("give either the months, or both a first and a last month")
    if first:
        return dates.season(f"{dates.month_number(first)}-{dates.month_number(last)}")
    return dates.season(cells["months"])


def _box(cells: Mapping[str, str]) -> tuple[float, ...]:
    given = [cells[side] for side in _SIDES]
    if not any(given):
        return ()
    if not all(given):
        raise ValueError(f"the box has no {_SIDES[given.index('')]}")
    south, north = map(coordinates.latitude, given[:2])
    if south > north:
        raise ValueError(f"the box's south, {given[0]}, lies north of its north, {given[1]}")
    return south, north, *map(coordinates.longitude, given[2:])


def _circle(cells: Mapping[str, str]) -> tuple[float, ...]:
    centre, typed = coordinates.point(cells["latitude"], cells["longitude"]), cells["radius_km"]
    if centre is None:
        return ()
    radius = number(typed.removesuffix("km").strip()) if typed else USUAL_RADIUS_KM
    if radius is None or radius <= 0:
        raise ValueError(f'"{typed}" is not a radius; write it in kilometres, as 1500')
    return *centre, radius
