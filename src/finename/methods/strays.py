"""Frees the one photo of a rare kind from the common class that has swallowed it."""

import numpy as np

from finename.arrays import Floats, Ints, Mask, unit
from finename.methods.evidence import Evidence, membership, renumbered

_LOOKS_WEIGHT = 15


def release_strays(
    evidence: Evidence, looks: Floats, classes: Ints, held: Mask, limit: float
) -> Ints:
    """A stray has a far better name that no class has, and is unlike its classmates too."""
    names, best = evidence.pooled(classes).best_names(), evidence.best_names()
    texts, priors = evidence.names.texts, evidence.names.priors
    worded, own = evidence.photos[:, : evidence.text_width], names[classes]
    name_gap = (worded * (texts[best] - texts[own])).sum(axis=1) + priors[best] - priors[own]
    cosines = (looks * unit((membership(classes).T @ looks)[classes] - looks)).sum(axis=1)
    looks_gap = (np.bincount(classes, cosines) / np.bincount(classes))[classes] - cosines
    is_stray = (name_gap + _LOOKS_WEIGHT * looks_gap > limit) & ~np.isin(best, names) & ~held
    return renumbered(np.where(is_stray, len(names) + best, classes))
