"""Which photos one camera took in quick succession."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from finename.arrays import Ints

ALONE = -1
# EXIF counts whole seconds, and a camera trap's frames are about a second apart.
LONGEST_GAP_SECONDS = 2
# More photos than this with one time come from a scanner or a stopped clock.
MOST_A_SECOND = 120


def burst_numbers(
    times: Sequence[str | None], cameras: Sequence[str | None], longest_seconds: float = np.inf
) -> Ints:
    """For each photo the number of its burst, from 0, or `ALONE` where it is in none.

    `times` are in ISO 8601. A photo that lacks a time or a camera is alone, since a time by itself
    is often that of an export. The numbers follow camera and time, not the order of the photos.
    """
    stamps = list(zip(cameras, times, strict=True))
    sharing = Counter(stamps)
    by_camera = defaultdict(list)
    for photo, (camera, time) in enumerate(stamps):
        if camera and time and sharing[camera, time] <= MOST_A_SECOND:
            by_camera[camera].append((_seconds(time), photo))
    numbers, count = np.full(len(stamps), ALONE), 0
    for camera in sorted(by_camera):
        seconds, photos = np.array(sorted(by_camera[camera])).T
        starts = np.flatnonzero(np.diff(seconds) > LONGEST_GAP_SECONDS) + 1
        for burst in np.split(np.arange(len(photos)), starts):
            if len(burst) > 1 and np.ptp(seconds[burst]) <= longest_seconds:
                numbers[photos[burst].astype(int)], count = count, count + 1
    return numbers


def _seconds(time: str) -> float:
    """By the camera's own clock: an editor may have dropped the offset from some of the files."""
    return (datetime.fromisoformat(time).replace(tzinfo=None) - datetime.min).total_seconds()
