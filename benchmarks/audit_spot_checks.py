"""Spot checks of a run, over many draws, by a simulated person who knows the truth."""

import numpy as np

from finename.audit.audited import Audited, Truth
from finename.audit.spot_check import fit_sets
from finename.curation.spot_check import SpotCheck
from finename.run.spot_checks import Draw

DRAWS, SIZE = 1000, 100


def spot_checks(audited: Audited, truth: Truth) -> dict[str, object]:
    """The person picks the class that is matched with the true one, or adds one where none is."""
    ranked, probabilities = audited.predictions.ranked, audited.predictions.probabilities
    assert probabilities is not None
    assert len(truth.rows) == len(ranked)
    classes = np.arange(len(truth.partners))
    said_for = len(classes) + np.arange(len(truth.names))
    said_for[truth.partners[truth.partners >= 0]] = classes[truth.partners >= 0]
    said = said_for[truth.labels]
    accuracy, is_discovered = truth.right.mean(), said < len(classes)

    draws = []
    for seed in range(DRAWS):
        rows = np.random.default_rng(seed).permutation(len(said))[:SIZE]
        digests = list(map(str, rows))
        draw = Draw("", 0, 0, 0, len(said), digests, ranked[rows], probabilities[rows], classes)
        check = SpotCheck(draw, ranked[rows, 0], {str(row): {int(said[row]): 1.0} for row in rows})
        estimate, rule = check.machine_accuracy, fit_sets(check)
        assert estimate
        assert rule
        # Sets are scored on the photos that were not drawn.
        rest = np.setdiff1d(np.arange(len(said)), rows)
        sets = rule.sets(probabilities[rest])
        covered, size = (sets & (ranked[rest] == said[rest, None])).any(axis=1), sets.sum(axis=1)
        if rule.threshold <= 0:
            covered, size = is_discovered[rest], np.array(len(classes))
        holds, width = estimate.low <= accuracy <= estimate.high, estimate.high - estimate.low
        draws.append([holds, width, covered.mean(), rule.threshold == -np.inf, size.mean()])
    holds, width, covered, out_of_reach, size = np.array(draws).T
    return {
        "True accuracy (cACC)": 100 * accuracy,
        "Draws whose interval covers it": 100 * holds.mean(),
        "Mean width, in points": 100 * width.mean(),
        "Photos of classes never discovered": 100 * (~is_discovered).mean(),
        "Coverage of the 90% sets": 100 * covered.mean(),
        "Their mean size": size.mean(),
        "Draws that say 90% is out of reach": 100 * out_of_reach.mean(),
        "Mean size in the other draws": size[out_of_reach == 0].mean(),
    }
