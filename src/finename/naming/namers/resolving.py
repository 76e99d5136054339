"""Turns what an LMM said into candidates, one for each kind however it was spelt."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np

from finename.arrays import Floats
from finename.naming.candidate import CHECKLIST, SAID, Candidate
from finename.naming.lexicon import Lexicon
from finename.naming.lexicon.index import NameIndex
from finename.naming.parsing import Naming
from finename.naming.spelling import name_key
from finename.naming.vocabulary import Vocabulary

# A group is one of breeds or cultivars where this share of it has no Latin name of its own.
_BRED_SHARE = 0.1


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
        found = self._index.find(name)
        entries = [] if found or self._has_all else self._lexicon.find(name)
        if latin and not found and not entries:
            found, entries = self._species(name, latin, lineage)
        elif latin:  # The Latin says that this "kiwi" is the fruit, and not the group of birds.
            meant = (
                each for each in self._index.find(latin) if _goes_by(self._candidate(each), name)
            )
            found = list(dict.fromkeys([*found, *meant]))
        if found:
            agreeing = [each for each in found if _goes_by(self._candidate(each), latin)]
            return max(agreeing or found, key=lambda position: self._fit(position, photo))
        entries = [entry for entry in entries if _goes_by(entry, latin)] or entries
        entry = max(entries, key=lambda entry: entry.lineage[:1] == lineage[:1], default=None)
        if entry and (found := self._index.find(entry.name)):
            return found[0]
        candidate = replace(entry, prior=0) if entry else Candidate(name, latin, (), lineage, SAID)
        position = len(self._embedded) + len(self._added)
        self._index.add(position, candidate)
        self._added.append(candidate)
        return position

    def _species(
        self, name: str, latin: str, lineage: tuple[str, ...]
    ) -> tuple[list[int], list[Candidate]]:
        """The positions and entries that `latin` means, or none if `name` may be a narrower kind.

        Every breed and cultivar shares its species' Latin name, and every species its genus.
        """
        found = [each for each in self._index.find(latin) if self._candidate(each).source != SAID]
        entries = self._lexicon.find(latin)
        kinds = [*map(self._candidate, found), *entries]
        groups = [lineage[:2], *((*k.lineage[:1], word) for k in kinds for word in k.spellings)]
        may_be_narrower = (
            len(latin.split()) < 2
            or not self._bred_groups.isdisjoint(groups)
            or any(name_key(kind.name) in name_key(name) for kind in kinds)
            or sum(kind.source == CHECKLIST for kind in kinds) > 1
        )
        return ([], []) if may_be_narrower else (found, entries)

    @cached_property
    def _bred_groups(self) -> set[tuple[str, ...]]:
        """Each by its domain and its own name, such as ("mammal", "dog")."""
        sizes: Counter[tuple[str, ...]] = Counter()
        bred: Counter[tuple[str, ...]] = Counter()
        for entry in self._lexicon.entries:
            groups = [(entry.lineage[0], group) for group in entry.everyday_groups[1:]]
            sizes.update(groups)
            bred.update([] if entry.scientific_name else groups)
        return {group for group in bred if bred[group] >= _BRED_SHARE * sizes[group]}

    def _candidate(self, position: int) -> Candidate:
        past = position - len(self._embedded)
        return self._added[past] if past >= 0 else self._embedded.candidates[position]

    def _fit(self, position: int, photo: Floats) -> float:
        """Settles a name that several kinds share."""
        if position >= len(self._embedded):
            return -np.inf
        vector = self._embedded.vectors[position]
        cosine = float(photo[: len(vector)] @ vector)
        return self._embedded.logit_scale * cosine + self._embedded.candidates[position].prior


def _goes_by(candidate: Candidate, name: str | None) -> bool:
    return name is not None and name_key(name) in map(name_key, candidate.spellings)
