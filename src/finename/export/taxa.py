"""The narrowest scientific name that a label can safely stand for."""

from finename.labelling.results import Label
from finename.run.classes import PhotoClass

# The top levels of the lexicon's lineages, with their taxon and kingdom.
_GROUPS = {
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


def kingdom(own: PhotoClass) -> str | None:
    """It tells a plant from an animal of the same genus name."""
    return next((_GROUPS[top][1] for top in own.lineage[:1] if top in _GROUPS), None)
