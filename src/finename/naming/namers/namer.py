"""The one seam behind which all four sources of names stand."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from finename.arrays import Floats
from finename.naming.parsing import Naming
from finename.naming.vocabulary import Vocabulary


class Album(Protocol):
    """The photos of a run, by position."""

    def jpeg(self, photo: int, /) -> bytes:
        """The photo as it may leave the machine: upright, reduced, and without metadata."""

    def paths(self, photo: int, /) -> Sequence[Path]:
        """Where its files are. Only for finding a photo's recorded reply."""


class Namer(Protocol):
    """Offers names for a collection, and may also be asked about single photos."""

    @property
    def is_closed(self) -> bool:
        """True where every class must take one of the `listed` names."""

    @property
    def listed(self) -> Vocabulary | None:
        """The user's own names."""

    @property
    def calls(self) -> int:
        """The replies asked for so far, be they paid, stored or recorded."""

    @property
    def failed_calls(self) -> int:
        """The photos whose call failed in a way that asking again later may mend."""

    @property
    def calls_left(self) -> int: ...

    def offer(self, photos: Floats) -> Vocabulary:
        """The names that it has before any photo is asked about."""

    def can_name(self, photo: int) -> bool: ...

    def name(self, photos: Sequence[int], examples: Sequence[int]) -> Mapping[int, Naming]:
        """Name `photos`, for as long as calls are left. `examples` show what domain they are of."""
