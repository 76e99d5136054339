"""A temperature and conformal prediction sets, from the answers of a finished spot check."""

from dataclasses import dataclass

import numpy as np

from finename.arrays import Floats, Mask
from finename.audit.calibration import column_of, with_the_rest
from finename.curation.spot_check import SpotCheck
from finename.metrics.probabilities import (
    LEAST_PROBABILITY,
    conformal_threshold,
    fit_temperature,
    with_temperature,
)

COVERAGE = 0.9
# One photo in this many serves the temperature, and the others the threshold.
_TEMPERATURE_EVERY = 4


@dataclass(frozen=True)
class SetRule:
    # None where its answers hold no mistake, and so say nothing of how unsure to be.
    temperature: float | None
    temperature_answers: int
    # At 0 or under, only a set of every class is safe, and at -inf not even that.
    threshold: float
    threshold_answers: int
    # Those of the threshold's answers that name a class which the machine did not have.
    undiscovered: int

    def sets(self, probabilities: Floats) -> Mask:
        """Which of its ranked classes each photo's set holds. The label is always one."""
        sets = _scaled(probabilities, self.temperature)[:, :-1] >= self.threshold
        sets[:, 0] = True
        return sets


def fit_sets(check: SpotCheck) -> SetRule | None:
    """None while photos are waiting. A photo that nobody could tell has no part in it."""
    true_ids = np.array([-2 if each is None else each for each in check.true_ids])
    for_temperature = np.arange(check.size) % _TEMPERATURE_EVERY == 1
    for_threshold = ~for_temperature & (true_ids >= 0)
    if check.waiting or not for_threshold.any():
        return None
    draw = check.draw
    true, rest = column_of(draw.ranked == true_ids[:, np.newaxis]), draw.ranked.shape[1]
    rows = with_the_rest(draw.probabilities)
    # No temperature can raise a probability of 0.
    for_temperature &= (true_ids >= 0) & (rows[np.arange(check.size), true] > LEAST_PROBABILITY)
    temperature = None
    if true[for_temperature].any():
        temperature = fit_temperature(rows[for_temperature], true[for_temperature])

    # A class that the machine had, and did not rank, goes in a last column of zeros.
    scaled = np.pad(_scaled(draw.probabilities, temperature), ((0, 0), (0, 1)))
    true = np.where(np.isin(true_ids, draw.class_ids), true + (true == rest), -1)[for_threshold]
    threshold = conformal_threshold(scaled[for_threshold], true, COVERAGE)
    return SetRule(
        temperature, int(for_temperature.sum()), threshold, len(true), int((true < 0).sum())
    )


def _scaled(probabilities: Floats, temperature: float | None) -> Floats:
    return with_temperature(with_the_rest(probabilities), temperature or 1)
