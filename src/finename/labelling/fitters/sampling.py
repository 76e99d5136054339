"""Which photos a fit is made on."""

import numpy as np

from finename.arrays import Ints, Mask
from finename.labelling.fitters.fit import Earlier, Photos
from finename.methods.partition import FREE
from finename.naming.namers.namer import Namer

SAMPLE_PHOTOS = 16_000
SETTLED = 0.5
_ANCHORS = 3


def must_stay(earlier: Earlier) -> Mask:
    """The photos that keep their class: those that were fairly sure, and each class's surest."""
    is_sure = (earlier.confidence >= SETTLED) | (_ranks(earlier) == 0)
    stays: Mask = (earlier.places != FREE) & is_sure
    return stays


def draw_sample(
    photos: Photos, namer: Namer, earlier: Earlier | None, limit: int, seed: int
) -> Ints:
    """At most `limit` positions, in order. Truncated photos are left out, unless all are."""
    usable = (
        photos.shows_a_kind.copy()
        if photos.shows_a_kind.any()
        else np.ones(len(photos), dtype=bool)
    )
    if earlier:
        usable |= must_stay(earlier) & (_ranks(earlier) == 0)
    rows = np.flatnonzero(usable)
    if len(rows) <= limit:
        return rows
    # The lowest draws are taken, so each group below is scaled to the share that it should get.
    draws = np.random.default_rng(seed).random(len(photos))
    groups = [np.array([namer.can_name(row) for row in range(len(photos))])]
    if earlier:
        groups.append(earlier.places == FREE)
    for group in groups:
        draws[group] *= min(1, group.sum() / max(1, (~group).sum()))
    if earlier:
        draws[(earlier.places != FREE) & (_ranks(earlier) < _ANCHORS)] = -1
        draws[list(earlier.namings)] = -1
    return np.sort(rows[np.argsort(draws[rows], kind="stable")[:limit]])


def _ranks(earlier: Earlier) -> Ints:
    """Each photo's rank in its class, the surest being 0."""
    order = np.lexsort((-earlier.confidence, earlier.places))
    ranks = np.empty(len(order), dtype=int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(
        earlier.places[order], earlier.places[order]
    )
    return ranks
