"""Every species of the tables, once, whatever each table calls it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from finename.naming.spelling import name_key
from lexicon.tables import Row, rows

_TOPS = {
    "Mammalia": "mammal",
    "Aves": "bird",
    "Reptilia": "reptile",
    "Amphibia": "amphibian",
    "Insecta": "insect",
    "Animalia": "invertebrate",
    "Plantae": "plant",
    "Phaeophyceae": "plant",  # Kelps are none, but users look for them among the seaweeds.
    "Fungi": "fungus",
    "Mycetozoa": "fungus-like organism",
} | dict.fromkeys(
    ("Actinopterygii", "Chondrichthyes", "Sarcopterygii", "Myxini", "Petromyzonti"),
    "fish",
)
# A photo of people is plain, and never of a kind.
_PEOPLE = "Homo sapiens"
_GENDER = re.compile(r"(?:us|um|a|is|e|ii|i)$")


@dataclass(eq=False)
class Species:
    scientific_name: str
    name: str
    # The everyday word that starts its lineage.
    top: str
    order: str
    family: str
    class_name: str = ""
    observations: int = 0
    is_extinct: bool = False
    # What the other tables call it, in Latin and in English.
    synonyms: list[str] = field(default_factory=list)
    list_names: list[str] = field(default_factory=list)
    # Folk names, which are often another species' too.
    other_names: list[str] = field(default_factory=list)

    @property
    def genus(self) -> str:
        return self.scientific_name.split()[0]


def all_species() -> list[Species]:
    """Mammals and birds follow their own world lists, and the rest iNaturalist."""
    observed = defaultdict(list)
    for row in rows("inat_species_named"):
        observed[top_of(row)].append(row)
    observed.pop("", None)

    mammal_rows = rows("mammals_mdd")
    mammals = [_species(row, "mammal") for row in mammal_rows]
    accepted = {each.scientific_name for each in mammals}
    for mammal, row in zip(mammals, mammal_rows, strict=True):
        if row["msw3_name"] and row["msw3_name"] not in accepted:
            mammal.synonyms.append(row["msw3_name"])
    birds = [_species(row, "bird") for row in rows("birds_avilist")]
    _join(mammals, observed.pop("mammal"))
    _join(birds, observed.pop("bird"))
    _join(birds, rows("birds_ioc"))
    rest = [_species(row, top) for top, members in observed.items() for row in members]
    return [each for each in (*mammals, *birds, *rest) if each.scientific_name != _PEOPLE]


def top_of(row: Row) -> str:
    """Empty for bacteria, viruses and the like."""
    return next((_TOPS[row[r]] for r in ("class", "phylum", "kingdom") if row[r] in _TOPS), "")


def epithet(scientific_name: str) -> str:
    """Without its ending, which changes when a species moves to a genus of another gender."""
    return _GENDER.sub("", scientific_name.split()[-1])


def _species(row: Row, top: str) -> Species:
    return Species(
        *(row["scientific_name"], row["common_name"], top, row["order"], row["family"]),
        class_name=row.get("class", ""),
        observations=int(row.get("observations", 0)),
        is_extinct=row.get("extinct") == "1" or row.get("iucn") == "EX",
        other_names=_other_names(row),
    )


def _other_names(row: Row) -> list[str]:
    return [name for name in row.get("other_names", "").split("|") if name]


def _join(species: list[Species], table: Iterable[Row]) -> None:
    """Add another table's names and counts. Its species that the list does not accept are lost."""
    accepted = {each.scientific_name: each for each in species}
    by_synonym = {synonym: each for each in species for synonym in each.synonyms}
    by_name = {name_key(each.name): each for each in species}
    by_epithet = defaultdict(list)
    for each in species:
        by_epithet[each.family, epithet(each.scientific_name)].append(each)
    table = list(table)
    in_table = {row["scientific_name"] for row in table}

    for row in table:
        latin, name = row["scientific_name"], row["common_name"]
        same = accepted.get(latin) or by_synonym.get(latin)
        if not same:
            group = name_key(name.split()[-1])
            moved = by_epithet[row["family"], epithet(latin)]
            moved = [each for each in moved if name_key(each.name).endswith(group)]
            same = by_name.get(name_key(name)) or (moved[0] if len(moved) == 1 else None)
            if not same or same.scientific_name in in_table:
                continue
        same.observations += int(row.get("observations", 0))
        same.list_names.append(name)
        same.other_names += _other_names(row)
        if latin != same.scientific_name:
            same.synonyms.append(latin)
