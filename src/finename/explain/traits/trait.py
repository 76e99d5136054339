"""A trait, and where the traits of a pair of classes come from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from finename.arrays import Ints
from finename.run.classes import PhotoClass


@dataclass(frozen=True)
class Trait:
    """`text` is a phrase that can follow "a bird with"."""

    text: str
    part: str = ""
    """Where to look for it. Empty for the whole subject, or where nobody has said."""
    alternatives: tuple[str, ...] = ()
    """What a subject without it shows in its place."""
    class_id: int | None = None
    """The class that is said to have it, if any is."""


@dataclass(frozen=True)
class Side:
    """One class of a pair, with the rows of the photos that stand for it."""

    photo_class: PhotoClass
    rows: Ints


class TraitSource(Protocol):
    @property
    def credit(self) -> str:
        """Ends the sentence "These traits are from"."""

    def traits(self, first: Side, second: Side) -> Sequence[Trait]:
        """Empty where the source has nothing to say of this pair."""
