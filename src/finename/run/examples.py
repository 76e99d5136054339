"""Vectors of subjects whose class is known, which teach where their photos are not at hand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from finename.arrays import Floats, Ints

TYPICAL_A_CLASS, ANSWERED_A_CLASS = 8, 30
_MOST_IN_ALL = 6000
_FEWEST_A_CLASS = 3


@dataclass(frozen=True)
class Examples:
    class_ids: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))
    vectors: Floats = field(default_factory=lambda: np.zeros((0, 0), dtype=np.float32))

    def __len__(self) -> int:
        return len(self.class_ids)

    def __getitem__(self, which: Ints) -> "Examples":
        return Examples(self.class_ids[which], self.vectors[which])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if not (filled := [part for part in parts if len(part)]):
            return cls()
        return cls(
            np.concatenate([part.class_ids for part in filled]),
            np.concatenate([part.vectors for part in filled]),
        )

    def means(self) -> Floats:
        """Of each class that has any, in order of id."""
        members = np.equal.outer(np.unique(self.class_ids), self.class_ids).astype(np.float32)
        means: Floats = members @ self.vectors / members.sum(axis=1, keepdims=True)
        return means

    def arrays(self, name: str) -> dict[str, Any]:
        own = {f"{name}.ids": self.class_ids, f"{name}.vectors": self.vectors.astype(np.float16)}
        return own if len(self) else {}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name: str) -> Self:
        if f"{name}.ids" not in arrays:
            return cls()
        return cls(arrays[f"{name}.ids"], arrays[f"{name}.vectors"].astype(np.float32))


def first_of_each(class_ids: Ints, most: int) -> Ints:
    """The places of each class's first `most`, or of fewer where the classes are very many."""
    order = np.argsort(class_ids, kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(class_ids[order], class_ids[order])
    room = max(_MOST_IN_ALL // max(len(np.unique(class_ids)), 1), _FEWEST_A_CLASS)
    return np.sort(order[ranks < min(most, room)])
