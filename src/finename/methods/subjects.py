"""Tells a burst of one subject from photos of several that were taken as quickly."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from finename.arrays import Floats, Ints, Mask, unit
from finename.methods.sequences import CLEAR, pool
from finename.methods.verdicts import Verdicts

# A frame shows something from this clarity on, and is clear if this near the best of its burst.
_SOMETHING, _NEARLY_AS_CLEAR = 4.0, 2.5
# Cosines. Sharp frames of one subject are above the first, and even blurred ones above the second.
_SAME_VIEW, _SAME_SCENE = 0.88, 0.5
# What a clear frame must give the winner to join it: with the same view, and with another.
_POSSIBLE, _LIKELY = 0.05, 0.3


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
