"""95% intervals for shares of questions."""

from collections.abc import Collection, Sequence
from math import hypot, sqrt
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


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
    value = count / total
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * sqrt(count * (1 - value) + _Z**2 / 4) / (total + _Z**2)
    return Estimate(value, centre - half if count else 0.0, centre + half if value < 1 else 1.0)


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
