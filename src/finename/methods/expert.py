"""One domain's part of the classifier."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from finename.arrays import Floats, Ints, unit
from finename.methods import shares as soft
from finename.methods.evidence import Evidence, membership
from finename.methods.scoring import Balance, Field
from finename.methods.space import Space
from finename.methods.tuning import Tuning

# How many photos' worth of the domain's mean goes into each class's own figure.
_PRIOR_PHOTOS = 3


@dataclass(frozen=True)
class Expert:
    space: Space
    field: Field
    # (classes,): the usual cosine of a class's photo with the prototype of its other photos.
    tightness: Floats

    @classmethod
    def fit(cls, evidence: Evidence, classes: Ints, tuning: Tuning) -> Self:
        members, sizes = membership(classes), np.bincount(classes)
        space = Space.of(evidence.photos, evidence.text_width, len(sizes))
        looks = space(evidence.photos)
        balance = Balance.of(looks, soft.by_name(evidence), evidence.sharpness, tuning)
        space = space.whitened(looks, members, tuning.shrinkage)
        looks = space(evidence.photos)
        field = Field.of(looks, members, balance)

        has_peers = sizes[classes] > 1
        cosines = (looks * unit(field.sums[classes] - looks)).sum(axis=1) * has_peers
        usual = cosines.sum() / has_peers.sum() if has_peers.any() else balance.neutral
        weights = np.bincount(classes, has_peers) + _PRIOR_PHOTOS
        return cls(space, field, (np.bincount(classes, cosines) + _PRIOR_PHOTOS * usual) / weights)

    def arrays(self) -> dict[str, Floats]:
        return {
            "centre": self.space.centre,
            "projection": self.space.projection,
            "counts": self.field.counts,
            "sums": self.field.sums,
            "balance": np.array(astuple(self.field.balance)),
            "tightness": self.tightness,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], text_width: int) -> Self:
        return cls(
            Space(arrays["centre"], arrays["projection"], text_width),
            Field(arrays["counts"], arrays["sums"], Balance(*arrays["balance"].tolist())),
            arrays["tightness"],
        )
