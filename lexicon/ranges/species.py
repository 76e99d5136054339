"""Every species' range, under each scientific name that the sources give it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from finename.naming.regions.places import place_key
from lexicon.ranges import atlas
from lexicon.ranges.range_text import Range, read_range
from lexicon.ranges.reading import Row, items, source, written

_REALMS_OF_MDD = {"Europe": "E", "Asia": "A", "Oceania": "O"}
_REALMS_OF_IOC = (
    {"NA": "NC", "MA": "M", "SA": "S", "LA": "MS", "AF": "BF", "EU": "EAB", "OR": "A", "AU": "OA"}
    | {"AN": "Z", "PO": "ONMSA", "IO": "FAO", "AO": "NCSEBF", "SO": "ZSFO"}
    | dict.fromkeys(("Worldwide", "TrO", "TO", "NO"), atlas.REALMS)
)
# The lists draw coarser lines than the realms do.
_REALMS_OF_LISTS = str.maketrans({"M": "MC", "F": "BF"})


def range_rows() -> Iterator[tuple[str, ...]]:
    yield "names", "countries", "realms", "visited", "source"
    ranges: dict[str, tuple[Range, str]] = {}
    synonyms: dict[str, set[str]] = {}
    for table, own, others in (
        ("mdd", _mammals(), _other_mammal_names()),
        ("avilist and ioc", _birds(), _other_bird_names()),
    ):
        ranges |= {name: (found, table) for name, found in own.items()}
        synonyms |= {name: meant for name, meant in others.items() if name not in own}
    for meant, line in written("synonyms"):
        synonyms |= {name: {meant} for name in _species_in(line)}
    for name, realms in _listed("continents"):
        ranges[name] = Range(realms=realms), "model-written"
    for name, realms in _listed("introductions"):
        for meant in synonyms.get(name, {name}):
            found, table = ranges[meant]
            found.visited |= realms
            if "model-written" not in table:
                ranges[meant] = found, f"{table}, with model-written introductions"
    everywhere = {name for name, _ in _listed("everywhere")}
    everywhere |= {name for name, realms in _listed("continents") if "*" in realms}
    everywhere |= {row["scientific_name"] for row in source("mdd") if row["domestic"] == "1"}

    names: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name, meant_names in ({name: {name} for name in ranges} | synonyms).items():
        if everywhere.isdisjoint({name, *meant_names}):
            names[tuple(sorted(meant_names))].append(name)
    for group, spellings in sorted(names.items()):
        # An old name of a species that has since been split has all the new ranges.
        whole = Range()
        for meant in group:
            whole.add(ranges[meant][0])
        if whole.realms:
            yield (
                "|".join(spellings),
                " ".join(sorted(whole.countries)),
                "".join(sorted(whole.realms)),
                "".join(sorted(whole.visited - whole.realms)),
                ranges[group[0]][1],
            )


def _mammals() -> dict[str, Range]:
    codes = {place_key(name): code for _, name, kind, code in atlas.place_rows() if kind == "area"}
    codes |= {place_key(n): code for code in atlas.country_codes() for n in atlas.names_of(code)}
    codes["saint helena"] = "SH"
    ranges = {}
    for row in source("mdd"):
        found = ranges[row["scientific_name"]] = Range()
        continents = {_REALMS_OF_MDD.get(name) for name in row["regions"].split("|")}
        for country in row["countries"].split("|"):
            if country in ("", "Domesticated"):
                continue
            code = codes[place_key(country)]
            own = atlas.realms_of(code)
            realms = {realm for realm in own if realm in continents} or {own[0]}
            if country.endswith("?"):
                found.visited |= realms
            else:
                found.add(Range({code}, realms))
    return ranges


def _birds() -> dict[str, Range]:
    ranges = {row["scientific_name"]: read_range(row["range_text"]) for row in source("avilist")}
    for row in source("ioc"):
        for name in _matches(row, "avilist") or {row["scientific_name"]}:
            _add_ioc(ranges.setdefault(name, Range()), row)
    return ranges


def _add_ioc(found: Range, row: Row) -> None:
    """IOC's codes are coarse and older, so they speak only where AviList's text was not read."""
    if not found.countries:
        found.add(read_range(row["breeding_range"].partition(":")[2]))
    is_unread = not found.countries
    for code in row["regions"].split("|"):
        realms = set(_REALMS_OF_IOC[code])
        if is_unread:
            found.realms |= realms
        elif realms.isdisjoint(found.realms) or realms == set(atlas.REALMS):
            found.visited |= realms
    winter = read_range(row["nonbreeding_range"])
    found.visited |= winter.realms | winter.visited
    for code in re.findall(r"\b(?:MA|SA|LA|AF|OR)\b", row["nonbreeding_range"]):
        found.visited |= set(_REALMS_OF_IOC[code])


def _other_mammal_names() -> dict[str, set[str]]:
    names = _inaturalist_names("Mammalia", "mdd")
    for row in source("mdd"):
        if len(row["msw3_name"].split()) == 2:
            names.setdefault(row["msw3_name"], set()).add(row["scientific_name"])
    return names


def _other_bird_names() -> dict[str, set[str]]:
    ioc = {row["scientific_name"]: _matches(row, "avilist") for row in source("ioc")}
    return {name: meant for name, meant in ioc.items() if meant} | _inaturalist_names(
        "Aves", "avilist"
    )


def _inaturalist_names(animal_class: str, table: str) -> dict[str, set[str]]:
    rows = (row for row in source("inaturalist") if row["class"] == animal_class)
    return {row["scientific_name"]: meant for row in rows if (meant := _matches(row, table))}


def _matches(row: Row, table: str) -> set[str]:
    """The species of `table` with this scientific name, English name, or family and epithet."""
    for key in _keys(row):
        if len(found := _index(table).get(key, set())) == 1:
            return set(found)
    return set()


@cache
def _index(table: str) -> dict[str, set[str]]:
    index = defaultdict(set)
    for row in source(table):
        for key in _keys(row):
            index[key].add(row["scientific_name"])
    return index


def _keys(row: Row) -> tuple[str, str, str]:
    english = place_key(row["common_name"]).replace(" ", "").replace("grey", "gray")
    # An epithet's ending follows the gender of its genus.
    stem = re.sub(r"(?:us|um|a|is|e|ii|i)$", "", row["scientific_name"].split()[-1])
    return row["scientific_name"], english, f"{row['family']} {stem}"


def _listed(name: str) -> Iterator[tuple[str, set[str]]]:
    for letters, line in written(name):
        for species in _species_in(line):
            yield species, set(letters.translate(_REALMS_OF_LISTS))


def _species_in(line: str) -> list[str]:
    """Each item is a genus and its epithets: "Acer rubrum saccharum, Quercus alba"."""
    return [f"{genus} {each}" for genus, *rest in map(str.split, items(line)) for each in rest]
