"""Finds the kind that a name means, whichever of its names it is."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from finename.naming.candidate import Candidate
from finename.naming.sentences import noun_for
from finename.naming.spelling import name_key

FILE = Path(__file__).with_name("index.npz")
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
        headings = {level for candidate in candidates for level in candidate.everyday_groups}
        self._groups = {name_key(heading) for heading in headings if heading.islower()}
        for position, candidate in enumerate(candidates):
            self.add(position, candidate)

    def add(self, position: int, candidate: Candidate) -> None:
        name, *others = candidate.spellings
        self._by_own_name[name_key(name)].append(position)
        # The lexicon's builder has settled these, and kept "jackdaw" though it is a group too.
        settled = set(map(name_key, others)) if candidate.groups else set()
        noun = noun_for(candidate.everyday_groups)
        if noun and not name.endswith(f" {noun}"):
            others.append(f"{name} {noun}")
        elif noun in _OPTIONAL_NOUNS:
            others.append(name.removesuffix(f" {noun}"))
        for key in dict.fromkeys(map(name_key, others)):
            # "Cat" means cats, whatever else goes by it. But a harrier is also a breed of dog.
            if key not in self._groups or key in settled or noun in _SELDOM_SAID:
                self._by_other_name[key].append(position)

    def find(self, name: str) -> list[int]:
        """Every kind of that name, those whose usual name it is first."""
        key = name_key(name)
        return [*self._by_own_name.get(key, ()), *self._by_other_name.get(key, ())]

    def write(self) -> None:
        """As the lexicon's own index."""
        found = [*self._by_own_name.items(), *self._by_other_name.items()]
        hashes = np.array([_hash(key) for key, positions in found for _ in positions])
        positions = np.concatenate([positions for _, positions in found], dtype=np.int32)
        order = np.argsort(hashes, kind="stable")
        np.savez(FILE, hashes=hashes[order], positions=positions[order])


class StoredIndex:
    """The lexicon's `NameIndex`, which would take a second to make at every start."""

    def __init__(self) -> None:
        with np.load(FILE) as stored:
            self._hashes, self._positions = stored["hashes"], stored["positions"]

    def find(self, name: str) -> list[int]:
        wanted = _hash(name_key(name))
        start, end = self._hashes.searchsorted([wanted, wanted + 1])
        positions: list[int] = self._positions[start:end].tolist()
        return positions


def _hash(key: str) -> int:
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=7).digest()
    return int.from_bytes(digest)
