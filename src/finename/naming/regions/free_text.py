"""The region that a description of a folder speaks of.

Countless kinds are named after places, so a place counts only where the words around it show
that it is meant as one.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from finename.naming.regions.places import Place, all_places, best_claims, place_key
from finename.naming.regions.region import Region, smallest_around


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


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
_TOKEN = re.compile(r"(?:[A-Za-z]\.){2,}|[Ss]t\.|[\w\u0300-\u036f'\u2019]+|[&,;:.!?()/]|\s-\s")
_MOST_WORDS = 8


def region_in(about: str | None) -> Region | None:
    """The region in text such as "birds of Costa Rica", or None if there is any doubt."""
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
            claims = best_claims(places) | {p.region for p in places if p.kind == "state"}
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
            named = all_places().get(place_key(" ".join(run)), [])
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
