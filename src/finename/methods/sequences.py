"""One verdict for a burst or a video, in which a few clear frames outweigh many vague ones."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from finename.arrays import Floats, Ints, Mask
from finename.methods.plain import GatedClassifier, PlainGate
from finename.methods.verdicts import Model, Verdicts

MOST_DECISIVE = 3
# A frame whose clarity is this much lower has about a third of the weight.
_SOFTNESS = 1.0
# Most sharp photos have this clarity, and nearly no blurred or empty one.
CLEAR = 7.0


class Pooled(NamedTuple):
    # One row.
    verdict: Verdicts
    # The frames that did most for its class, the weightiest first.
    decisive: Ints


def clarity_by_gate(gate: PlainGate, frames: Floats, subjects: Mask) -> Floats:
    """The logits by which some subject fits each frame better than emptiness or blur does.

    `subjects` tells the plain classes that are worth a label themselves, as a person is.
    """
    leads = gate.leads(frames)
    clarity: Floats = leads[:, subjects].max(axis=1, initial=0) - leads[:, ~subjects].max(axis=1)
    return clarity


def clarity(model: Model, frames: Floats, verdicts: Verdicts, subjects: Mask) -> Floats:
    """Confidence is only the last resort, since a blur is often surely of the wrong class."""
    if isinstance(model, GatedClassifier):
        return clarity_by_gate(model.gate, frames, subjects[: model.gate.class_count])
    sure: Floats = np.where(verdicts.unknown, 0, verdicts.confidence[:, 0])
    return 2 * CLEAR * (2 * sure - 1)


def pool(frames: Verdicts, clarity: Floats) -> Pooled:
    """A weighted mean. Frames err together, so many that agree are no surer than one."""
    weights = softmax(clarity / _SOFTNESS)
    # The small part keeps a frame's guess in play where no frame has any confidence.
    shares = weights[:, np.newaxis] * (
        frames.confidence + 1e-9 * np.eye(1, frames.classes.shape[1])
    )
    used = frames.classes >= 0
    classes, places = np.unique(frames.classes[used], return_inverse=True)
    totals = np.bincount(places, shares[used])
    best = np.argsort(-totals, kind="stable")[: frames.classes.shape[1]]
    verdict = Verdicts(
        np.full_like(frames.classes[:1], -1),
        np.zeros_like(frames.confidence[:1]),
        np.array([weights @ frames.unknown > 0.5]),
    )
    verdict.classes[0, : len(best)], verdict.confidence[0, : len(best)] = (
        classes[best],
        totals[best],
    )
    support = (shares * (frames.classes == classes[best[0]])).sum(axis=1)
    order = np.argsort(-support, kind="stable")[:MOST_DECISIVE]
    return Pooled(verdict, order[support[order] >= support.max() / 3])
