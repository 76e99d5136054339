"""Links the boxes of a burst's frames into tracks, one for each individual.

Crops that clearly match are linked frame by frame. A nose at the edge of a frame matches nothing,
so pieces that never share a frame are then joined, unless both are seen well enough to differ.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from finename.arrays import Floats, Ints, unit

# Cosines. Good crops of one animal are nearly always above the first, and of two kinds below it.
_SAME, _UNRELATED = 0.75, 0.4
# A piece with the first total weight is a glimpse, and one with the second is seen well.
_GLIMPSED, _SEEN_WELL = 0.1, 0.5
# What a box loses in cosine for lying a whole frame's width from where its track last was.
_DISTANCE_COST = 0.15


def follow(frames: Ints, boxes: Floats, looks: Floats, weights: Floats) -> Ints:
    """For each box its track, from 0. No track has two boxes in one frame.

    `frames` counts each box's frame in time, and `boxes` is (boxes, 4): x, y, width and height.
    """
    looks = unit(looks)
    pieces = _linked(frames, boxes[:, :2] + boxes[:, 2:] / 2, looks, weights)
    return np.unique(_joined(pieces, frames, looks, weights), return_inverse=True)[1]


def _linked(frames: Ints, centres: Floats, looks: Floats, weights: Floats) -> Ints:
    pieces = np.full(len(frames), -1)
    sums, last = np.zeros_like(looks), np.zeros_like(centres)
    for frame in np.unique(frames):
        rows, count = np.flatnonzero(frames == frame), pieces.max() + 1
        distance = np.linalg.norm(centres[rows, np.newaxis] - last[:count], axis=2)
        likeness = looks[rows] @ unit(sums[:count]).T - _DISTANCE_COST * distance
        own, chosen = linear_sum_assignment(np.maximum(likeness, _SAME), maximize=True)
        pieces[rows[own]] = np.where(likeness[own, chosen] > _SAME, chosen, -1)
        new = rows[pieces[rows] < 0]
        pieces[new] = count + np.arange(len(new))
        sums[pieces[rows]] += weights[rows, np.newaxis] * looks[rows]
        last[pieces[rows]] = centres[rows]
    return pieces


def _joined(pieces: Ints, frames: Ints, looks: Floats, weights: Floats) -> Ints:
    """The best seen first, each piece joins the track that it is most like, if it may."""
    members = pieces == np.arange(pieces.max() + 1)[:, np.newaxis]
    means, seen = unit((members * weights) @ looks), members @ weights
    has_frame = members @ (frames[:, np.newaxis] == np.unique(frames))
    into, tracks = np.arange(len(members)), list[int]()
    for piece in np.argsort(-seen, kind="stable").tolist():
        least = np.interp(seen[piece], (_GLIMPSED, _SEEN_WELL), (_UNRELATED, _SAME))
        is_free = ~(has_frame[tracks] & has_frame[piece]).any(axis=1)
        likeness = means[tracks] @ means[piece] * is_free
        if likeness.max(initial=0) > least:
            into[piece] = tracks[likeness.argmax()]
            has_frame[into[piece]] |= has_frame[piece]
        else:
            tracks.append(piece)
    return into[pieces]
