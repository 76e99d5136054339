"""Finds the kind that a name means, whichever of its names it is."""

from collections import defaultdict
from collections.abc import Sequence

from finename.naming.candidate import Candidate
from finename.naming.sentences import noun_for
from finename.naming.spelling import name_key


class NameIndex:
    """Only whole names match. Two names that merely look alike never do."""

    def __init__(self, candidates: Sequence[Candidate] = ()) -> None:
        self._by_own_name: defaultdict[str, list[int]] = defaultdict(list)
        self._by_other_name: defaultdict[str, list[int]] = defaultdict(list)
        for position, candidate in enumerate(candidates):
            self.add(position, candidate)

    def add(self, position: int, candidate: Candidate) -> None:
        name, *others = candidate.spellings
        self._by_own_name[name_key(name)].append(position)
        # People say both "Newfoundland" and "Newfoundland dog", "lotus" and "lotus flower".
        if noun := noun_for(candidate.lineage):
            bare = name.removesuffix(f" {noun}")
            others.append(f"{name} {noun}" if bare == name else bare)
        for key in dict.fromkeys(map(name_key, others)):
            self._by_other_name[key].append(position)

    def find(self, name: str) -> list[int]:
        """Every kind of that name, those whose usual name it is first."""
        key = name_key(name)
        return [*self._by_own_name.get(key, ()), *self._by_other_name.get(key, ())]
