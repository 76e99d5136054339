"""What a label can safely stand for: a scientific name, and an animal, person or vehicle."""

from typing import Literal

from finename.labelling.results import Label
from finename.run.classes import ANIMAL, PERSON, VEHICLE, PhotoClass
from finename.run.subjects import Subject

Kind = Literal["animal", "person", "vehicle", "other"]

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


def scientific_name(own: PhotoClass, label: Label) -> str | None:
    """An unsure label goes by its safe name, so that no doubtful species is put on record."""
    if label.status == "ok" and own.scientific_name:
        return own.scientific_name
    path = (*own.lineage, own.name)
    if label.status != "ok":
        if label.safe_name not in path:
            return None
        path = path[: path.index(label.safe_name) + 1]
    if not own.scientific_name and (species := _BRED.get((path[0], "".join(path[1:2])))):
        return species
    return _GROUPS[path[0]][0] if path[0] in _GROUPS else None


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
