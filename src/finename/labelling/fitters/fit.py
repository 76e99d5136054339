"""What a method is given of the fit before it, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from finename.arrays import Floats, Ints
from finename.methods.verdicts import Model, Verdicts
from finename.naming.parsing import Naming
from finename.run.classes import PhotoClass
from finename.run.examples import Examples


@dataclass(frozen=True)
class Fit:
    model: Model
    # In the model's order.
    classes: Sequence[PhotoClass]
    # A row for each photo of the collection.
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
