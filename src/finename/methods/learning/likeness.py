"""How far what is learnt of one photo holds for another."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from finename.arrays import Floats, unit

# The variance of an answer, beside about 1 for a photo that nobody has looked at.
NOISE = 0.04
_POWER = 2.5
_CENTRE_PHOTOS = 5000


@dataclass(frozen=True)
class Likeness:
    centre: Floats

    @classmethod
    def of(cls, photos: Floats, class_count: int) -> Self:
        """The mean of few classes is mostly those classes, so less of it is taken away."""
        mean = photos[:: 1 + len(photos) // _CENTRE_PHOTOS].mean(axis=0)
        return cls(mean * np.float32(1 - 0.8 / np.sqrt(class_count)))

    def looks(self, photos: Floats) -> Floats:
        return unit(photos - self.centre)

    @staticmethod
    def kernel(looks: Floats, others: Floats) -> Floats:
        """(looks, others): 1 for the same picture, and 0 for unrelated ones."""
        near: Floats = np.maximum(looks @ others.T, 0) ** np.float32(_POWER)
        return near
