"""The region that a user names, or that their description of a folder speaks of."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from itertools import takewhile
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
        if places := _all_places().get(place_key(whole)):
            return _only(text, _best_claims(places))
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


def _shared_by(parts: list[str]) -> set[Region]:
    """What the known parts of "Georgia, USA" or "Kruger Park (South Africa)" agree on."""
    known = [places for part in parts if (places := _all_places().get(place_key(part)))]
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
    places = {key: named[0] for key, named in _all_places().items() if named[0].kind in kinds}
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


@cache
def _all_places() -> dict[str, list[Place]]:
    """The places of each key, with the best claim first."""
    places: dict[str, list[Place]] = {}
    for key, name, kind, code in read_table("places.tsv"):
        places.setdefault(key, []).append(Place(name, kind, all_regions()[code]))
    return places


def _best_claims(places: list[Place]) -> set[Region]:
    return {place.region for place in places if place.kind == places[0].kind}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TOKEN = re.compile(r"(?:[A-Za-z]\.){2,}|[Ss]t\.|[\w\u0300-\u036f'\u2019]+|[&,;:.!?()/]|\s-\s")
_MOST_WORDS = 8
# No kind is called "<place> birds" or "birds of <place>", as some are "<place> geese".
_NATURE = _words(
    "wildlife nature biodiversity fauna flora animals mammals birds birding songbirds seabirds "
    "waterbirds shorebirds waders raptors reptiles amphibians fishes insects butterflies moths "
    "dragonflies bumblebees spiders plants wildflowers weeds trees fungi mushrooms lichens species "
    "camera cameras trail trailcam trailcams safari safaris survey trip rainforest rainforests "
    "forest forests woodland woodlands wetlands savanna savannah coast mountains countryside"
)
_BEFORE_OF = _NATURE | _words(
    "fish bats bees beetles frogs snakes lizards orchids flowers ferns grasses deer owls parts "
    "north south east west highlands lowlands islands rivers lakes parks woods"
)
_AROUND_NATURE = _words(
    "wild native common backyard feeder farmland cloud rain trap traps trapping cam cams photos "
    "pictures images frames footage"
)
_PREPOSITIONS = _words("in from across around throughout near")
_JOURNEYS = _words("trip visit holiday expedition travel")
_QUALIFIERS = _words(
    "the north south east west northern southern eastern western central northeastern "
    "northwestern southeastern southwestern coastal rural tropical lowland"
)
_JOINS = _words("and or ,")
_AFTER = _JOINS | _NATURE | _words("; in on at from during with by for since last this taken")
# With any of these, the place is not where the kinds live wild.
_VETOES = _words(
    "zoo zoos aquarium aquariums captive museum herbarium botanic botanical greenhouse pet pets "
    "made imported not outside except"
)
# Also things, breeds or people. These need a capital, and are never read as adjectives.
_ALSO_WORDS = _words(
    "turkey china guinea jersey guernsey chad chile jordan java madeira labrador newfoundland "
    "brittany victoria virginia reunion amazon sierra tristan heard gough ascension acre para goa "
    "chihuahua tabasco niger"
)


def region_in(about: str | None) -> Region | None:
    """The region in text such as "birds of Costa Rica", or None if there is any doubt.

    Countless kinds are named after places, so a place counts only where the words around it show
    that it is meant as one.
    """
    typed = _TOKEN.findall(about or "")
    words = [place_key(token) or ("," if token in ",(" else ";") for token in typed]
    if _VETOES.intersection(words):
        return None
    meant: list[Region] = []
    last_end = -1
    for start, end, places in _mentions(words):
        key = " ".join(words[start:end])
        if key == "us" and not typed[start].isupper():
            continue
        if key in _ALSO_WORDS and not typed[start][0].isupper():
            continue
        before = words[:start]
        while before and before[-1] in _QUALIFIERS:
            before.pop()
        is_joined = len(before) == last_end + 1 and bool(before) and before[-1] in _JOINS
        is_plain = key not in _ALSO_WORDS
        is_noun = any(place.kind != "adjective" for place in places)
        stands_alone = end == len(words) or words[end] in _AFTER or words[end].isdigit()
        # With no word before it, a lesser place may be a breed in a list: "Bengal, Serengeti".
        is_heading = is_plain and (not before or before[-1] in ",;") and places[0].kind != "area"
        is_heading &= _NATURE.isdisjoint(words[end : end + 1])
        if (is_plain and _describes_nature(words[end:])) or (
            is_noun and stands_alone and (is_joined or is_heading or _leads_to_a_place(before))
        ):
            last_end = end
            # Georgia is a country and a state, so it says nothing.
            claims = _best_claims(places) | {p.region for p in places if p.kind == "state"}
            if len(claims) == 1:
                meant += claims
    # "Panama, Central America" is Panama.
    narrowest = [r for r in meant if not any(r.contains(other) and r != other for other in meant)]
    return smallest_around(narrowest)


def _mentions(words: list[str]) -> Iterator[tuple[int, int, list[Place]]]:
    """Each longest run of words that names a place, so that New Mexico is never Mexico."""
    start = 0
    while start < len(words):
        for end in range(min(start + _MOST_WORDS, len(words)), start, -1):
            run = words[start:end]
            if {",", ";"}.intersection(run) or "the" in (run[0], run[-1]):
                continue
            named = _all_places().get(place_key(" ".join(run)), [])
            if places := [place for place in named if place.kind not in ("code", "province")]:
                yield start, end, places
                start = end
                break
        else:
            start += 1


def _describes_nature(after: list[str]) -> bool:
    # A "Japanese garden" may be anywhere, but its birds are not named after it.
    if after[:2] == ["garden", "birds"]:
        return True
    phrase = list(takewhile(lambda word: word in _NATURE or word not in _AFTER, after))
    # The last word says what is meant: a Norwegian forest cat is a cat.
    allowed = _NATURE | _AROUND_NATURE
    is_all_nature = all(word in allowed or word.isdigit() for word in phrase)
    return is_all_nature and not _NATURE.isdisjoint(phrase)


def _leads_to_a_place(before: list[str]) -> bool:
    second_last, last = ["", "", *before][-2:]
    if last == "of":
        return second_last in _BEFORE_OF
    if last == "to":
        return second_last in _JOURNEYS
    return last in _PREPOSITIONS
