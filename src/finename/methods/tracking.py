"""Links the boxes of a burst's frames into tracks, one for each individual."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from finename.arrays import Floats, Ints, unit

# The cosine under which two crops are of different animals, wherever they are.
_LEAST_LIKENESS = 0.55
# What a box loses in cosine for lying a whole frame's width from where its track last was.
_DISTANCE_COST = 0.15


def follow(frames: Ints, boxes: Floats, looks: Floats, weights: Floats) -> Ints:
    """For each box its track, from 0. No track has two boxes in one frame.

    `frames` counts each box's frame in time, and `boxes` is (boxes, 4): x, y, width and height.
    """
    looks, centres = unit(looks), boxes[:, :2] + boxes[:, 2:] / 2
    tracks = np.full(len(frames), -1)
    for frame in np.unique(frames):
        rows, count = np.flatnonzero(frames == frame), tracks.max() + 1
        if count:
            members = [np.flatnonzero(tracks == track) for track in range(count)]
            likeness = looks[rows] @ unit(np.stack([weights[m] @ looks[m] for m in members])).T
            last = centres[[own[-1] for own in members]]
            distance = np.linalg.norm(centres[rows, np.newaxis] - last, axis=2)
            gains = np.maximum(likeness - _DISTANCE_COST * distance - _LEAST_LIKENESS, 0)
            own, chosen = linear_sum_assignment(gains, maximize=True)
            tracks[rows[own]] = np.where(gains[own, chosen] > 0, chosen, -1)
        new = rows[tracks[rows] < 0]
        tracks[new] = count + np.arange(len(new))
    return tracks
