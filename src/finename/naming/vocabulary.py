"""Candidate names with their vectors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from finename.arrays import Floats, Ints
from finename.methods.discovery.inputs import Names
from finename.naming.candidate import Candidate

# Their names are types of thing. Brands and designs within a type are found by looks.
_GENERAL_BRANCHES = ("groceries", "objects")
_NARROWER_NAMES = 3


@dataclass(frozen=True)
class Vocabulary:
    candidates: Sequence[Candidate]
    # (candidates, width), each of length 1.
    vectors: Floats
    logit_scale: float

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, which: Ints) -> "Vocabulary":
        return Vocabulary(
            [self.candidates[i] for i in which], self.vectors[which], self.logit_scale
        )

    def plus(self, candidates: Sequence[Candidate], vectors: Floats) -> Self:
        if not candidates:
            return self
        joined = np.concatenate([self.vectors.reshape(-1, vectors.shape[1]), vectors])
        return replace(self, candidates=[*self.candidates, *candidates], vectors=joined)

    def with_priors(self, priors: Floats) -> Self:
        pairs = zip(self.candidates, priors.tolist(), strict=True)
        changed = [old if old.prior == new else replace(old, prior=new) for old, new in pairs]
        return replace(self, candidates=changed)

    @cached_property
    def names(self) -> Names:
        """The same, as the arrays that the default method takes."""
        headings = Counter(
            (c.branch, level) for c in self.candidates for level in c.everyday_groups
        )
        return Names(
            texts=np.multiply(self.vectors, self.logit_scale, dtype=np.float32),
            priors=np.array([c.prior for c in self.candidates], dtype=np.float32),
            branches=_numbered([c.branch for c in self.candidates]),
            domains=_numbered([c.lineage[0] if c.lineage else "" for c in self.candidates]),
            broad=np.array(
                [headings[c.branch, c.name.lower()] >= _NARROWER_NAMES for c in self.candidates]
            ),
            general=np.array([c.branch in _GENERAL_BRANCHES for c in self.candidates]),
            genera=_numbered(list(map(_genus, self.candidates))),
        )


def _genus(candidate: Candidate) -> str:
    genus, _, species = (candidate.scientific_name or "").partition(" ")
    return genus if species else candidate.name


def _numbered(words: Sequence[str]) -> Ints:
    numbers = {word: number for number, word in enumerate(sorted(set(words)))}
    return np.array([numbers[word] for word in words], dtype=int)
