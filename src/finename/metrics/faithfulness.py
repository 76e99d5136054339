"""Whether a map of a photo points at what a model really uses (Petsiuk et al. 2018, RISE)."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import t

from finename.arrays import Floats, Mask
from finename.metrics.intervals import Estimate


def top_share(heat: Floats, share: float) -> Mask:
    """The hottest `share` of the cells. Of equal cells, the first go first."""
    order = np.argsort(-heat, axis=None, kind="stable")
    chosen = np.zeros(heat.size, dtype=bool)
    chosen[order[: round(share * heat.size)]] = True
    return chosen.reshape(heat.shape)


def mean_gain(first: Floats, second: Floats) -> Estimate:
    """The mean of `first` less `second`, on the same photos, with Student's 95% interval."""
    if len(first) != len(second) or len(first) < 2:
        raise ValueError(f"{len(first)} results against {len(second)} give no paired interval")
    gains = first - second
    half = float(t.ppf(0.975, len(gains) - 1) * gains.std(ddof=1) / np.sqrt(len(gains)))
    mean = float(gains.mean())
    return Estimate(mean, mean - half, mean + half)


def peak(heat: Floats) -> tuple[float, float]:
    """The middle of the hottest cell, as shares of the width and the height."""
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    return float(column + 0.5) / heat.shape[1], float(row + 0.5) / heat.shape[0]


def is_hit(point: tuple[float, float], box: Sequence[float] | Floats) -> bool:
    """The pointing game, with no tolerance. `box` is left, top, right and bottom."""
    return bool(box[0] <= point[0] <= box[2] and box[1] <= point[1] <= box[3])
