"""Every source of the lexicon, in the order that they lead."""

from dataclasses import replace
from pathlib import Path

from finename.naming.candidate import PLAIN, Candidate
from lexicon import aliases, living, wordnet, written
from lexicon.lineages import Lineages
from lexicon.merging import merge
from lexicon.popularity import Popularity
from lexicon.species import all_species

_LISTS = (
    *("plain", "dogs", "cats", "farm", "mammals", "reptiles", "fish", "insects", "fungi"),
    *("garden_plants", "house_plants", "wild_plants", "weeds", "trees", "crops"),
    *("produce", "dishes", "groceries", "cars", "motorcycles", "aircraft"),
)
# Cultivars and hybrids are countless, so no list of these can be complete.
_WITH_VARIETIES = ("garden_plants", "house_plants")


def entries(wordnet_folder: Path) -> list[Candidate]:
    """By branch, the plain sentences first."""
    in_wordnet = list(wordnet.entries(wordnet_folder))
    lists = [*map(written.entries, _LISTS), *map(written.groups, _WITH_VARIETIES)]
    # No list has birds, and WordNet's two robins must each reach its own species.
    listed = merge([*lists, (entry for entry in in_wordnet if entry.branch != "birds")])
    listed += [entry for entry in in_wordnet if entry.branch == "birds"]
    dictionary, species = wordnet.nouns(wordnet_folder), all_species()
    fame, lineages = Popularity(dictionary), Lineages(species, dictionary)
    kinds = living.join(listed, species, lineages, fame)
    things = [replace(e, prior=fame.of_listed(e)) for e in listed if not living.is_living(e)]
    everything = [*aliases.settled(kinds, species, listed), *things]
    return sorted(everything, key=lambda entry: (entry.branch != PLAIN, entry.branch))
