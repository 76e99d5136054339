"""Which photos a station took in quick succession."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np

from finename.arrays import Ints
from finename.context.stations import station_of
from finename.run.files import FileRecord

ALONE = -1
# EXIF counts whole seconds, and a camera trap's frames are about a second apart.
LONGEST_GAP_SECONDS = 2
# Where the camera numbers the frames of a trigger, it may be set to take them more slowly.
LONGEST_NUMBERED_GAP_SECONDS = 20
# Anything longer is a time-lapse, in which one passing bird must not label every empty frame.
LONGEST_BURST_SECONDS = 60
# More photos than this with one time come from a scanner or a stopped clock.
MOST_A_SECOND = 120


def clock_time(photo: FileRecord) -> datetime | None:
    """Without its offset, which an editor may have dropped from some files. None for a bare day."""
    time = photo.taken_at or ""
    return datetime.fromisoformat(time).replace(tzinfo=None) if "T" in time else None


def burst_numbers(
    photos: Sequence[FileRecord], longest_seconds: float = LONGEST_BURST_SECONDS
) -> Ints:
    """For each photo the number of its burst, from 0, or `ALONE` where it is in none."""
    numbers = np.full(len(photos), ALONE)
    for number, places in enumerate(bursts_of(photos, longest_seconds)):
        numbers[places] = number
    return numbers


def bursts_of(
    photos: Sequence[FileRecord], longest_seconds: float = LONGEST_BURST_SECONDS
) -> list[list[int]]:
    """The places in `photos` of each burst of two or more, in the order in which they were taken.

    Bursts follow camera and time, and not the order of the photos or the names of their folders.
    """
    by_camera = defaultdict(list)
    for place, photo in enumerate(photos):
        # A table may give only the minute, and all of a minute's photos are no burst.
        if (time := clock_time(photo)) and (photo.taken_at or "")[16:17] == ":":
            seconds = (time - datetime.min).total_seconds()
            shot = (seconds, photo.sequence or 0, photo.digest or "", place)
            by_camera[photo.camera or "", station_of(photo)].append(shot)
    bursts = [
        (camera, burst)
        for (camera, _), shots in by_camera.items()
        for burst in _in_quick_succession(shots)
        if len(burst) > 1 and burst[-1][0] - burst[0][0] <= longest_seconds
    ]
    return [[shot[-1] for shot in burst] for _, burst in sorted(bursts)]


# Seconds, the number in its trigger or 0, digest and place.
_Shot = tuple[float, int, str, int]


def _in_quick_succession(shots: Sequence[_Shot]) -> Iterator[list[_Shot]]:
    sharing, burst = Counter(shot[0] for shot in shots), list[_Shot]()
    for shot in sorted(shot for shot in shots if sharing[shot[0]] <= MOST_A_SECOND):
        if burst:
            follows = 0 < burst[-1][1] < shot[1]
            longest = LONGEST_NUMBERED_GAP_SECONDS if follows else LONGEST_GAP_SECONDS
            if shot[0] - burst[-1][0] > longest:
                yield burst
                burst = []
        burst.append(shot)
    yield burst
