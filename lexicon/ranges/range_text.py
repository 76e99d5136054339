"""Read a bird's range from prose, such as "breeds Mexico to Peru; winters in Brazil"."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from lexicon.ranges import atlas
from lexicon.ranges.reading import items, written

Sites = frozenset[int]

_INTRODUCED = r"[Ii]ntroduc\w+|feral|naturalized"
_AWAY = re.compile(
    rf"\b(?:(?P<home>breeds|resident|reintroduced)|{_INTRODUCED}|winter\w*|non-?breed\w+|migra\w+"
    r"|vagrant|visitor|ranges (?:to|at|widely|in|through\w*)|dispers\w+|formerly|extirpated)\b"
)
_ASIDE = re.compile(r"\([^()]*\)")
_SPAN = re.compile(r"\b(?:to|through|\w+wards?)\b")
_DIRECTION = re.compile(r"(?<![\w-])(north|south)?(east|west)?(?:ern)?(?:most)? $")
_SIDE = r"(?:(?:north|south)?(?:north|south|east|west)ern|(?:\w+-)?central)"
# "Northern and central Europe" is read as all of it.
_SEVERAL_DIRECTIONS = re.compile(rf"\b(?:{_SIDE}(?:, and|,| and) )+{_SIDE} (?=[A-Z])")
_WIDELY = re.compile(
    rf"(?:{_INTRODUCED}) (?:widely|worldwide)|widely introduced|[Ww]orldwide|[Cc]osmopolitan"
    r"|[Cc]ircum(?:polar|global|tropical)|[Pp]antropical|\boceans\b"
)
# A bird of the open sea may turn up on any of its shores.
_SHORES = {
    r"Atlantic Ocean|(?:North|South|tropical) Atlantic|\bAO\b": "NMCSEBF",
    r"Pacific Ocean|(?:North|South|tropical) Pacific|\bPO\b": "NMSAO",
    r"Indian Ocean|\bIO\b": "FAO",
    r"Southern Ocean|[Ss]ubantarctic|\bSO\b": "SFOZ",
}
# A span of land never crosses an ocean.
_LANDMASSES = ("NMCS", "EABF", "O")
_MARGIN_DEGREES = 1.5


@dataclass
class Range:
    countries: set[str] = field(default_factory=set)
    realms: set[str] = field(default_factory=set)
    visited: set[str] = field(default_factory=set)

    def add(self, other: "Range") -> None:
        self.countries |= other.countries
        self.realms |= other.realms
        self.visited |= other.visited


def read_range(text: str) -> Range:
    """Subspecies are parted by "|". "A to B" takes in the land between."""
    found = Range()
    text = _SEVERAL_DIRECTIONS.sub("", _unaccented(text))
    for subspecies in text.split("|"):
        home: set[int] = set()
        travelled: set[int] = set()
        for marker, clause in _clauses(subspecies):
            places = _sites_in(clause, text)
            if not marker:
                home |= _filled(places) if _SPAN.search(clause) else places
            elif re.fullmatch(_INTRODUCED, marker):
                found.visited |= _realms(places)
            else:
                travelled |= places
        found.countries |= {atlas.sites()[site].country for site in home}
        found.realms |= _realms(frozenset(home))
        if travelled:
            found.visited |= _realms(_filled(frozenset(home | travelled)))
    for sea, realms in _SHORES.items():
        if re.search(sea, text) and re.search(r"\b(?:ranges|sea|pelagic|[AIPS]O|oceans)\b", text):
            found.visited |= set(realms)
    if _WIDELY.search(text):
        found.visited |= set(atlas.REALMS)
    return found


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each stretch of text, with the word that says the bird is only a visitor there, if any."""
    asides = [aside for aside in _ASIDE.findall(text) if _AWAY.search(aside)]
    for aside in asides:
        text = text.replace(aside, "")
    for clause in (*text.split(";"), *asides):
        marker, start = "", 0
        for match in _AWAY.finditer(clause):
            yield marker, clause[start : match.start()]
            marker, start = "" if match["home"] else match[0], match.start()
        yield marker, clause[start:]


