"""Countries, their realms and neighbours, and the names of places."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.path import Path

from finename.naming.regions.places import place_key
from lexicon.ranges.reading import FOLDER, items, source, written

Rings = list[list[list[float]]]

# Smaller ones come first. Each has its realms, its names, and its adjectives.
GROUPS = (
    ("N", "Northern America", ""),
    ("M", "Central America", "Central American"),
    ("C", "Caribbean, West Indies, Antilles", "West Indian"),
    ("S", "South America", "South American"),
    ("E", "Europe, EU, European Union", "European"),
    ("A", "Asia", "Asian"),
    ("B", "North Africa", "North African"),
    ("F", "Sub-Saharan Africa, Afrotropics", "East African, West African, Southern African"),
    ("O", "Oceania, Australasia, Pacific Islands", "Australasian"),
    ("Z", "Antarctica and its islands, Subantarctic", ""),
    ("BF", "Africa", "African"),
    ("EA", "Eurasia", "Eurasian"),
    ("NMC", "North America", "North American"),
    ("MCS", "Latin America, Neotropics", "Latin American, Neotropical"),
    ("EAB", "Eurasia and North Africa, Palearctic", ""),
    ("NMCS", "Americas, America", "American"),
)
REALMS = "NMCSEABFOZ"
_REALM_OF_M49 = {"021": "N", "013": "M", "029": "C", "005": "S", "015": "B", "202": "F"} | {
    "150": "E",
    "142": "A",
    "009": "O",
}
# Where the UN's geoscheme does not suit wildlife, or a country is in several. The main one leads.
_OWN_REALMS = (
    {"RU": "EA", "ID": "AO", "SD": "F", "US": "N", "UM": "O"}
    | dict.fromkeys(("ES", "FR"), "E")
    | dict.fromkeys(("TR", "CY", "GE", "AM", "AZ"), "AE")
    | dict.fromkeys(("AQ", "BV", "GS", "HM", "TF"), "Z")
)
_CODE_OF_PART = {"Crimea": "UA", "Northern Cyprus": "CY", "Akrotiri": "CY", "Dhekelia": "CY"} | {
    "Bir Tawil": "SD"
}
_REALM_OF_PART = {"Asian Russia": "A", "Western New Guinea": "O"}
# Only their remote islands touch.
_NOT_NEIGHBOURS = ({"UM", "US"}, {"UM", "HT"}, {"CO", "HN"}, {"CO", "NI"})
# Their states are named without the country, by users and in the range texts.
LARGE = ("US", "CA", "AU", "MX", "BR", "IN", "CN", "ZA", "DE")
_KINDS = ("region", "code", "area", "adjective", "state", "province")


class Part(NamedTuple):
    """A country, or a piece of it such as Alaska."""

    name: str
    country: str
    polygons: list[Rings]


class Site(NamedTuple):
    """The middle of a province. Together they sample every country."""

    names: tuple[str, ...]
    part: str
    country: str
    realm: str
    longitude: float
    latitude: float


def region_rows() -> Iterator[tuple[str, ...]]:
    yield "code", "name", "realms", "neighbours", "part_of"
    for code, facts in _countries().items():
        owner = facts.get("country", "")
        is_part = owner and realms_of(owner)[0] == realms_of(code)[0]
        neighbours = " ".join(sorted(_neighbours()[code]))
        yield code, names_of(code)[0], realms_of(code), neighbours, owner if is_part else ""
    for realms, names, _ in GROUPS:
        inside = {code for code in _countries() if realms_of(code)[0] in realms}
        outside = {other for code in inside for other in _neighbours()[code]} - inside
        yield _group_code(names), items(names)[0], realms, " ".join(sorted(outside)), ""


def place_rows() -> Iterator[tuple[str, ...]]:
    yield "key", "name", "kind", "region"
    rows: dict[tuple[str, str], tuple[str, str]] = {}
    for name, kind, code in sorted(_places(), key=lambda place: _KINDS.index(place[1])):
        if key := place_key(name):
            rows.setdefault((key, code), (name, kind))
    for (key, code), (name, kind) in sorted(rows.items(), key=lambda row: row[0][0]):
        yield key, name, kind, code


def polygons() -> list[tuple[str, Rings]]:
    return [(part.country, rings) for part in _parts() for rings in part.polygons]


@cache
def realms_of(code: str) -> str:
    if code in _OWN_REALMS:
        return _OWN_REALMS[code]
    own = [facts for facts, shape in _features() if shape and _code_of(facts) == code]
    return next(_REALM_OF_M49[g] for facts in own for g in facts["groups"] if g in _REALM_OF_M49)


@cache
def names_of(code: str) -> list[str]:
    everyday = dict(written("countries")).get(code, "").partition("/")[0]
    facts = _countries()[code]
    aliases = [alias for alias in facts.get("aliases", []) if not alias.isupper()]
    return [*items(everyday), facts["nameEn"], *aliases]


def country_codes() -> list[str]:
    return list(_countries())


@cache
def sites() -> list[Site]:
    provinces = source("provinces")
    points = np.array([(float(row["longitude"]), float(row["latitude"])) for row in provinces])
    found = []
    for part in _parts():
        is_inside = np.zeros(len(points), dtype=bool)
        for rings in part.polygons:
            for ring in rings:
                is_inside ^= Path(ring).contains_points(points)
        realm = _REALM_OF_PART.get(part.name, realms_of(part.country)[0])
        for row in np.flatnonzero(is_inside):
            province = provinces[row]
            # A middle may fall over the border, while an overseas province has its owner's code.
            if province["iso_a2"] in (
                part.country,
                "-1",
                _countries()[part.country].get("country"),
            ):
                names = (province["name"], province["name_en"])
                found.append(Site(names, part.name, part.country, realm, *points[row]))
        if not any(site.part == part.name for site in found):
            middle = np.mean(part.polygons[0][0], axis=0)
            found.append(Site((), part.name, part.country, realm, *middle))
    return found


def _places() -> Iterator[tuple[str, str, str]]:
    for code, facts in _countries().items():
        yield from ((name, "region", code) for name in names_of(code))
        yield from ((name, "code", code) for name in (code, facts["iso1A3"]))
    for code, names in written("countries"):
        yield from ((name, "adjective", code) for name in items(names.partition("/")[2]))
    for _, names, adjectives in GROUPS:
        yield from ((name, "region", _group_code(names)) for name in items(names))
        yield from ((name, "adjective", _group_code(names)) for name in items(adjectives))
    yield from ((part.name, "area", part.country) for part in _parts())
    for codes, names in written("places"):
        if codes != "-" and (around := _around(codes.split())):
            yield from ((name, "area", around) for name in items(names))
    yield from (("Congo", "region", code) for code in ("CD", "CG"))
    owners = Counter(name for name, _ in {(n, s.country) for s in sites() for n in s.names})
    for site in sites():
        for name in site.names:
            # In English, Florida is not the one in Uruguay, but Amazonas may be any of four.
            is_meant = owners[name] == 1 or site.country in ("US", "CA", "AU")
            yield name, "state" if site.country in LARGE and is_meant else "province", site.country


def _around(codes: list[str]) -> str | None:
    if len(codes) == 1:
        return codes[0]
    for realms, names, _ in GROUPS:
        if all(set(realms_of(code)) & set(realms) for code in codes):
            return _group_code(names)
    return None


def _group_code(names: str) -> str:
    return place_key(items(names)[0]).replace(" ", "-")


@cache
def _neighbours() -> dict[str, set[str]]:
    """Countries of different realms whose land or waters touch. Russia's realms speak for it."""
    sharing = defaultdict(set)
    for code, rings in polygons():
        for corner in rings[0]:
            sharing[tuple(corner)].add(code)
    neighbours: dict[str, set[str]] = defaultdict(set)
    for codes in sharing.values():
        for one in codes:
            neighbours[one] |= {
                other
                for other in codes
                if realms_of(one)[0] != realms_of(other)[0]
                and "RU" not in (one, other)
                and {one, other} not in _NOT_NEIGHBOURS
            }
    return neighbours


@cache
def _features() -> list[tuple[dict[str, Any], dict[str, Any] | None]]:
    text = gzip.decompress((FOLDER / "sources" / "country_coder.json.gz").read_bytes())
    return [(each["properties"], each["geometry"]) for each in json.loads(text)["features"]]


@cache
def _countries() -> dict[str, dict[str, Any]]:
    coded = (facts for facts, _ in _features() if "iso1A2" in facts)
    return {facts["iso1A2"]: facts for facts in coded if facts.get("isoStatus") != "excRes"}


@cache
def _parts() -> list[Part]:
    return [
        Part(facts["nameEn"], _code_of(facts), shape["coordinates"])
        for facts, shape in _features()
        if shape
    ]


def _code_of(facts: dict[str, Any]) -> str:
    codes = (facts.get("iso1A2"), *facts.get("groups", []), facts.get("country"))
    return _CODE_OF_PART.get(facts["nameEn"]) or next(c for c in codes if c in _countries())
