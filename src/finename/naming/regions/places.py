"""The region that a user names."""

import re
import unicodedata
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from finename.errors import FinenameError
from finename.naming.regions.region import Region, all_regions, read_table, smallest_around

_PLAIN = str.maketrans(
    {"ø": "o", "æ": "ae", "ł": "l", "đ": "d", "\u0131": "i", "&": " and "}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    | dict.fromkeys(".'\u2018\u2019\u02bb", "")
)
_SUBDIVISION_CODE = re.compile(r"\s*([A-Z]{2})-[A-Z0-9]{1,3}\s*", re.IGNORECASE)
_LONGEST_QUOTE = 60


class Place(NamedTuple):
    name: str
    kind: str
    """From the best claim on a name to the weakest: `region`, `code`, `area`, `adjective`,
    `state` (of a large country) or `province`."""
    region: Region


def find_region(text: str) -> Region:
    """Read a country's name or ISO code, a continent, or a state, which gives its country."""
    subdivision = _SUBDIVISION_CODE.fullmatch(text)
    parts = [part for part in re.split(r"[,;:/()]|\s-\s", text) if place_key(part)]
    # Lists of countries turn names round: "Korea, Republic of".
    for whole in (text, " ".join(parts[::-1]), subdivision[1] if subdivision else ""):
        if places := all_places().get(place_key(whole)):
            return _only(text, best_claims(places))
    if regions := _shared_by(parts):
        return _only(text, regions)
    advice = "give a country's English name or ISO code, or a continent."
    near = _nearest_spellings(text, {"region", "area", "state"}, 0.7)
    if near := near or _nearest_spellings(text, {"province"}, 0.8):
        advice = f"the nearest {'are' if near[1:] else 'is'} {' and '.join(near)}."
    raise FinenameError(f"No region is called {_quoted(text)}: {advice}")


def place_key(text: str) -> str:
    """One key for a name's spellings, whatever their case, accents and punctuation."""
    plain = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
    words = re.findall(r"[^\W_]+", plain)
    if len(words) > 1:
        words = ["saint" if word == "st" else word for word in words if word != "the"]
    return " ".join(words)


@cache
def all_places() -> dict[str, list[Place]]:
    """The places of each key, with the best claim first."""
    places: dict[str, list[Place]] = {}
    for key, name, kind, code in read_table("places.tsv"):
        places.setdefault(key, []).append(Place(name, kind, all_regions()[code]))
    return places


def best_claims(places: list[Place]) -> set[Region]:
    return {place.region for place in places if place.kind == places[0].kind}


def _shared_by(parts: list[str]) -> set[Region]:
    """What the known parts of "Georgia, USA" or "Kruger Park (South Africa)" agree on."""
    known = [places for part in parts if (places := all_places().get(place_key(part)))]
    # A town may share its name with a far province, and the "CA" of "Fresno, CA" is not Canada.
    known = [places for places in known if places[0].kind != "province"]
    if all(places[0].kind == "code" for places in known):
        return set()
    choices = [{place.region for place in places} for places in known]
    agreed = {
        region
        for region in set().union(*choices)
        if all(any(outer.contains(region) for outer in choice) for choice in choices)
    }
    if not agreed and all(places[0].kind == "region" for places in known):
        around = smallest_around(places[0].region for places in known)
        return {around} if around else set()
    return agreed


def _nearest_spellings(text: str, kinds: set[str], cutoff: float) -> list[str]:
    places = {key: named[0] for key, named in all_places().items() if named[0].kind in kinds}
    names: dict[Region, str] = {}
    for key in get_close_matches(place_key(text[:_LONGEST_QUOTE]), places, cutoff=cutoff):
        place = places[key]
        names.setdefault(place.region, place.region.name if place.kind == "region" else place.name)
    return list(dict.fromkeys(names.values()))


def _only(text: str, regions: set[Region]) -> Region:
    if len(regions) > 1:
        names = " or ".join(sorted(region.name for region in regions))
        raise FinenameError(f"The region {_quoted(text)} could be in {names}: give the country.")
    return next(iter(regions))


def _quoted(text: str) -> str:
    return repr(" ".join(text.split())[:_LONGEST_QUOTE])
