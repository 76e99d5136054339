"""A photo's score for a class: how its name fits, how its photos look, and how many it has."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats
from finename.methods.discovery.shares import typical_size
from finename.methods.discovery.tuning import Tuning
from finename.methods.space import nearest_neighbours

_NEIGHBOURS = 10
# The count at which a prototype gets half its weight.
_HALF_TRUST = 0.4
# What the four development sets show on average, for a folder too small to measure.
_USUAL_AGREEMENT, _USUAL_SIZE = 0.85, 7.0


@dataclass(frozen=True)
class Balance:
    """How much looks count in one folder, against names."""

    looks_weight: float
    # The cosine at which looks speak neither for a class nor against it.
    neutral: float
    empty_count: float

    @classmethod
    def of(cls, looks: Floats, by_name: csr_array, sharpness: Floats, tuning: Tuning) -> Self:
        """Measured from how far photos that look alike take the same name.

        Where the nearest neighbour often disagrees, looks follow pose and not kind, so names must
        lead. And agreement that ends at the third neighbour shows classes of three photos.
        But names that fit every photo alike disagree by chance, which says nothing against looks.
        """
        agreement, size = _USUAL_AGREEMENT, _USUAL_SIZE
        if tuning.adaptive and len(looks) > 2:
            neighbours = nearest_neighbours(looks, min(_NEIGHBOURS, len(looks) - 1))
            by_rank = np.array([(by_name * by_name[rank]).sum() for rank in neighbours.T]) + 1e-6
            telling = tuning.trust_in_names(float(sharpness.mean()))
            measured = min(1.0, by_rank[0] / (by_name * by_name).sum())
            agreement += float(telling * (measured - agreement))
            measured = 1 + _NEIGHBOURS * np.minimum(by_rank / by_rank[0], 1).mean()
            size += float(telling * (measured - size))
        neutral = tuning.neutral + tuning.crowding / size
        return cls(tuning.looks_weight * agreement**2, neutral, tuning.empty_count)

    @classmethod
    def between_groups(cls, tuning: Tuning) -> Self:
        """For classes that looks have formed already, so that names must count for more."""
        neutral = tuning.neutral + tuning.crowding / _USUAL_SIZE
        return cls(tuning.looks_weight / 2, neutral, tuning.empty_count)


@dataclass(frozen=True)
class Field:
    """The classes as they stand: how many photos each has, and the sum of their looks."""

    counts: Floats
    sums: Floats
    balance: Balance

    @classmethod
    def of(cls, looks: Floats, shares: csr_array, balance: Balance) -> Self:
        return cls(shares.sum(axis=0), shares.T @ looks, balance)

    def scores(self, logits: Floats, looks: Floats, own: csr_array | None = None) -> Floats:
        """(photos, classes). `own` is these photos' part in the field, which is left out.

        Without that, any class could live on one photo's likeness to itself.
        """
        products, squares = looks @ self.sums.T, np.square(self.sums).sum(axis=1)
        scores = logits + self._support(products, squares, self.counts)
        if own is not None:
            part = own.tocoo()
            at, share = (part.row, part.col), part.data
            without = squares[part.col] - 2 * share * products[at] + share**2
            left = np.maximum(self.counts[part.col] - share, 0)
            scores[at] = logits[at] + self._support(products[at] - share, without, left)
        return scores

    def _support(self, products: Floats, squares: Floats, counts: Floats) -> Floats:
        # A class gains nothing by growing past the usual size, or it would swallow the rare ones.
        cap = max(3.0, 0.75 * typical_size(self.counts))
        prior = np.log(np.minimum(counts, cap) + self.balance.empty_count)
        weight = self.balance.looks_weight * counts / (counts + _HALF_TRUST)
        support: Floats = products * (weight / np.sqrt(np.maximum(squares, 0) + 1e-4))
        support += prior - weight * self.balance.neutral
        return support
