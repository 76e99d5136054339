"""Each genus's order and family, in words that a user can read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from lexicon.species import Species, top_of
from lexicon.tables import rows

# These words mean the breeds, so the family of the lion is that of the wild cats.
BRED = frozenset({"dog", "cat", "horse", "donkey", "cattle", "sheep", "goat", "pig", "chicken"})
# Two orders are known by their parts: a part, its families, and the rest.
_PARTS = {
    "Lepidoptera": (
        "butterfly",
        {"Hesperiidae", "Lycaenidae", "Nymphalidae", "Papilionidae", "Pieridae", "Riodinidae"},
        "moth",
    ),
    "Squamata": (
        "snake",
        {"Acrochordidae", "Aniliidae", "Anomalepididae", "Atractaspididae", "Boidae"}
        | {"Bolyeriidae", "Colubridae", "Cyclocoridae", "Cylindrophiidae", "Elapidae"}
        | {"Gerrhopilidae", "Homalopsidae", "Lamprophiidae", "Leptotyphlopidae", "Loxocemidae"}
        | {"Micrelapidae", "Pareidae", "Prosymnidae", "Psammodynastidae", "Psammophiidae"}
        | {"Pseudaspididae", "Pseudoxyrhophiidae", "Pythonidae", "Tropidophiidae", "Typhlopidae"}
        | {"Uropeltidae", "Viperidae", "Xenodermidae", "Xenopeltidae"},
        "lizard",
    ),
}
# Where the tables' English is a specialist's, or longer than it need be.
_PLAINER = {
    "Hymenoptera": "Ants, Bees, and Wasps",
    "Testudines": "Turtles",
    "Decapoda": "Crabs, Lobsters, and Shrimps",
    "Canidae": "Wild Dogs",
    "Equidae": "Horses, Asses, and Zebras",
}
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ice", "ouse"), ("eese", "oose"))
_SEVERAL = re.compile(r",|&| and | or ", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")


class Lineages:
    def __init__(self, species: Sequence[Species], dictionary: Iterable[str]) -> None:
        self._nouns = Counter(_WORD.findall(each.name.lower())[-1] for each in species)
        self._cases = Counter(word for noun in dictionary for word in _WORD.findall(noun))
        higher = rows("inat_higher_taxa")
        self._english = {
            ("bird", row["family"]): row["family_english"] for row in rows("birds_avilist")
        } | {(top_of(row), row["scientific_name"]): row["common_name"] for row in higher}

        places = {
            (top_of(row), row["scientific_name"]): (row["order"], row["family"])
            for row in higher
            if row["rank"] == "genus" and top_of(row) not in ("", "mammal", "bird")
        } | {(each.top, each.genus): (each.order, each.family) for each in species}
        self._children: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        self._taxa = {}
        for (top, genus), (order, family) in places.items():
            if order in _PARTS:
                part, families, rest = _PARTS[order]
                order = part if family in families else rest
            self._taxa[top, genus] = taxa = tuple(filter(None, (top, order, family, genus)))
            for depth in range(1, len(taxa)):
                self._children[taxa[:depth]].add(taxa[depth])
        self._lineages: dict[tuple[str, ...], tuple[str, ...]] = {}

    def of(self, top: str, genus: str) -> tuple[str, ...] | None:
        """From `top` down to the genus, if the tables have it."""
        taxa = self._taxa.get((top, genus))
        return self._lineage(taxa) if taxa else None

    def _lineage(self, taxa: tuple[str, ...]) -> tuple[str, ...]:
        if len(taxa) == 1:
            return taxa
        if taxa not in self._lineages:
            above = self._lineage(taxa[:-1])
            names = {each: self._heading(taxa[0], each) for each in self._children[taxa[:-1]]}
            uses = Counter(names.values())
            for taxon, name in names.items():
                if name in above and len(names) == 1:  # The ostriches' order, family and genus.
                    lineage = above
                else:  # A name that other taxa share would not say which is meant.
                    below = self._children.get((*taxa[:-1], taxon), ())
                    is_shared = name in above or uses[name] > 1
                    is_shared |= f"{name} family" in (self._heading(taxa[0], t) for t in below)
                    lineage = (*above, taxon if is_shared else name)
                self._lineages[*taxa[:-1], taxon] = lineage
        return self._lineages[taxa]

    def _heading(self, top: str, taxon: str) -> str:
        english = _PLAINER.get(taxon) or self._english.get((top, taxon)) or taxon
        english = re.sub(r"\s*[\[(].*", "", english).replace(";", ",")
        if english in ("", taxon):
            return taxon
        name = _WORD.sub(lambda word: self._cased(word[0]), english)
        name = re.sub(r"(?i)\b(new|old) world", lambda words: words[0].title(), name)
        if not _SEVERAL.search(name):
            name = re.sub(r"\w+$", lambda word: self._singular(word[0]), name)
            if top == "plant" and taxon.endswith("aceae") and not name.endswith("family"):
                return f"{name} family"  # An azalea is no heather.
        return f"wild {name}" if name in BRED else name

    def _cased(self, word: str) -> str:
        """With a capital only where the dictionary nearly always gives it one, as for "African"."""
        is_proper = self._cases[word.capitalize()] >= 3 + 10 * self._cases[word.lower()]
        return (
            word.capitalize()
            if is_proper and word.lower() not in ("allies", "allied")
            else word.lower()
        )

    def _singular(self, word: str) -> str:
        """The form in which most species' names end, or else the dictionary's."""
        forms = [word.removesuffix(end) + new for end, new in _ENDINGS if word.endswith(end)]
        if word.endswith("s") and not word.endswith(("ss", "us", "is", "es")):
            return word if self._nouns[word] > self._nouns[word[:-1]] else word[:-1]
        return max([word, *forms], key=lambda form: (self._nouns[form], self._cases[form]))
