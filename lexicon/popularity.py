"""A prior for each name, since by chance alone some obscure name beats the right one.

A species has half the log of its observations. Those count wild ones only, so what is kept, grown
or made is ranked by the model-written files in `popularity/`, as `## very common` or `## common`.
"""

import math
from collections.abc import Iterable
from pathlib import Path

from finename.naming.candidate import Candidate
from finename.naming.spelling import name_key
from lexicon.species import Species

_FOLDER = Path(__file__).with_name("popularity")
_LOG_ODDS = {"## very common": 1.0, "## common": 0.5}
# A name that a dictionary of English has is one that the encoder has often seen.
_IN_DICTIONARY = 0.75
# So many make an ordinary name. The most observed species then match the most popular dishes.
_ORDINARY_OBSERVATIONS = 2000
_KEPT_OR_GROWN = ("farm", "garden plants", "house plants", "trees")


class Popularity:
    def __init__(self, dictionary: Iterable[str]) -> None:
        self._words = set(map(name_key, dictionary))
        self._ranked = {}
        for file in _FOLDER.glob("*.txt"):
            for line in file.read_text(encoding="utf-8").splitlines():
                if line in _LOG_ODDS:
                    log_odds = _LOG_ODDS[line]
                elif line and not line.startswith("#"):
                    self._ranked[file.stem.replace("_", " "), line] = log_odds

    def of_listed(self, entry: Candidate) -> float:
        prior = self._ranked.get((entry.branch, entry.name), entry.prior)
        return prior + _IN_DICTIONARY * (name_key(entry.name) in self._words)

    def of_species(self, species: Species, listed: Candidate | None) -> float:
        prior = round(math.log(max(species.observations, 1) / _ORDINARY_OBSERVATIONS) / 2, 2)
        if listed is None:
            return prior
        if listed.branch in _KEPT_OR_GROWN:
            return max(prior, self.of_listed(listed))
        # A giant panda or a goldfish is seldom seen in the wild, and often photographed.
        return max(prior, self._ranked.get((listed.branch, listed.name), -math.inf))
