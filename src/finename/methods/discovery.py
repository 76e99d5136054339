"""The default method: from photos and candidate names to classes."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array, diags_array, hstack

from finename.arrays import Floats, Ints, Mask, unit
from finename.methods import shares as soft
from finename.methods.competition import compete
from finename.methods.domains import branch_odds, split_by_domain
from finename.methods.evidence import Evidence, membership, renumbered
from finename.methods.grouping import group
from finename.methods.merging import merge
from finename.methods.partition import FREE, Partition, Pins
from finename.methods.scoring import Balance
from finename.methods.space import Space, whitening
from finename.methods.tuning import Tuning

# A class whose best name is taken goes unnamed if the best free one is this many logits worse.
_SECOND_BEST = 2.0


def in_context(evidence: Evidence, needed: Ints, tuning: Tuning) -> tuple[Ints, Evidence]:
    """The names that might fit these photos, or are `needed`, with priors that suit the folder."""
    shares = soft.by_name(evidence)
    near = np.union1d(shares.indices, needed)
    odds = branch_odds(shares, evidence.names, tuning.branch_weight)
    return near, evidence.favouring(odds).of_names(near)


def discover(evidence: Evidence, pins: Pins, tuning: Tuning, least_fit: float | None) -> Partition:
    """A class whose name has a mean logit under `least_fit` is regrouped by looks, and unnamed.

    With None, the names are the only ones wanted, and every class gets one.
    """
    shares = soft.by_name(evidence)
    experts = split_by_domain(evidence.photos, shares, evidence.names, pins, tuning.least_domain)
    classes, unnamed = np.zeros(len(evidence), dtype=int), np.zeros(len(evidence), dtype=bool)
    for expert in range(experts.max() + 1):
        rows = np.flatnonzero(experts == expert)
        own, own_pins = evidence.of_photos(rows), pins.of_photos(rows)
        found = _compete_and_merge(own, shares[rows], own_pins, tuning)
        if least_fit is not None:
            found, unnamed[rows] = _regroup(own, found, own_pins, tuning, least_fit)
        classes[rows] = classes.max() + 1 + found
    classes = renumbered(classes)
    first = np.unique(classes, return_index=True)[1]
    partition = Partition(
        classes, evidence.pooled(classes).best_names(), experts[first], unnamed[first]
    )
    return _one_class_a_name(evidence, partition, pins, may_be_unnamed=least_fit is not None)


def _compete_and_merge(evidence: Evidence, by_name: csr_array, pins: Pins, tuning: Tuning) -> Ints:
    space = Space.of(evidence.photos, evidence.text_width, soft.effective_classes(by_name))
    looks = space(evidence.photos)
    balance = Balance.of(looks, by_name, tuning)
    against_broad = -tuning.broad_penalty * evidence.names.broad
    exacting = evidence.favouring(against_broad)

    def run(names: Ints, shares: csr_array, rounds: int, whiten_from: int) -> Ints:
        return compete(
            exacting.of_names(names),
            looks,
            shares,
            held=pins.held,
            balance=balance,
            shrinkage=tuning.shrinkage,
            rounds=rounds,
            whiten_from=whiten_from,
        )

    # Sharp at first, or look-alike kinds would start with one prototype and never part.
    start = soft.sharpened(soft.reweighted(by_name, against_broad))
    classes = run(*_with_known_classes(start, pins), rounds=12, whiten_from=2)
    whitened = unit(looks @ whitening(looks, membership(classes), tuning.shrinkage))
    classes = merge(evidence, whitened, classes, pins, tuning.merge_bias)
    names, known = exacting.pooled(classes).best_names(), pins.known(classes)
    names[known != FREE] = pins.names[known[known != FREE]]
    return run(names, membership(classes), rounds=3, whiten_from=0)


def _with_known_classes(shares: csr_array, pins: Pins) -> tuple[Ints, csr_array]:
    """A column for each name and each known class, and the name of each column."""
    names = np.arange(shares.shape[1])
    if not pins.held.any():
        return names, shares
    rows = np.flatnonzero(pins.held)
    # A known class takes over its name's column, unless the name only describes it.
    columns = np.where(pins.unnamed, len(names) + np.arange(len(pins.names)), pins.names)
    shape = (shares.shape[0], len(names) + len(pins.names))
    pinned = csr_array((np.ones(len(rows)), (rows, columns[pins.classes[rows]])), shape=shape)
    free = hstack([diags_array(1.0 - pins.held) @ shares, csr_array((shape[0], len(pins.names)))])
    return np.concatenate([names, pins.names]), csr_array(free + pinned, dtype=np.float32)


def _regroup(
    evidence: Evidence, classes: Ints, pins: Pins, tuning: Tuning, least_fit: float
) -> tuple[Ints, Mask]:
    """Sort again, by looks, the photos whose names say too little. Also tells which those are."""
    pooled, known = evidence.pooled(classes), pins.known(classes)
    names = pooled.best_names()
    is_vague = evidence.names.general[names] | (fit_of(pooled, names) < least_fit)
    is_vague[known != FREE] = pins.unnamed[known[known != FREE]]
    vague = is_vague[classes]
    if vague.any():
        rows = np.flatnonzero(vague)
        groups = group(evidence.photos[rows], evidence.text_width, pins.of_photos(rows), tuning)
        classes = classes.copy()
        classes[rows] = len(names) + groups
    return renumbered(classes), vague


def fit_of(pooled: Evidence, names: Ints) -> Floats:
    """Each class's mean logit for its name, with what an LMM said and without any prior."""
    texts = pooled.names.texts[names]
    said = pooled.said[np.arange(len(names)), names]
    fit: Floats = (pooled.photos[:, : pooled.text_width] * texts).sum(axis=1) + said
    return fit


def _one_class_a_name(
    evidence: Evidence, found: Partition, pins: Pins, *, may_be_unnamed: bool
) -> Partition:
    """Where classes want one name, the best claim wins, and known classes keep theirs."""
    names, unnamed, known = found.names.copy(), found.unnamed.copy(), pins.known(found.classes)
    is_known = known != FREE
    names[is_known], unnamed[is_known] = pins.names[known[is_known]], pins.unnamed[known[is_known]]
    claimants = np.flatnonzero(~is_known & ~unnamed)
    logits = evidence.pooled(found.classes).of_photos(claimants).logits()
    loss = logits.max(axis=1, keepdims=True) - logits
    loss[:, names[is_known & ~unnamed]] = np.inf
    # Each class also has a column of its own, for going without.
    near = np.flatnonzero((loss < _SECOND_BEST).any(axis=0))
    costs = np.hstack([loss[:, near], np.where(np.eye(len(claimants)), _SECOND_BEST, np.inf)])
    weights = np.sqrt(np.bincount(found.classes)[claimants])[:, np.newaxis]
    chosen = linear_sum_assignment(costs * weights)[1]
    has_name = chosen < len(near)
    names[claimants[has_name]] = near[chosen[has_name]]
    unnamed[claimants[~has_name]] = True
    if may_be_unnamed:
        return replace(found, names=names, unnamed=unnamed)
    holders = np.zeros(len(evidence.names), dtype=int)
    holders[names[~unnamed]] = np.flatnonzero(~unnamed)
    kept, classes = np.unique(holders[names][found.classes], return_inverse=True)
    return Partition(classes, names[kept], renumbered(found.experts[kept]), unnamed[kept])
