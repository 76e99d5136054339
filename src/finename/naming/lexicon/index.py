"""Finds the kind that a name means, whichever of its names it is."""

from collections import defaultdict
from collections.abc import Sequence

from finename.naming.candidate import Candidate
from finename.naming.sentences import noun_for
from finename.naming.spelling import name_key

# People leave these out, as in "Newfoundland" and "lotus". A fox moth is never just a "fox".
_SELDOM_SAID = frozenset(
    {"dog", "cat", "horse", "donkey", "cattle", "sheep", "goat", "pig", "rabbit", "chicken"}
    | {"butterfly"}
)
_OPTIONAL_NOUNS = _SELDOM_SAID | {"flower", "tree", "fruit"}


class NameIndex:
    """Only whole names match. Two names that merely look alike never do."""

    def __init__(self, candidates: Sequence[Candidate] = ()) -> None:
        self._by_own_name: defaultdict[str, list[int]] = defaultdict(list)
        self._by_other_name: defaultdict[str, list[int]] = defaultdict(list)
        # The capitalised ones are makes, such as Lotus, which are no everyday words for a group.
        headings = {level for candidate in candidates for level in candidate.lineage}
        self._groups = {name_key(heading) for heading in headings if heading.islower()}
        for position, candidate in enumerate(candidates):
            self.add(position, candidate)

    def add(self, position: int, candidate: Candidate) -> None:
        name, *others = candidate.spellings
        self._by_own_name[name_key(name)].append(position)
        noun = noun_for(candidate.lineage)
        if noun and not name.endswith(f" {noun}"):
            others.append(f"{name} {noun}")
        elif noun in _OPTIONAL_NOUNS:
            others.append(name.removesuffix(f" {noun}"))
        for key in dict.fromkeys(map(name_key, others)):
            # "Cat" means cats, whatever else goes by it. But a harrier is also a breed of dog.
            if key not in self._groups or noun in _SELDOM_SAID:
                self._by_other_name[key].append(position)

    def find(self, name: str) -> list[int]:
        """Every kind of that name, those whose usual name it is first."""
        key = name_key(name)
        return [*self._by_own_name.get(key, ()), *self._by_other_name.get(key, ())]
