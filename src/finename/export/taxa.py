"""What a label can safely stand for: a name, a taxon, and an animal, person or vehicle."""

import re
from collections import defaultdict
from functools import cache
from itertools import takewhile
from typing import Literal, NamedTuple

from finename.labelling.results import Label
from finename.naming.lexicon import lexicon_index
from finename.naming.lexicon.entries import read_entries
from finename.naming.sentences import placed_genera
from finename.run.classes import ANIMAL, PERSON, VEHICLE, PhotoClass
from finename.run.subjects import Subject

Kind = Literal["animal", "person", "vehicle", "other"]

RANKS = ("kingdom", "phylum", "class", "order", "family", "genus")
# What follows the genus, without the authors. A cultivar or a hybrid goes by its species' rank.
_EPITHETS = re.compile(
    r" (?:[x\u00d7] ?)?[a-z][a-z-]+(?!\S)"
    r"(?: (?P<third>[a-z][a-z-]+)$|.* (?P<mark>subsp|ssp|var)\. )?"
)
# The top levels of the lexicon's lineages, with their taxon and kingdom.
_GROUPS = {
    "animal": ("Animalia", "Animalia"),
    "bird": ("Aves", "Animalia"),
    "mammal": ("Mammalia", "Animalia"),
    "amphibian": ("Amphibia", "Animalia"),
    "reptile": ("Chordata", "Animalia"),  # Neither reptiles nor fish are one class.
    "fish": ("Chordata", "Animalia"),
    "insect": ("Insecta", "Animalia"),
    "invertebrate": ("Animalia", "Animalia"),
    "plant": ("Plantae", "Plantae"),
    "fungus": ("Fungi", "Fungi"),
}
# A breed has no scientific name but that of its species.
_BRED = {
    ("mammal", "dog"): "Canis lupus familiaris",
    ("mammal", "cat"): "Felis catus",
    ("mammal", "horse"): "Equus caballus",
    ("mammal", "donkey"): "Equus asinus",
    ("mammal", "cattle"): "Bos",
    ("mammal", "sheep"): "Ovis aries",
    ("mammal", "goat"): "Capra hircus",
    ("mammal", "pig"): "Sus scrofa domesticus",
    ("mammal", "rabbit"): "Oryctolagus cuniculus",
    ("bird", "chicken"): "Gallus gallus domesticus",
}
_PEOPLE = {PERSON, "people", "human", "humans", "homo sapiens"}
_NO_ANIMALS = {
    *("plant", "fungus", "fungus-like organism", "food", "mineral"),
    *("object", "product", "structure", VEHICLE),
}


class Taxon(NamedTuple):
    name: str
    # None for a name that the tables lack, and whose form does not tell.
    rank: str | None
    # By `RANKS`, as far down as it goes. A rank that is not known is empty.
    classification: tuple[str, ...]


def sure_path(own: PhotoClass, label: Label) -> tuple[str, ...]:
    """The lineage and name. An unsure label ends at its safe name, so that no doubt is stated."""
    path = (*own.lineage, own.name)
    if label.status == "ok":
        return path
    return path[: path.index(label.safe_name) + 1] if label.safe_name in path else ()


def sure_taxon(own: PhotoClass, label: Label) -> Taxon | None:
    return taxon_at(own, len(sure_path(own, label)))


def scientific_name(own: PhotoClass, label: Label) -> str | None:
    taxon = sure_taxon(own, label)
    return taxon.name if taxon else None


def taxon_at(own: PhotoClass, depth: int) -> Taxon | None:
    """The narrowest that holds all of the first `depth` levels of the class's lineage and name."""
    if depth > len(own.lineage) and own.scientific_name:
        return _named(own.scientific_name, own.lineage)
    path = (*_in_the_lexicons_words(own.lineage, own.scientific_name), own.name)[:depth]
    if not path or path[0] not in _GROUPS:
        return None
    if not own.scientific_name and (species := _BRED.get((path[0], "".join(path[1:2])))):
        return _named(species, path)
    for end in range(len(path), 1, -1):
        if name := _groups().get(path[:end]):
            return _named(name, path)
    return _named(_GROUPS[path[0]][0], path)


