"""Every source of the lexicon, in the order that they lead."""

from pathlib import Path

from finename.naming.candidate import Candidate
from lexicon import avilist, popularity, wordnet, written
from lexicon.merging import merge

_LISTS = (
    *("plain", "dogs", "cats", "farm", "mammals", "reptiles", "fish", "insects", "fungi"),
    *("garden_plants", "house_plants", "wild_plants", "weeds", "trees", "crops"),
    *("produce", "dishes", "groceries", "cars", "motorcycles", "aircraft"),
)
# Cultivars and hybrids are countless, so no list of these can be complete.
_WITH_VARIETIES = ("garden_plants", "house_plants")


def entries(wordnet_folder: Path) -> list[Candidate]:
    sources = [
        *map(written.entries, _LISTS),
        *map(written.groups, _WITH_VARIETIES),
        avilist.entries(),
        wordnet.entries(wordnet_folder),
    ]
    merged = popularity.weighted(merge(sources), wordnet.nouns(wordnet_folder))
    return sorted(merged, key=lambda entry: entry.branch)
