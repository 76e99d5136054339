"""What a folder is of: which branches of names apply, and which photos share an expert."""

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, unit
from finename.methods import shares as soft
from finename.methods.evidence import Names, membership, renumbered
from finename.methods.partition import Pins
from finename.methods.space import nearest_neighbours

_LEAST_LOG_ODDS = -8.0
_NEIGHBOURS = 5


def branch_odds(shares: csr_array, names: Names, weight: float) -> Floats:
    """Log odds for each name, from its branch's share of the photos over its share of the names."""
    branches = renumbered(names.branches)
    sizes = np.bincount(branches, np.exp(np.minimum(names.priors, 0)))
    odds: Floats = np.zeros(len(sizes))
    for _ in range(5):
        photos = np.bincount(branches, soft.reweighted(shares, odds[branches]).sum(axis=0))
        odds = weight * np.log(photos / sizes + 1e-12)
        odds = np.clip(odds - odds[photos.argmax()], _LEAST_LOG_ODDS, 0)
    return odds[branches]


def split_by_domain(
    photos: Floats, shares: csr_array, names: Names, pins: Pins, least: float
) -> Ints:
    """For each photo, the number of its expert."""
    votes = (shares @ membership(names.domains)).toarray()
    if np.count_nonzero(votes.sum(axis=0) >= least / 2) < 2 or len(photos) <= _NEIGHBOURS:
        return np.zeros(len(photos), dtype=int)
    # A photo's own best name may be from any domain, but those of its look-alikes seldom all are.
    neighbours = nearest_neighbours(unit(photos), _NEIGHBOURS)
    for _ in range(3):
        votes = votes + votes[neighbours].sum(axis=1)
    if pins.held.any():
        known = pins.classes[pins.held]
        votes[pins.held] = (membership(known).T @ votes[pins.held])[known]
    domains = votes.argmax(axis=1)
    sizes = np.bincount(domains)
    return renumbered(np.where(sizes[domains] < least, sizes.argmax(), domains))
