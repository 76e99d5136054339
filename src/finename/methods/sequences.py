"""One verdict for a burst or a video, in which a few clear frames outweigh many vague ones."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from finename.arrays import Floats, Ints, Mask
from finename.methods.plain import GatedClassifier, PlainGate
from finename.methods.verdicts import Model, Verdicts

MOST_DECISIVE = 3
# A frame whose clarity is this much lower has about a third of the weight.
SOFTNESS = 1.0
# A frame shows a subject if it has the first clarity, or is within the second of the best.
CLEAR, NEARLY_AS_CLEAR = 6.0, 2.5
# A frame that gives a class less than this has ruled it out.
RULED_OUT = 0.05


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
    """Confidence alone would not do: a blur is often surely of the wrong class."""
    sure = np.log(np.maximum(verdicts.confidence[:, 0], 0.01))
    if not isinstance(model, GatedClassifier):
        return CLEAR + 8 * sure
    return clarity_by_gate(model.gate, frames, subjects[: model.gate.class_count])


def pool(frames: Verdicts, clarity: Floats) -> Pooled:
    """A weighted mean. Frames err together, so many that agree are no surer than one."""
    weights = softmax(clarity / SOFTNESS)
    # The small part keeps a frame's guess in play where no frame has any confidence.
    shares = weights[:, np.newaxis] * (frames.confidence + 1e-9 * _is_first(frames))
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


def of_one_subject(
    bursts: Sequence[Ints], cameras: Sequence[str], frames: Verdicts, clarity: Floats
) -> list[Ints]:
    """What is left of `bursts`, each some rows of `frames`, without the frames of other subjects.

    Where most bursts of a camera fall apart, as those of a catalogue that was shot quickly do, its
    timing means nothing, and the rest are dropped too.
    """
    kept = [rows[_may_share(frames[rows], clarity[rows])] for rows in bursts]
    broken = Counter(camera for camera, rows in zip(cameras, kept, strict=True) if len(rows) < 2)
    hasty = {camera for camera, count in Counter(cameras).items() if 2 * broken[camera] > count}
    return [
        rows for rows, by in zip(kept, cameras, strict=True) if len(rows) > 1 and by not in hasty
    ]


def _may_share(frames: Verdicts, clarity: Floats) -> Mask:
    """All but the clear frames that rule out the winner, or none where those are many."""
    winner = pool(frames, clarity).verdict.classes[0, 0]
    is_clear = (clarity > 0) & (clarity >= min(CLEAR, clarity.max() - NEARLY_AS_CLEAR))
    support = (frames.confidence * (frames.classes == winner)).sum(axis=1)
    dissents = is_clear & (frames.classes[:, 0] != winner) & (support < RULED_OUT)
    if dissents.any() and 3 * dissents.sum() >= is_clear.sum():
        return np.zeros(len(clarity), dtype=bool)
    return ~dissents


def _is_first(frames: Verdicts) -> Mask:
    return np.arange(frames.classes.shape[1]) == 0
