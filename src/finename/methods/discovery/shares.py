"""Soft labels: a sparse (photos, classes) matrix whose rows sum to 1."""

import numpy as np
from scipy.sparse import csr_array, vstack

from finename.arrays import Floats, Ints, blocks
from finename.methods.discovery.inputs import PhotosAndNames

# A class this many logits behind a photo's best gets no share of it.
_REACH = 5.0
_LEAST_SHARE = 0.02


def from_scores(scores: Floats) -> csr_array:
    """The softmax of each row."""
    behind = scores - scores.max(axis=1, keepdims=True)
    at = np.nonzero(behind > -_REACH)
    return _normalised(csr_array((np.exp(behind[at]), at), shape=scores.shape))


def by_name(inputs: PhotosAndNames) -> csr_array:
    """Each photo's shares in the names, from the text encoder and the priors alone."""
    rows = blocks(len(inputs), len(inputs.names))
    return csr_array(vstack([from_scores(inputs.of_photos(block).logits()) for block in rows]))


def sharpened(shares: csr_array) -> csr_array:
    return _normalised(shares * shares)


def reweighted(shares: csr_array, log_odds: Floats) -> csr_array:
    return _normalised(csr_array(shares * np.exp(log_odds)))


def living(shares: csr_array) -> tuple[Ints, csr_array]:
    """The classes that hold a fair part of some photo, and the shares in those alone."""
    # A photo that is spread over very many classes must still keep one.
    least = min(_LEAST_SHARE, shares.max(axis=1).toarray().min())
    alive = np.flatnonzero(shares.max(axis=0).toarray() >= least)
    kept = shares[:, alive]
    kept.data[kept.data < least / 10] = 0
    kept.eliminate_zeros()
    return alive, _normalised(kept)


def effective_classes(shares: csr_array) -> float:
    """About how many kinds there are. Squaring the counts discounts each kind's stray names."""
    weights = np.square(shares.sum(axis=0, dtype=np.float64))
    return float(weights.sum() ** 2 / np.square(weights).sum())


def typical_size(counts: Floats | Ints) -> float:
    """The size of the median photo's class."""
    return float(np.quantile(counts, 0.5, weights=counts, method="inverted_cdf"))


def _normalised(shares: csr_array) -> csr_array:
    return csr_array(shares / shares.sum(axis=1)[:, np.newaxis], dtype=np.float32)
