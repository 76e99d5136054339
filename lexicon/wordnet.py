"""Names and their hierarchy from WordNet 3.0 (Debian's `wordnet-base`). No definition is read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from finename.naming.candidate import RARE, Candidate

_BINOMIAL = re.compile(r"([A-Z][a-z]+) ([a-z-]+)(?: [a-z-]+)?")

# (synset offset, branch, lineage). Only species are taken from these: the other synsets below
# them are groups and roles ("annual", "game fish"), which no photo should be labelled with.
_ORGANISMS: list[tuple[str, str, tuple[str, ...]]] = [
    ("01861778", "mammals", ("mammal",)),
    ("01503061", "birds", ("bird",)),
    ("01661091", "reptiles", ("reptile",)),
    ("01627424", "reptiles", ("amphibian",)),
    ("02512053", "fish", ("fish",)),
    ("02159955", "insects", ("insect",)),
    ("01905661", "insects", ("invertebrate",)),
    ("12992868", "fungi", ("fungus",)),
    ("13083586", "wild plants", ("plant",)),
]
# Only the leaves are taken from these.
_THINGS = [
    ("07705931", "produce", ("food", "fruit")),
    ("07707451", "produce", ("food", "vegetable")),
    ("07557434", "dishes", ("food", "dish")),
    ("07622061", "dishes", ("food", "baked goods")),
    ("07850329", "dishes", ("food", "cheese")),
    ("14662574", "minerals", ("mineral",)),
    ("04524313", "objects", ("vehicle",)),
    ("02913152", "objects", ("structure", "building")),
    ("02898711", "objects", ("structure", "bridge")),
    ("03800933", "objects", ("object", "musical instrument")),
    ("03380867", "objects", ("object", "footwear")),
    ("03051540", "objects", ("object", "clothing")),
    ("03597469", "objects", ("object", "jewelry")),
    ("03405725", "objects", ("object", "furniture")),
    ("03636248", "objects", ("object", "lamp")),
    ("03528263", "objects", ("object", "home appliance")),
    ("03621049", "objects", ("object", "kitchen utensil")),
    ("04381994", "objects", ("object", "tableware")),
    ("03082979", "objects", ("object", "computer")),
    ("02942699", "objects", ("object", "camera")),
    ("03278248", "objects", ("object", "electronic equipment")),
    ("03852280", "objects", ("object", "optical instrument")),
    ("04437953", "objects", ("object", "timepiece")),
    ("04285146", "objects", ("object", "sports equipment")),
    ("03964744", "objects", ("object", "toy")),
    ("04565375", "objects", ("object", "weapon")),
    ("04451818", "objects", ("object", "tool")),
    ("03094503", "objects", ("object", "container")),
]
# No other list has these, so their names cannot all be rare.
_ONLY_HERE = ("objects", "minerals")
# Cars and aircraft have lists of makes and models, which "sedan" and "jetliner" would blur.
_LEFT_TO_THE_LISTS = {"02958343", "02686568", "03790512"}
# No photo of a person should be labelled with one of these by mistake.
_UNDERWEAR = {"04508163", "03464053"}
# Common names that hold a slur. The kind keeps its other names.
SLUR = re.compile(
    r"\b(?:[ck]aff?[ie]r\w*|negro|nigg\w*|squaw(?!k)\w*|jew(?:'?s|fish)?|hottentot\w*|jap|coon"
    r"|golliwogg?|papoose\w*|coolie)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Synset:
    words: tuple[str, ...]
    hyponyms: tuple[str, ...]


def nouns(folder: Path) -> set[str]:
    return {word for synset in _read(folder / "data.noun").values() for word in synset.words}


def entries(folder: Path) -> Iterator[Candidate]:
    synsets = _read(folder / "data.noun")
    words = nouns(folder)
    seen = _LEFT_TO_THE_LISTS | _UNDERWEAR

    def descendants(offset: str) -> Iterator[_Synset]:
        for child in synsets[offset].hyponyms:
            if child not in seen:
                seen.add(child)
                yield synsets[child]
                yield from descendants(child)

    def is_latin(word: str, *, first: bool) -> bool:
        match = _BINOMIAL.fullmatch(word)
        if not match or f"genus {match[1]}" not in words:
            return False
        # "Canna lily" has a binomial's shape, but leads its synset and ends in an English noun.
        return not (first and match[2] in words)

    for root, branch, lineage in _ORGANISMS:
        for synset in descendants(root):
            latin = [w for i, w in enumerate(synset.words) if is_latin(w, first=i == 0)]
            if latin:
                name, *aliases = [w for w in synset.words if w not in latin] + latin
                yield Candidate(name, latin[0], tuple(aliases), lineage, branch, prior=RARE)
    for root, branch, lineage in _THINGS:
        for synset in descendants(root):
            # An object's general name is as good a label as its narrow ones: a cup is a cup.
            if synset.words and (not synset.hyponyms or branch == "objects"):
                name, *aliases = synset.words
                prior = RARE / 2 if branch in _ONLY_HERE else RARE
                yield Candidate(name, None, tuple(aliases), lineage, branch, prior)


def _read(path: Path) -> dict[str, _Synset]:
    synsets = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):  # the licence
            continue
        fields = line.partition(" | ")[0].split()
        word_count = int(fields[3], 16)
        spaced = (word.replace("_", " ") for word in fields[4 : 4 + 2 * word_count : 2])
        words = tuple(word for word in spaced if not SLUR.search(word))
        pointers = fields[5 + 2 * word_count :]
        targets = zip(pointers[::4], pointers[1::4], strict=True)
        synsets[fields[0]] = _Synset(words, tuple(to for kind, to in targets if kind == "~"))
    return synsets
