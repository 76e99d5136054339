"""Turns what an LMM said into candidates, one for each kind however it was spelt."""

from dataclasses import replace

import numpy as np

from finename.arrays import Floats
from finename.naming.candidate import SAID, Candidate
from finename.naming.lexicon import Lexicon
from finename.naming.lexicon.index import NameIndex
from finename.naming.parsing import Naming
from finename.naming.vocabulary import Vocabulary


class Resolver:
    """Finds said names in `vocabulary`, which grows by those that are not there."""

    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._embedded = vocabulary
        self._lexicon = lexicon
        self._index = NameIndex(vocabulary.candidates)
        self._has_all = len(vocabulary) >= lexicon.kind_count
        self._added: list[Candidate] = []

    @property
    def vocabulary(self) -> Vocabulary:
        added, self._added = self._lexicon.embed(self._added), []
        self._embedded = self._embedded.plus(added.candidates, added.vectors)
        return self._embedded

    def resolve(self, naming: Naming, photo: Floats, lineage: tuple[str, ...]) -> list[int]:
        """The position of each of its names. A new name takes `lineage`, the photo's likely one."""
        latin = [naming.scientific_name, *[None] * len(naming.names)]
        found = (
            self._position(*pair, photo, lineage) for pair in zip(naming.names, latin, strict=False)
        )
        return list(dict.fromkeys(found))

    def _position(
        self, name: str, latin: str | None, photo: Floats, lineage: tuple[str, ...]
    ) -> int:
        # A reply's Latin name is never looked up: every breed and cultivar of a species shares it.
        if found := self._index.find(name):
            return max(found, key=lambda position: self._fit(position, photo))
        entries = [] if self._has_all else self._lexicon.find(name)
        entry = max(entries, key=lambda entry: entry.lineage[:1] == lineage[:1], default=None)
        if entry and (found := self._index.find(entry.name)):
            return found[0]
        candidate = replace(entry, prior=0) if entry else Candidate(name, latin, (), lineage, SAID)
        position = len(self._embedded) + len(self._added)
        self._index.add(position, candidate)
        self._added.append(candidate)
        return position

    def _fit(self, position: int, photo: Floats) -> float:
        """Settles a name that several kinds share."""
        if position >= len(self._embedded):
            return -np.inf
        vector = self._embedded.vectors[position]
        cosine = float(photo[: len(vector)] @ vector)
        return self._embedded.logit_scale * cosine + self._embedded.candidates[position].prior
