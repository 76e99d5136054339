"""Which of many scores tell two groups of photos apart, beyond what chance would give."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import rankdata

from finename.arrays import Floats, Ints, unit

_SHUFFLES = 1999


@dataclass(frozen=True)
class Separation:
    """Each array has a place for each score."""

    signs: Ints
    """1 where the score is taken to be higher in the first group, and -1 in the second."""
    auc: Floats
    """How often a photo of that group scores above a photo of the other."""
    p_values: Floats
    """The chance that shuffled groups give as wide a gap in any of the scores."""
    midpoints: Floats
    """Halfway between the groups' means."""
    gaps: Floats
    """Between the groups' means, and below 0 where the sign that was claimed is wrong."""

    @classmethod
    def of(cls, first: Floats, second: Floats, claimed: Ints) -> Self:
        """The groups are (photos, scores). `claimed` holds signs, or 0 to take the groups' own.

        The p-values are Westfall and Young's, which lose little to scores that move together.
        """
        scores = np.vstack([first, second]).astype(float)
        is_first = np.arange(len(scores)) < len(first)
        gaps = first.mean(axis=0) - second.mean(axis=0)
        signs = np.where(claimed, claimed, np.where(gaps < 0, -1, 1))

        standard = unit((scores - scores.mean(axis=0)).T).T
        shuffles = np.random.default_rng(0).permuted(np.tile(is_first, (_SHUFFLES, 1)), axis=1)
        by_chance = shuffles @ standard
        widest = np.where(claimed, claimed * by_chance, np.abs(by_chance)).max(axis=1)
        as_wide = widest[:, np.newaxis] >= signs * (is_first @ standard) - 1e-9
        p_values = (1 + as_wide.sum(axis=0)) / (1 + _SHUFFLES)

        midpoints = (first.mean(axis=0) + second.mean(axis=0)) / 2
        return cls(signs, auc(signs * first, signs * second), p_values, midpoints, signs * gaps)


def auc(first: Floats, second: Floats) -> Floats:
    """For each column, how often a row of `first` is above one of `second`. A tie counts half."""
    ranks = rankdata(np.concatenate([first, second]), axis=0)[: len(first)]
    shares: Floats = (ranks.mean(axis=0) - (len(first) + 1) / 2) / len(second)
    return shares