@cache
def _in_the_lexicons_words(lineage: tuple[str, ...], latin: str | None) -> tuple[str, ...]:
    """A checklist may have given some of its levels other names."""
    found = (read_entries()[position].lineage for position in lexicon_index().find(latin or ""))
    alike = [each for each in found if (len(each), each[:1]) == (len(lineage), lineage[:1])]
    return lineage if lineage in alike or not alike else alike[0]


@cache
def _groups() -> dict[tuple[str, ...], str]:
    """By the start of a lineage, the lowest taxon that all the lexicon's species in it share."""
    members = defaultdict(set)
    for entry in read_entries():
        # Only an entry with `groups` has taxonomy for its lineage.
        if entry.groups and (ranks := _classification(entry.scientific_name or "", entry.lineage)):
            for depth in range(2, len(entry.lineage) + 1):
                # An order stays an order, though the lexicon has only one genus of it.
                members[entry.lineage[:depth]].add(ranks[: depth + 2])
    names = {}
    for path, held in members.items():
        shared = takewhile(lambda names: len(set(names)) == 1, zip(*held, strict=False))
        names[path] = next((each[0] for each in reversed(list(shared)) if each[0]), "")
    return names


@cache
def _named(name: str, lineage: tuple[str, ...]) -> Taxon:
    first = name.partition(" ")[0]
    epithets = _EPITHETS.match(name, len(first))
    ranks = _classification(name, lineage) or (() if epithets else _higher_taxa().get(first, ()))
    rank = RANKS[len(ranks) - 1] if ranks else None
    if epithets:
        is_lower = epithets["third"] or epithets["mark"]
        rank = "variety" if epithets["mark"] == "var" else "subspecies" if is_lower else "species"
    top = "".join(lineage[:1])
    return Taxon(name, rank, ranks or (_GROUPS[top][1:] if top in _GROUPS else ()))


def _classification(name: str, lineage: tuple[str, ...]) -> tuple[str, ...]:
    """Of a genus or a species, down to the genus. Empty where the table lacks it."""
    genus, *rest = name.split() or [""]
    ranks = placed_genera().get(" ".join([genus, *rest[:1]])) or placed_genera().get(genus)
    if not ranks:
        return ()
    # A genus that the table lacks may share its name with one in another kingdom. But the pests
    # of a crop are filed under their plant.
    is_placed = bool(lineage) and lineage[0] in _GROUPS and "crop" not in lineage
    if is_placed and (ranks[0] == "Animalia") != (_GROUPS[lineage[0]][1] == "Animalia"):
        return ()
    return (*ranks, genus)


@cache
def _higher_taxa() -> dict[str, tuple[str, ...]]:
    """The classification of each taxon above the genus, by its name."""
    families = dict.fromkeys(placed_genera().values())
    return {name: ranks[: at + 1] for ranks in families for at, name in enumerate(ranks) if name}


def name_chance(own: PhotoClass, label: Label, confidence: float) -> float:
    """For formats with one figure, in which a sure class would pass for a sure name."""
    is_guessed = own.name_confidence is not None and not (own.is_unnamed or label.reviewed_by)
    return round(confidence * (own.name_confidence or 0) if is_guessed else confidence, 4)


def kingdom(own: PhotoClass) -> str | None:
    """It tells a plant from an animal of the same genus name."""
    return next((_GROUPS[top][1] for top in own.lineage[:1] if top in _GROUPS), None)


def is_person(own: PhotoClass) -> bool:
    """A reviewer or a checklist may have another word for it."""
    names = (own.name, own.scientific_name or "", *own.lineage[:1])
    return any(name.casefold() in _PEOPLE for name in names)


def kind_of(subject: Subject, own: PhotoClass, label: Label) -> Kind:
    """A name that nobody has checked does not overrule the finder, or it could hide an animal."""
    if label.status == "unknown":
        return "person" if subject.category == PERSON else "animal"
    if is_person(own):
        return "person"
    if own.name.casefold() == VEHICLE:
        return "vehicle"
    top = own.lineage[0] if own.lineage else ANIMAL
    if top not in _NO_ANIMALS or (subject.category == ANIMAL and not label.reviewed_by):
        return "animal"
    return "vehicle" if top == VEHICLE else "other"
