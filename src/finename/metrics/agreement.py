"""How far reviewers agree. An answer is a share for each class: "A or B" is a half for each."""

from typing import NamedTuple

import numpy as np

from finename.arrays import Floats, Ints, Mask


class Votes(NamedTuple):
    """An entry for each class of each answer. A reviewer answers a photo at most once.

    Photos and reviewers are numbered from 0, and the shares of one answer sum to 1.
    """

    photos: Ints
    reviewers: Ints
    classes: Ints
    shares: Floats

    @property
    def voices(self) -> Floats:
        """For each entry, the number of answers that its photo has."""
        return np.rint(np.bincount(self.photos, self.shares))[self.photos]

    def where(self, kept: Mask) -> "Votes":
        return Votes(self.photos[kept], self.reviewers[kept], self.classes[kept], self.shares[kept])


def numbered(*keys: Ints) -> Ints:
    """Numbers from 0, in order, and equal where all the keys are."""
    flat = np.ravel_multi_index(keys, [int(key.max(initial=0)) + 1 for key in keys])
    return np.unique(flat, return_inverse=True)[1]


def support(votes: Votes) -> Floats:
    """For each entry, how much of it the photo's other answers share, on average.

    Summed over an answer, it is 1 where all say the same, and 0.5 for "A" against "A or B".
    """
    shared = _overlaps(numbered(votes.photos, votes.classes), votes.shares)
    return shared / np.maximum(votes.voices - 1, 1)


def krippendorff_alpha(votes: Votes) -> float | None:
    """1 for full agreement, and 0 for that of chance. None where the answers cannot tell.

    The distance between two answers is what they do not share, so nominal for plain ones.
    """
    paired = votes.where(votes.voices > 1)
    if not (count := round(paired.shares.sum())):
        return None
    observed = 1 - support(paired).sum() / count
    expected = 1 - _overlaps(paired.classes, paired.shares).sum() / (count * (count - 1))
    return float(1 - observed / expected) if expected > 1e-9 else None


def _overlaps(groups: Ints, shares: Floats) -> Floats:
    """For each share, the sum of its minimum with each other share of its group."""
    order = np.lexsort((shares, groups))
    groups, rising = groups[order], shares[order]
    before = np.cumsum(rising) - rising
    smaller = before - before[np.searchsorted(groups, groups)]
    larger = np.searchsorted(groups, groups, side="right") - np.arange(len(groups)) - 1
    overlaps = np.empty(len(groups))
    overlaps[order] = smaller + rising * larger
    return overlaps
