"""A run's classes as people have named and merged them."""

import unicodedata
from collections.abc import Iterable, Mapping

import numpy as np

from finename.arrays import Ints
from finename.errors import FinenameError
from finename.methods.verdicts import Verdicts
from finename.run.answers import ClassEdit, Shares
from finename.run.classes import REVIEWER, PhotoClass


def class_key(name: str) -> str:
    """Equal for names that differ only in case or spacing. "A+" and "A-" stay two.

    It decides which classes of a stored run are one, so it must never become looser.
    """
    return unicodedata.normalize("NFC", " ".join(name.casefold().split()))


class ClassBook:
    """`described` holds every class that the run has had, and `edits` are applied in order."""

    def __init__(
        self,
        described: Mapping[int, PhotoClass],
        edits: Iterable[ClassEdit],
        *,
        joins_namesakes: bool = True,
    ) -> None:
        self.described, self.edits = described, list(edits)
        self.living = dict(described)
        """Those that were not merged into another, by id. Some may have no photos."""
        self._into: dict[int, int] = {}
        apart, renamed = [], []
        for edit in self.edits:
            if edit.description and edit.class_id in self.living:
                self.living[edit.class_id] = edit.description
                renamed.append(edit.class_id)
            elif edit.kind == "merge" and edit.other_id:
                self._merge(edit.class_id, edit.other_id)
            elif edit.other_id:
                apart.append((edit.class_id, edit.other_id))
        self.namesakes = self._namesakes(renamed) if joins_namesakes else {}
        """Each class that is merged only because a person gave another its name, and that other."""
        for class_id, into in self.namesakes.items():
            self._merge(class_id, into)
        self.apart = {frozenset(map(self.resolve, pair)) for pair in apart}
        """The pairs that a person said are two."""

    def __getitem__(self, class_id: int) -> PhotoClass:
        return self.living[self.resolve(class_id)]

    def known(self, class_id: int) -> PhotoClass:
        """The same, for an id that a person gave."""
        if self.resolve(class_id) not in self.living:
            raise FinenameError(f"The run has no class {class_id}.")
        return self[class_id]

    def resolve(self, class_id: int) -> int:
        """The id that `class_id` has been merged into, or else itself."""
        while class_id in self._into:
            class_id = self._into[class_id]
        return class_id

    def resolve_all(self, class_ids: Ints) -> Ints:
        distinct, places = np.unique(class_ids, return_inverse=True)
        resolved: Ints = np.array(list(map(self.resolve, distinct.tolist())), dtype=int)[places]
        return resolved

    def merged(self, verdicts: Verdicts) -> Verdicts:
        return verdicts.with_classes(self.resolve_all(verdicts.classes))

    def resolve_shares(self, shares: Shares) -> dict[int, float]:
        resolved: dict[int, float] = {}
        for class_id, share in shares.items():
            resolved[self.resolve(class_id)] = resolved.get(self.resolve(class_id), 0) + share
        return resolved

    def _namesakes(self, renamed: Iterable[int]) -> dict[int, int]:
        """A later fit may find a name that a person has given. The last renamed keeps its id."""
        named = [each for each in self.living.values() if each.source == REVIEWER]
        named += [self.living[class_id] for class_id in renamed if class_id in self.living]
        persons = {class_key(each.name): each.id for each in named}
        return {
            each.id: into
            for each in (self.living.values() if persons else ())
            if (into := persons.get(class_key(each.name), each.id)) != each.id
        }

    def _merge(self, class_id: int, into: int) -> None:
        class_id, into = self.resolve(class_id), self.resolve(into)
        if class_id != into:
            self._into[class_id] = into
            del self.living[class_id]
