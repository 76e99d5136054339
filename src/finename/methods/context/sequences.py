"""One verdict for a burst or a video, in which a few clear frames outweigh many vague ones."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from finename.arrays import Floats, Ints, Mask, unit
from finename.methods.verdicts import Model, Verdicts

MOST_DECISIVE = 3
# A frame whose clarity is this much lower has about a third of the weight.
_SOFTNESS = 1.0
# Most sharp photos have this clarity, and nearly no blurred or empty one.
CLEAR = 7.0

# A frame shows something from this clarity on, and is clear if this near the best of its burst.
_SOMETHING, _NEARLY_AS_CLEAR = 4.0, 2.5
# Cosines. Sharp frames of one subject are above the first, and even blurred ones above the second.
_SAME_VIEW, _SAME_SCENE = 0.88, 0.5
# What a clear frame must give the winner to join it: with the same view, and with another.
_POSSIBLE, _LIKELY = 0.05, 0.3


class Pooled(NamedTuple):
    # One row.
    verdict: Verdicts
    # The frames that did most for its class, the weightiest first.
    decisive: Ints


def clarity(model: Model, frames: Floats, verdicts: Verdicts, is_subject: Mask) -> Floats:
    """Confidence is only the last resort, since a blur is often surely of the wrong class."""
    if (by_sentences := model.clarity(frames, is_subject)) is not None:
        return by_sentences
    sure = verdicts.sureness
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


def may_share(frames: Verdicts, clarity: Floats, vectors: Floats) -> Mask:
    """The frames of a burst but for those of another subject, or none where those are many."""
    verdict, decisive = pool(frames, clarity)
    is_winner, looks = frames.classes == verdict.classes[0, 0], unit(vectors)
    support = (frames.confidence * is_winner).sum(axis=1)
    likeness = (looks @ looks[decisive].T).max(axis=1)
    is_clear = (clarity > 0) & (clarity >= min(CLEAR, clarity.max() - _NEARLY_AS_CLEAR))
    objects = is_clear & (support < np.where(likeness >= _SAME_VIEW, _POSSIBLE, _LIKELY))
    strays = (clarity >= _SOMETHING) & (likeness < _SAME_SCENE)
    leaves: Mask = (objects | strays) & ~is_winner[:, 0]
    if 3 * (leaves & is_clear).sum() >= max(is_clear.sum(), 1):
        return np.zeros(len(clarity), dtype=bool)
    return ~leaves


def trusted(bursts: Sequence[Ints], cameras: Sequence[str | None]) -> list[int]:
    """The places of the `bursts` that hold, given what `may_share` has left of each.

    Where many of a camera's fall apart, as those of a catalogue that was shot quickly do, its
    timing means nothing, and the rest go too.
    """
    broken = Counter(camera for camera, rows in zip(cameras, bursts, strict=True) if len(rows) < 2)
    hasty = {by for by, count in Counter(cameras).items() if broken[by] > max(count / 3, 1)}
    return [i for i, rows in enumerate(bursts) if len(rows) > 1 and cameras[i] not in hasty]
