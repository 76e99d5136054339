"""Whether a class's lead over its rival comes from the background."""

from typing import NamedTuple

import numpy as np
from scipy.stats import norm, t

from finename.arrays import Floats
from finename.metrics.intervals import Estimate

# What is left of a subject in its background pulls a little, too.
LEAST_PULL = 0.1


class Pull(NamedTuple):
    # The lead that is lost on the rival's backgrounds, as a share of the gap between the classes.
    share: Estimate
    # Against a share of at most `LEAST_PULL`, or backgrounds that differ only one by one.
    p_value: float


def background_pull(lost: Floats, gap: float, shifts: Floats) -> Pull:
    """From subjects that were each put on a background of their class and on one of its rival.

    `lost` (subjects,) is the lead in logits that the second cost each, and `shifts` (subjects,
    width) the change in its vector. `gap` is how far the classes' own photos differ in that lead.
    """
    if len(lost) < 2 or len(lost) != len(shifts):
        raise ValueError(f"{len(lost)} leads and {len(shifts)} shifts are not two or more pairs")
    shares, freedom = lost / gap if gap > 0 else np.zeros(len(lost)), len(lost) - 1
    mean, error = float(shares.mean()), float(shares.std(ddof=1)) / len(shares) ** 0.5 + 1e-9
    half = float(t.ppf(0.975, freedom)) * error
    of_size = float(t.sf((mean - LEAST_PULL) / error, freedom))
    return Pull(Estimate(mean, mean - half, mean + half), max(of_size, _chance_agreement(shifts)))


def _chance_agreement(shifts: Floats) -> float:
    """That shifts with random signs would point the same way as much as these do.

    A classifier also knows the very backgrounds that it was fitted on. That is no shortcut, and
    shifts each vector in a direction of its own.
    """
    products = (shifts @ shifts.T)[np.triu_indices(len(shifts), 1)]
    return float(norm.sf(products.sum() / (np.linalg.norm(products) + 1e-12)))
