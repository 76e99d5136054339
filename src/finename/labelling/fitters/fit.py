"""The seam behind which the ways to fit stand: what a `Fitter` is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.methods.verdicts import Model, Verdicts
from finename.naming.parsing import Naming
from finename.run.classes import PhotoClass
from finename.run.examples import Examples
from finename.subjects.tracks import Tracks


class Photos(Protocol):
    """Vectors by position. In a run these are `Tracks`, so that a burst's crops count once.

    Positions follow content, and never names.
    """

    def __len__(self) -> int: ...

    @property
    def shows_a_kind(self) -> Mask:
        """False for what never stands for a class, such as a truncated or an empty frame."""

    @property
    def is_crop(self) -> Mask: ...

    def vectors(self, rows: Ints, /) -> Floats: ...


@dataclass(frozen=True)
class InMemory:
    """`Photos` whose vectors are at hand, and which all show a kind."""

    looks: Floats
    are_crops: bool = False

    def __len__(self) -> int:
        return len(self.looks)

    @property
    def shows_a_kind(self) -> Mask:
        return np.ones(len(self), dtype=bool)

    @property
    def is_crop(self) -> Mask:
        return np.full(len(self), self.are_crops)

    def vectors(self, rows: Ints) -> Floats:
        return self.looks[rows]


@dataclass(frozen=True)
class Fit:
    model: Model
    # In the model's order.
    classes: Sequence[PhotoClass]
    # A row for each of the photos.
    verdicts: Verdicts
    # By the photo's position.
    namings: Mapping[int, Naming]
    # The names of the places whose species were favoured.
    regions: tuple[str, ...] = ()
    # The labelled subjects that it learnt from, if any.
    examples: Examples = field(default_factory=Examples)


@dataclass(frozen=True)
class Earlier:
    """The last fit, as far as its photos are still there."""

    model: Model
    classes: Sequence[PhotoClass]
    # (photos,): each photo's place in `classes`, or -1 for a new photo, and its confidence.
    places: Ints
    confidence: Floats
    namings: Mapping[int, Naming] = field(default_factory=dict)


class Fitter(Protocol):
    def fit(self, tracks: Tracks, earlier: Earlier | None, /) -> Fit:
        """Find the classes and their classifier, keeping what the method can of `earlier`."""
