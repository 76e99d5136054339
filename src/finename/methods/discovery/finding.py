"""The default method: from photos and candidate names to classes.

Names compete by EM, in which each photo goes to the class that scores best for it. Each domain,
such as mammals, plants or food, is sorted by an expert of its own.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack, vstack

from finename.arrays import Floats, Ints, Mask, blocks, unit
from finename.methods.discovery import shares as soft
from finename.methods.discovery.grouping import for_class_sizes, group
from finename.methods.discovery.inputs import Names, PhotosAndNames
from finename.methods.discovery.merging import merge
from finename.methods.discovery.name_choice import says_too_little
from finename.methods.discovery.scoring import Balance, Field
from finename.methods.discovery.tuning import Tuning
from finename.methods.partition import FREE, Partition, Pins, membership, renumbered
from finename.methods.space import Space, nearest_neighbours, whitening

# How many photos' worth of its domain's sharpness goes into a class's own.
_DOMAIN_PHOTOS = 10
# The share of a domain under one listed name, from which the list has failed to sort it.
_NEARLY_ALL = 0.9
# The look-alikes that vote on a photo's domain.
_NEIGHBOURS = 5
# Fewer photos show no groups by looks and would all become one, so even diffuse names sort them.
_ENOUGH_FOR_LOOKS = 7


def discover(
    inputs: PhotosAndNames, pins: Pins, tuning: Tuning, least_fit: float | None
) -> Partition:
    """The classes, each with the name that fits it best, which others may want too.

    A class whose name has a mean logit under `least_fit` is regrouped by looks, and marked unnamed.
    With None, the names are the only ones wanted, and no class is.
    """
    shares = soft.by_name(inputs)
    experts = _split_by_domain(inputs.photos, shares, inputs.names, pins, tuning.least_domain)
    domains = [np.flatnonzero(experts == expert) for expert in range(experts.max() + 1)]
    classes, unnamed = np.zeros(len(inputs), dtype=int), np.zeros(len(inputs), dtype=bool)
    for rows in domains:
        own, own_pins = inputs.of_photos(rows), pins.of_photos(rows)
        classes[rows] = classes.max() + 1 + _compete_and_merge(own, shares[rows], own_pins, tuning)
    classes = renumbered(classes)
    if least_fit is not None:
        unnamed = _is_vague(inputs, classes, pins, least_fit)
        if len(inputs) >= _ENOUGH_FOR_LOOKS:
            around = _sharpness_around(inputs.sharpness, classes, experts)
            unnamed |= around < tuning.least_sharpness
        vague = [rows[unnamed[rows]] for rows in domains if unnamed[rows].any()]
        tuning = for_class_sizes(tuning, np.bincount(classes[~unnamed]), len(classes))
        classes = _regrouped(inputs, classes, vague, pins, tuning)
    first = np.unique(classes, return_index=True)[1]
    return Partition(classes, inputs.pooled(classes).best_names(), experts[first], unnamed[first])


def regrouped_where_list_fails(
    inputs: PhotosAndNames, found: Partition, pins: Pins, tuning: Tuning
) -> Partition:
    """Where names are diffuse and one listed name has taken nearly all, the groups go unnamed.

    `inputs` has the list's names first, and then all others. A list that does tell diffuse photos
    apart sorts them better than looks do, so its classes stay.
    """
    names, experts = found.names[found.classes], found.experts[found.classes]
    classes, unnamed = found.classes, np.zeros(len(inputs), dtype=bool)
    for expert in range(experts.max() + 1):
        rows = np.flatnonzero(experts == expert)
        name = np.bincount(names[rows]).argmax()
        is_diffuse = inputs.sharpness[rows].mean() < tuning.least_sharpness
        if is_diffuse and np.mean(names[rows] == name) >= _NEARLY_ALL:
            classes = _regrouped(inputs, classes, [rows], pins, tuning)
            unnamed[rows], names[rows] = np.ptp(classes[rows]) > 0, name
    first = np.unique(classes, return_index=True)[1]
    return Partition(classes, names[first], experts[first], unnamed[first])


def _compete_and_merge(
    inputs: PhotosAndNames, by_name: csr_array, pins: Pins, tuning: Tuning
) -> Ints:
    space = Space.of(inputs.photos, inputs.text_width, soft.effective_classes(by_name))
    looks = space(inputs.photos)
    balance = Balance.of(looks, by_name, inputs.sharpness, tuning)
    against_broad = -tuning.broad_penalty * inputs.names.broad
    exacting = inputs.favouring(against_broad)

    def run(names: Ints, shares: csr_array, rounds: int, whiten_from: int) -> Ints:
        return _compete(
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
    classes = merge(inputs, whitened, classes, pins, tuning.merge_bias)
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


def _is_vague(inputs: PhotosAndNames, classes: Ints, pins: Pins, least_fit: float) -> Mask:
    """For each photo, whether the name of its class says too little."""
    pooled, known = inputs.pooled(classes), pins.known(classes)
    is_vague = says_too_little(pooled, pooled.best_names(), least_fit)
    is_vague[known != FREE] = pins.unnamed[known[known != FREE]]
    return is_vague[classes]


def _sharpness_around(own: Floats, classes: Ints, experts: Ints) -> Floats:
    """For each photo, that of the names of its class. A small class goes by its domain."""
    usual = (np.bincount(experts, own) / np.bincount(experts))[experts]
    total, size = np.bincount(classes, own)[classes], np.bincount(classes)[classes]
    return (total + _DOMAIN_PHOTOS * usual) / (size + _DOMAIN_PHOTOS)


def _regrouped(
    inputs: PhotosAndNames, classes: Ints, parts: Sequence[Ints], pins: Pins, tuning: Tuning
) -> Ints:
    """Sort the photos of each of `parts` again, by looks. Names then move the borderline ones."""
    classes = classes.copy()
    for rows in parts:
        own, own_pins = inputs.of_photos(rows), pins.of_photos(rows)
        groups = group(own.photos, own.text_width, own_pins, tuning)
        if own.sharpness.mean() < tuning.least_sharpness:
            groups = _compete(
                own.of_names(own.pooled(groups).best_names()),
                Space.of(own.photos, own.text_width, groups.max() + 1)(own.photos),
                membership(groups),
                held=own_pins.held,
                balance=Balance.between_groups(tuning),
                shrinkage=tuning.shrinkage,
                rounds=3,
                whiten_from=0,
            )
        classes[rows] = classes.max() + 1 + groups
    return renumbered(classes)


def _compete(
    inputs: PhotosAndNames,
    looks: Floats,
    shares: csr_array,
    *,
    held: Mask,
    balance: Balance,
    shrinkage: float,
    rounds: int,
    whiten_from: int,
) -> Ints:
    """Each photo's class. `shares` has a class for each name, and `held` photos keep theirs."""
    # Half steps, or two photos that are each other's only support would swap for ever.
    step = np.where(held, 0, 0.5).astype(np.float32)
    whitened = looks
    for round_ in range(rounds):
        alive, shares = soft.living(shares)
        inputs = inputs.of_names(alive)
        if round_ % 4 == whiten_from:
            whitened = unit(looks @ whitening(looks, shares, shrinkage))
        field = Field.of(whitened, shares, balance)
        fresh = vstack(
            [
                soft.from_scores(field.scores(inputs.of_photos(b).logits(), whitened[b], shares[b]))
                for b in blocks(len(inputs), len(alive))
            ]
        )
        shares = csr_array(diags_array(1 - step) @ shares + diags_array(step) @ fresh)
    return renumbered(shares.argmax(axis=1))


def _split_by_domain(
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
