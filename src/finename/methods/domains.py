"""Which photos share an expert: mammals, plants, food and so on."""

import numpy as np
from scipy.sparse import csr_array

from finename.arrays import Floats, Ints, unit
from finename.methods.evidence import Names, membership, renumbered
from finename.methods.partition import Pins
from finename.methods.space import nearest_neighbours

_NEIGHBOURS = 5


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
