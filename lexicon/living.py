"""Joins the listed names of living things to the species tables, and adds the other species."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from finename.naming.candidate import RARE, Candidate
from finename.naming.spelling import name_key
from lexicon.aliases import Known
from lexicon.lineages import BRED, Lineages
from lexicon.popularity import Popularity
from lexicon.species import Species, epithet
from lexicon.wordnet import SLUR

# Every mammal and bird is taken. Any other species needs this many observations, or a listing.
LEAST_OBSERVATIONS = 500
_BRANCHES = {
    "mammal": "mammals",
    "bird": "birds",
    "reptile": "reptiles",
    "amphibian": "reptiles",
    "fish": "fish",
    "insect": "insects",
    "invertebrate": "fish",
    "plant": "wild plants",
    "fungus": "fungi",
    "fungus-like organism": "fungi",
}
# Invertebrates of these classes go with the insects, and the others with the sea life.
_ON_LAND = {"Arachnida", "Chilopoda", "Clitellata", "Diplopoda", "Entognatha"}
_LAND_ORDERS = {"Isopoda", "Stylommatophora", "Systellommatophora"}
# Their lineages lead to breeds and diseases, for which taxonomy has no place.
_KEPT_LINEAGES = ("dogs", "cats", "farm", "crops")
# The lists of breeds cover these, so the species' own name must not draw their photos.
_WITH_BREEDS = {
    "Canis familiaris": "dog",
    "Felis catus": "cat",
    "Equus caballus": "horse",
    "Bos taurus": "cattle",
    "Ovis aries": "sheep",
    "Capra hircus": "goat",
    "Sus domesticus": "pig",
}
_VERTEBRATES = ("mammal", "bird", "reptile", "amphibian", "fish")
_HYBRID = re.compile(r" [x\u00d7] ")


def is_living(entry: Candidate) -> bool:
    return entry.lineage[0] in _BRANCHES


def join(
    listed: Sequence[Candidate], species: Sequence[Species], lineages: Lineages, fame: Popularity
) -> list[Known]:
    """The living kinds. `listed` is the model-written lists and then WordNet."""
    groups = _Groups(listed, lineages)
    listed = list(filter(is_living, listed))
    finder = _Finder(species, listed)
    joined: list[Known] = []
    by_species: dict[Species, Known] = {}
    crops = {each.scientific_name for each in listed if each.branch == "crops"}

    def known(own: Species, entry: Candidate | None) -> Known:
        """With the name, branch and groups of `entry`, where a list has the species."""
        lineage = lineages.of(own.top, own.genus) or (own.top,)
        name = own.scientific_name if SLUR.search(own.name) else own.name
        made = Candidate(name, own.scientific_name, (), lineage, _branch(own))
        if bred := _WITH_BREEDS.get(own.scientific_name):
            made = replace(made, name=bred, lineage=(own.top,), prior=RARE)
        elif entry:
            made = replace(made, name=entry.name, branch=entry.branch, groups=entry.lineage)
            made = replace(made, prior=fame.of_species(own, entry))
            if entry.branch in _KEPT_LINEAGES:
                made = replace(made, lineage=entry.lineage, groups=())
        else:
            made = replace(made, groups=groups.of(own, lineage), prior=fame.of_species(own, None))
        by_species[own] = Known(made, own, [], is_written=bool(entry))
        return by_species[own]

    for entry in listed:
        own = None if entry.branch == "crops" else finder.find(entry)
        is_written = entry.prior != RARE or entry.branch in _KEPT_LINEAGES
        if own and own not in by_species:
            # WordNet's names are old, and serve only as aliases.
            joined.append(known(own, entry if is_written else None))
        if own:
            by_species[own].listed_names += entry.spellings
        else:  # A breed, a variety, a whole genus, or a species that no table has.
            made = replace(entry, prior=fame.of_listed(entry))
            if entry.branch not in _KEPT_LINEAGES:
                made = replace(made, lineage=groups.place(entry), groups=entry.lineage)
            joined.append(Known(made, None, list(entry.aliases), is_written))
    for own in sorted(species, key=lambda each: -each.observations):
        is_wanted = own.top in ("mammal", "bird") or own.observations >= LEAST_OBSERVATIONS
        is_there = own in by_species or own.scientific_name in crops
        if is_wanted and not is_there and not own.is_extinct:
            joined.append(known(own, None))
    return joined


def _branch(own: Species) -> str:
    is_on_land = own.class_name in _ON_LAND or own.order in _LAND_ORDERS
    return "insects" if is_on_land else _BRANCHES[own.top]


class _Finder:
    """Which species a listed name means. Lists often have its Latin of some decades ago."""

    def __init__(self, species: Sequence[Species], listed: Sequence[Candidate]) -> None:
        self._listed = {entry.scientific_name for entry in listed if entry.prior != RARE}
        self._by_latin = {
            (each.top, synonym): each for each in species for synonym in each.synonyms
        } | {(each.top, each.scientific_name): each for each in species}
        self._families = {(each.top, each.genus): each.family for each in species}
        self._by_name: defaultdict[tuple[str, str], list[Species]] = defaultdict(list)
        self._by_epithet: defaultdict[tuple[str, str], list[Species]] = defaultdict(list)
        for each in species:
            for key in dict.fromkeys(map(name_key, (each.name, *each.list_names))):
                self._by_name[each.top, key].append(each)
            self._by_epithet[each.top, epithet(each.scientific_name)].append(each)

    def find(self, entry: Candidate) -> Species | None:
        top, latin = entry.lineage[0], _HYBRID.sub(" ", entry.scientific_name or "")
        if len(latin.split()) < 2:
            return None
        if found := self._by_latin.get((top, latin)):
            return found
        if latin != entry.scientific_name:  # A hybrid is neither of its parents.
            return None
        for alias in entry.aliases:
            if found := self._by_latin.get((top, alias)):
                # A variety may give its species' Latin among its names.
                return found if len(latin.split()) == 2 else None
        keys = {name_key(spelling) for spelling in entry.spellings}
        named = self._by_name[top, name_key(entry.name)]
        if top not in ("mammal", "bird"):
            named = [each for each in named if self._may_be_renamed(each, entry, latin)]
        moved = [
            each
            for each in self._by_epithet[top, epithet(latin)]
            if latin.startswith(f"{each.genus} ")
            or keys.intersection(map(name_key, (each.name, *each.list_names, *each.other_names)))
        ]
        if top in ("mammal", "bird") and not moved and not named:
            moved = self._obsolete(top, latin, entry.name)
        if len(latin.split()) > 2:
            moved = [each for each in moved if not latin.startswith(each.scientific_name)]
        return next((found[0] for found in (moved, named) if len(found) == 1), None)

    def _may_be_renamed(self, own: Species, entry: Candidate, latin: str) -> bool:
        """Strangers share English names: the Spanish flag is an Ipomoea, and also a Lantana."""
        genus = latin.split()[0]
        if self._families.get((own.top, genus), own.family) != own.family:
            return False
        if get_close_matches(epithet(latin), [epithet(own.scientific_name)], 1, 0.75):
            return True
        is_grown = entry.branch in ("garden plants", "house plants")
        return not is_grown and genus != own.genus and own.scientific_name not in self._listed

    def _obsolete(self, top: str, latin: str, name: str) -> list[Species]:
        """The tables of mammals and birds are complete, so any other Latin is old or misspelt."""
        group, family = name_key(name.split()[-1]), self._families.get((top, latin.split()[0]))
        alike = self._by_epithet[top, epithet(latin)]
        near = (known for at, known in self._by_latin if at == top and known[:3] == latin[:3])
        return (
            [each for each in alike if name_key(each.name).endswith(group)]
            or [each for each in alike if each.family == family]
            or [self._by_latin[top, each] for each in get_close_matches(latin, near, 1, 0.9)]
        )


class _Groups:
    """Carries the lists' everyday words, such as "oak" and "tree", to related species and back."""

    def __init__(self, listed: Sequence[Candidate], lineages: Lineages) -> None:
        self._lineages = lineages
        self._words: defaultdict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
        self._places: defaultdict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
        for entry in listed:
            lineage = self._by_genus(entry)
            if lineage and entry.prior != RARE and entry.branch not in _KEPT_LINEAGES:
                self._places[entry.lineage].append(lineage)
                words = tuple(w for w in entry.lineage if w != "weed" and w not in BRED)
                for depth in range(2, len(lineage) + 1):
                    self._words[lineage[:depth]].append(words)
        self._headings = {word for entry in filter(is_living, listed) for word in entry.lineage}
        self._names = {name_key(name) for entry in listed for name in entry.spellings}

    def of(self, own: Species, lineage: tuple[str, ...]) -> tuple[str, ...]:
        """The words that most of its nearest listed relatives share, and its name's last."""
        words = [own.top]
        for depth in range(len(lineage), 1, -1):
            relatives = self._words[lineage[:depth]]
            if len(relatives) >= (1 if depth == len(lineage) else 3):
                counts = Counter(word for each in relatives for word in each)
                words += [word for word, count in counts.items() if count > 0.7 * len(relatives)]
                break
        words += [level for level in lineage[1:2] if level in self._headings]
        # English names of vertebrates end in their group: a Laysan Albatross is an albatross.
        *qualifiers, last = own.name.lower().split()
        is_group = own.top == "bird" or last in self._headings or name_key(last) not in self._names
        if own.top in _VERTEBRATES and qualifiers and is_group and last not in BRED:
            words.append(last)
        return tuple(dict.fromkeys(words))

    def place(self, entry: Candidate) -> tuple[str, ...]:
        """By its genus, or else as deep as most of the others under its heading agree."""
        if lineage := self._by_genus(entry):
            is_genus = entry.scientific_name and " " not in entry.scientific_name
            is_named_so = name_key(lineage[-1]) == name_key(entry.name)
            return lineage[:-1] if is_genus and is_named_so and len(lineage) > 1 else lineage
        beside = self._places.get((*entry.lineage, entry.name)) or self._places[entry.lineage]
        starts = Counter(each[:depth] for each in beside for depth in range(1, len(each) + 1))
        agreed = [start for start, count in starts.items() if count >= 0.9 * len(beside)]
        lineage = max(agreed, key=len, default=entry.lineage[:1])
        return lineage[:-1] if lineage[-1] == entry.name and len(lineage) > 1 else lineage

    def _by_genus(self, entry: Candidate) -> tuple[str, ...] | None:
        return self._lineages.of(entry.lineage[0], (entry.scientific_name or "").partition(" ")[0])
