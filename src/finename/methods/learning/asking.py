"""How many wrong labels the answer to a question is likely to put right."""

import numpy as np
from scipy.special import expit

from finename.arrays import Floats, Ints, Mask, unit
from finename.methods.learning.likeness import NOISE, Likeness

_FOLLOWERS = 1.5
_DOUBT_POWER = 1.6
_LEAST_CONFIDENCE, _LEAST_TYPICAL = 0.3, 0.5


def worth_of_photos(looks: Floats, confidence: Floats, answered: Mask) -> Floats:
    """For the photos of one class: the chance of an error, times the photos that would follow."""
    near = Likeness.kernel(looks, looks)
    known = near[answered]
    explained = known.T @ np.linalg.solve(known[:, answered] + NOISE * np.eye(len(known)), known)
    unexplained = near - explained
    carried = np.clip(unexplained / (np.diag(unexplained)[:, np.newaxis] + NOISE), 0, 1)
    np.fill_diagonal(carried, 0)
    followers = np.square(carried[:, ~answered]).sum(axis=1)
    worth: Floats = (1 - confidence) ** _DOUBT_POWER * (1 + _FOLLOWERS * followers) * ~answered
    return worth


def chance_of_one_kind(sums: Floats, sizes: Ints) -> tuple[Ints, Floats]:
    """For each class its nearest, and how likely the two are one. `sums` are of unit looks.

    Two halves of one kind are as like each other as each is like itself.
    """
    across = (sums @ sums.T) / np.outer(sizes, sizes)
    within = (np.square(sums).sum(axis=1) - sizes) / np.maximum(sizes * (sizes - 1), 1)
    usual = np.median(within[sizes > 1]) if (sizes > 1).any() else 1.0
    # A small class says little of its own spread.
    within = np.maximum(((sizes - 1) * within + 2 * usual) / (sizes + 1), 0.05)
    ratios = across / np.sqrt(np.outer(within, within))
    np.fill_diagonal(ratios, -np.inf)
    return ratios.argmax(axis=1), expit(14 * (ratios.max(axis=1) - 1))


def follow_fix(looks: Floats, fixed: Floats) -> Floats:
    """How much more each of a class's photos is like the `fixed` ones than like the rest."""
    rest = (looks * unit(looks.sum(axis=0) - looks)).sum(axis=1)
    lead: Floats = (looks @ fixed.T).max(axis=1) - rest
    return lead


def speaks_for_all(looks: Floats, fixed: Floats, confidence: float) -> bool:
    """Whether nearly all of a class is as like the `fixed` photos as it is like itself.

    `confidence` is that with which the machine had put them in it.
    """
    usual = (np.square(looks.sum(axis=0)).sum() - len(looks)) / (len(looks) * (len(looks) - 1))
    farthest = np.quantile(looks @ fixed.mean(axis=0), 0.2)
    return bool(confidence >= _LEAST_CONFIDENCE and farthest >= _LEAST_TYPICAL * usual)
