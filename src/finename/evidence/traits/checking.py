"""Holds traits to the photos of both classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.evidence.traits.scoring import Scorer
from finename.evidence.traits.trait import Trait
from finename.methods.separation import Separation

# With fewer photos in a class, not even a perfect split is beyond chance.
LEAST_PHOTOS = 4
LEAST_AUC = 0.8
MOST_P = 0.05
# Of the gap between the classes, on either side of its middle: too near to call.
_UNCLEAR = 0.15


@dataclass(frozen=True)
class CheckedTraits:
    traits: Sequence[Trait]
    scorer: Scorer
    separation: Separation
    separates: Mask
    """Only these may be given as reasons."""

    @classmethod
    def of(
        cls, traits: Sequence[Trait], scorer: Scorer, first: Floats, second: Floats, first_id: int
    ) -> Self:
        """`first` and `second` are the vectors of the two classes' photos."""
        own, other = scorer(first), scorer(second)
        claimed = [0 if t.class_id is None else 1 if t.class_id == first_id else -1 for t in traits]
        found = Separation.of(own, other, np.array(claimed))
        # Two classes differ along almost any direction, so a gap alone does not make words true.
        # Most photos of one class must also show the trait, and most of the other's must not.
        in_first, in_second = np.median(own, axis=0) > 0, np.median(other, axis=0) > 0
        is_seen = in_first.astype(int) - in_second == found.signs
        beyond_chance = (found.p_values <= MOST_P) & (found.auc >= LEAST_AUC)
        return cls(traits, scorer, found, beyond_chance & is_seen)

    def best(self, sign: int) -> list[int]:
        """The places of the first class's (1) or the second's (-1) traits that separate them."""
        found = self.separation
        places = np.flatnonzero(self.separates & (found.signs == sign)).tolist()
        return sorted(places, key=lambda place: (-found.auc[place], found.p_values[place]))

    def shown(self, vectors: Floats) -> Ints:
        """(photos, traits): 1 where a photo shows a trait, -1 where it does not, or 0 for doubt."""
        scores, found = self.scorer(vectors), self.separation
        above, unclear = scores - found.midpoints, _UNCLEAR * np.abs(found.gaps)
        has, lacks = (above > unclear) & (scores > 0), (above < -unclear) & (scores < 0)
        return np.select([has, lacks], [1, -1])