def _sites_in(clause: str, whole_text: str) -> Sites:
    found: set[int] = set()
    for match in _names().finditer(clause):
        name = match[0]
        if name == "Madeira" and re.search("Brazil|Amazon|Bolivia|Peru", whole_text):
            continue  # The river.
        # Georgia is the state wherever the text speaks of North America.
        is_state = name == "Georgia" and re.search("USA|Florida|Carolina|Alabama", whole_text)
        sites = _gazetteer()["Florida" if is_state else name]
        found |= _towards(sites, clause[: match.start()])
    return frozenset(found)


def _towards(sites: Sites, before: str) -> Sites:
    """The half of a place that "northern" or "southwestern" leaves."""
    direction = _DIRECTION.search(before)
    rows = np.array(sorted(sites), dtype=int)
    for axis, word in zip((1, 0), direction.groups() if direction else (), strict=False):
        if word and len(rows):
            along = _points()[rows, axis] * (1 if word in ("north", "east") else -1)
            rows = rows[along >= (along.min() + along.max()) / 2]
    return frozenset(rows.tolist())


@cache
def _filled(sites: Sites) -> Sites:
    """The sites, and those of the same landmass inside their convex hull."""
    # The way between the Americas leads over the isthmus, while a straight line crosses the sea.
    if sites & _sites_of("NM") and sites & _sites_of("S"):
        sites |= _gazetteer()["Panama"] | _towards(_gazetteer()["Colombia"], "western ")
    found = set(sites)
    square = _MARGIN_DEGREES * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
    for realms in _LANDMASSES:
        land = _sites_of(realms)
        if named := sorted(sites & land):
            sides = ConvexHull((_points()[named, None] + square).reshape(-1, 2)).equations
            is_inside = (_points() @ sides[:, :2].T + sides[:, 2] < 1e-9).all(axis=1)
            found |= land.intersection(np.flatnonzero(is_inside).tolist())
    return frozenset(found)


def _realms(sites: Sites) -> set[str]:
    return {atlas.sites()[site].realm for site in sites}


@cache
def _sites_of(realms: str) -> Sites:
    return frozenset(row for row, site in enumerate(atlas.sites()) if site.realm in realms)


@cache
def _points() -> NDArray[np.float64]:
    return np.array([(site.longitude, site.latitude) for site in atlas.sites()])


@cache
def _gazetteer() -> dict[str, Sites]:
    named: dict[str, set[int]] = defaultdict(set)
    parts: dict[str, set[int]] = defaultdict(set)
    countries: dict[str, set[int]] = defaultdict(set)
    for row, site in enumerate(atlas.sites()):
        parts[site.part].add(row)
        if site.part not in ("Hawaii", "Western New Guinea"):
            countries[site.country].add(row)
        for name in site.names if site.country in atlas.LARGE else ():
            named[name].add(row)
    places = {name: rows for name, rows in named.items() if name and len(rows) == 1} | parts
    for code in atlas.country_codes():
        places |= {name: parts.get(name) or countries[code] for name in atlas.names_of(code)}
    for realms, names, _ in atlas.GROUPS:
        places |= {name: set(_sites_of(realms)) for name in items(names)}
    for codes, names in written("places"):
        rows = set().union(*(countries[code] for code in codes.split()))
        places |= {name: rows for name in items(names) if codes == "-" or name not in places}
    # What ornithologists mean by these is not what an atlas does.
    places |= {
        "North America": set(_sites_of("N")) - parts["Hawaii"],
        "USA": parts["Contiguous United States"],
        "Siberia": parts["Asian Russia"],
        "New Guinea": parts["Western New Guinea"] | countries["PG"],
        "Korea": countries["KR"] | countries["KP"],
        "Holarctic": set(_sites_of("NE")) | parts["Asian Russia"],
        "sub-Saharan Africa": set(_sites_of("F")),
    }
    places |= dict.fromkeys(
        ("Hawaiian", "Hawaiian Islands", "Kauai", "Oahu", "Maui"), parts["Hawaii"]
    )
    places |= dict.fromkeys(("Kamchatka", "Sakhalin", "Kuril", "Baikal"), parts["Asian Russia"])
    # These also describe a coast or a slope of the mainland.
    for name in ("Caribbean", "America", "EU", "Amazon", "Antarctic"):
        del places[name]
    return {
        spelling: frozenset(rows)
        for name, rows in places.items()
        for spelling in {_unaccented(name), _unaccented(name).replace("Saint ", "St. ")}
    }


@cache
def _names() -> re.Pattern[str]:
    longest_first = sorted(_gazetteer(), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})\b")


def _unaccented(text: str) -> str:
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
