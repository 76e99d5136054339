"""95% intervals: for a share of questions, and for the whole that a sample was drawn from."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from math import hypot, sqrt
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln
from scipy.stats import binomtest

from finename.arrays import Floats, Ints

_Z = NormalDist().inv_cdf(0.975)
_STEPS = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def below(self) -> float:
        return self.value - self.low

    @property
    def above(self) -> float:
        return self.high - self.value


def share(count: int, total: int) -> Estimate:
    """With Wilson's interval, which stays honest for few questions, and at 0% and 100%."""
    if not 0 <= count <= total or not total:
        raise ValueError(f"{count} of {total} is not a share")
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return Estimate(count / total, float(low), float(high))


def mean(estimates: Sequence[Estimate]) -> Estimate:
    """The unweighted mean of independent estimates, whose margins add as variances do."""
    value = fmean(each.value for each in estimates)
    below = hypot(*(each.below for each in estimates)) / len(estimates)
    above = hypot(*(each.above for each in estimates)) / len(estimates)
    return Estimate(value, value - below, value + above)


def mean_share(shares: Collection[float]) -> Estimate:
    """The mean of independent values between 0 and 1, with the normal interval."""
    values = [float(each) for each in shares]
    value = fmean(values)
    half = _Z * stdev(values) / sqrt(len(values)) if len(values) > 1 else 1.0
    return Estimate(value, max(value - half, 0.0), min(value + half, 1.0))


@lru_cache(1024)
def share_of_population(count: int, sample: int, population: int, undecided: int = 0) -> Estimate:
    """The share of the population that is like `count` of a sample drawn without replacement.

    The 95% interval is Blaker's. It is exact, where Wilson's covers as little as 92% near 99%
    right, and it closes as the sample nears the whole. `undecided` members of the sample are left
    out of the value, and the interval allows for all of them going either way.
    """
    if not (0 <= count <= sample - undecided > 0 and undecided >= 0 and sample <= population):
        raise ValueError(
            f"{count} of {sample}, with {undecided} undecided, is no sample of {population}"
        )
    totals = np.linspace(0, population, min(population, _STEPS) + 1).round().astype(int)
    chances = _hypergeometric(totals, sample, population)
    tails = np.minimum(chances.cumsum(axis=1), chances[:, ::-1].cumsum(axis=1)[:, ::-1])

    def plausible(seen: int) -> Ints:
        as_extreme = tails <= tails[:, [seen]] * (1 + 1e-9)
        return np.flatnonzero((chances * as_extreme).sum(axis=1) > 0.05)

    value = count / (sample - undecided)
    # Where not every total was tried, an end moves out to the next that was.
    step = int(population > _STEPS)
    nearest = [
        np.abs(totals / population - seen / sample).argmin() for seen in (count, count + undecided)
    ]
    low = totals[max(plausible(count).min(initial=nearest[0]) - step, 0)]
    high = totals[min(plausible(count + undecided).max(initial=nearest[1]) + step, len(totals) - 1)]
    return Estimate(value, min(int(low) / population, value), max(int(high) / population, value))


def share_once_mended(
    share: Estimate, population: int, gain: int, least: int, most: int
) -> Estimate:
    """After `gain` members of the sample, or from `least` to `most`, were made like the others.

    That number is known, so the interval moves with it and holds as often as it did.
    """
    low = max(round(share.low * population) + least, 0) / population
    high = min(round(share.high * population) + most, population) / population
    return Estimate(min(max(share.value + gain / population, low), high), low, high)


def _hypergeometric(totals: Ints, sample: int, population: int) -> Floats:
    """(totals, sample + 1). SciPy's own is too slow for a figure that follows every answer."""
    seen = np.arange(sample + 1)
    totals = totals[:, np.newaxis]
    ways = _log_ways(totals, seen) + _log_ways(population - totals, sample - seen)
    chances: Floats = np.exp(ways - ways.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def _log_ways(total: Ints, chosen: Ints) -> Floats:
    """It is -inf where `chosen` is more than `total`."""
    ways: Floats = gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)
    return ways
