"""From scores to probabilities.

The weights come from logistic fits on the development sets, whole and in long-tailed, few-class and
held-out draws. The benchmarks measure how well they hold.
"""

import numpy as np
from scipy.special import expit, softmax

from finename.arrays import Floats, Ints, Mask
from finename.methods.shares import typical_size


def class_doubt(sizes: Ints, unnamed: Mask) -> Floats:
    """Log odds against each class being exactly one kind."""
    relative = np.log(sizes / typical_size(sizes))
    # Where most classes have one size, a class of twice that is two. Elsewhere it is just common.
    evenness = np.average(np.abs(relative) < 0.3, weights=sizes) ** 2
    doubt: Floats = 7.7 * evenness * np.clip(relative, 0, 1) * (len(sizes) >= 10) + 1.3 * unnamed
    return doubt


def belonging(margin: Floats, name_gap: Floats, doubt: Floats) -> Floats:
    """That a photo is in the right class, given that it is of some class here.

    `margin` is its score over the other classes', and `name_gap` how far its class's name is behind
    the photo's own best name.
    """
    margin = np.clip(margin, -5, 25)
    odds = -0.1 + 0.05 * margin + 1.1 * np.arcsinh(margin / 2) - 0.4 * np.minimum(name_gap, 6)
    probability: Floats = expit(odds - doubt)
    return probability


def familiarity(name_mass: Floats, name_gap: Floats, looks_gap: Floats, fit_gap: Floats) -> Floats:
    """That a new photo is of a kind that the classifier has.

    `name_mass` is the log share of the classes' names among all names. The last two say how far the
    photo falls short of its class's usual cosine and usual logit.
    """
    odds = 4.0 + 0.5 * name_mass - 0.55 * name_gap - 6.5 * looks_gap - np.maximum(fit_gap - 3, 0)
    probability: Floats = expit(odds)
    return probability


def name_shares(pooled_logits: Floats, sizes: Ints) -> Floats:
    """(classes, names): that each name is the right one for each class.

    More photos soon stop helping, since the encoder makes the same mistake on all of them.
    """
    sharpness = 1.5 * np.sqrt(sizes / (sizes + 3))
    shares: Floats = softmax(pooled_logits * sharpness[:, np.newaxis], axis=1)
    return shares
