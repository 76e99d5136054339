"""From scores to probabilities.

The weights come from logistic fits. Those of classes and names are fitted by the `calibration`
benchmark, which also shows how they hold on a set that the fit left out.
"""

import numpy as np
from scipy.special import expit, logit, softmax

from finename.arrays import Floats, Ints, blocks
from finename.methods.discovery.inputs import PhotosAndNames
from finename.methods.discovery.shares import typical_size
from finename.methods.partition import Partition, membership, renumbered

# The largest class that the weights were fitted on.
_LARGEST_FITTED = 100
_FOLDER_PHOTOS = 3


def class_features(pooled: PhotosAndNames, found: Partition) -> Floats:
    """(classes, 4), for the log odds that each class is exactly one kind."""
    sizes = np.bincount(found.classes)
    usual = np.average(pooled.sharpness, weights=sizes)
    sharpness = (sizes * pooled.sharpness + _FOLDER_PHOTOS * usual) / (sizes + _FOLDER_PHOTOS)
    size = np.log(np.minimum(sizes, _LARGEST_FITTED))
    return np.column_stack([np.ones(len(sizes)), _oversize(found), np.log(sharpness), size])


def name_features(shares: Floats, priors: Floats, found: Partition) -> Floats:
    """(classes, 4), for the log odds that each class has the right name.

    `shares` and `priors` are those of its name. A share that was won by a prior is worth less.
    """
    odds = logit(np.clip(shares, 1e-3, 1 - 1e-3))
    return np.column_stack([np.ones(len(odds)), odds, np.maximum(priors, 0), _oversize(found)])


def likely_kinds(pooled: PhotosAndNames) -> Floats:
    """For each class, how many species of one genus fit it alike, all of which it may hold."""
    genera, counts = renumbered(pooled.names.genera), []
    for block in blocks(len(pooled), len(genera)):
        shares = softmax(pooled.of_photos(block).logits(), axis=1)
        own = shares * (genera == (shares @ membership(genera)).argmax(axis=1)[:, np.newaxis])
        mass = own.sum(axis=1)
        counts.append((mass**2 / np.square(own).sum(axis=1)) ** mass)
    return np.concatenate(counts)


def _oversize(found: Partition) -> Floats:
    """Where most classes have one size, one of twice that is two. Elsewhere it is just common."""
    all_sizes, oversize = np.bincount(found.classes), np.zeros(len(found.experts))
    for expert in np.flatnonzero(np.bincount(found.experts) >= 10):
        sizes = all_sizes[found.experts == expert]
        relative = np.log(sizes / typical_size(sizes))
        evenness = np.average(np.abs(relative) < 0.3, weights=sizes) ** 2
        oversize[found.experts == expert] = 7.7 * evenness * np.clip(relative, 0, 1)
    return oversize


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
