"""Find the subjects of a fixed camera by comparing its frames, and tell which cameras are fixed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np
from PIL import Image

from finename.context.bursts import bursts_of, clock_time, station_of
from finename.methods import motion
from finename.methods.motion import Thumbnail
from finename.photos.boxes import Box
from finename.photos.folder import Folder
from finename.photos.loader import Photo, PhotoError
from finename.run.files import FileRecord
from finename.subjects.finder import Finding, Found
from finename.threads import in_threads

RECIPE = "motion 1"


class Motion:
    name = "motion"

    def __init__(self, folder: Folder, photos: Sequence[FileRecord]) -> None:
        self._folder = folder
        self._photos = sorted(photos, key=_in_time)

    def find(self, frames: Sequence[FileRecord]) -> Iterator[tuple[FileRecord, Finding]]:
        waiting = defaultdict(list)
        for frame in frames:
            waiting[frame.digest, frame.frame].append(frame)
        stations = defaultdict(list)
        for photo in self._photos:
            stations[station_of(photo), photo.camera].append(photo)
        for station in stations.values():
            for start in range(0, len(station), 1000):
                photos = station[start : start + 1000]
                numbers = np.arange(len(photos))
                for burst in bursts_of(photos):
                    numbers[burst] = burst[0]
                read = in_threads(lambda p: _thumbnails(self._folder, p), photos, ahead=8)
                keys, thumbnails, bursts = [], [], []
                for photo, number, stills in zip(photos, numbers, read, strict=True):
                    for time, thumbnail in stills.items():
                        keys.append((photo.digest, time))
                        thumbnails.append(thumbnail)
                        bursts.append(number)
                asked = np.flatnonzero([key in waiting for key in keys])
                if not len(asked):
                    continue
                seen = motion.sightings(thumbnails, np.array(bursts), asked)
                for place, sighting in zip(asked, seen, strict=True):
                    found = tuple(Found(Box.between(*box[:4]), box[4]) for box in sighting.boxes)
                    for frame in waiting.pop(keys[place], []):
                        yield frame, Finding(found, sighting.is_settled, sighting.chance)
        for unread in waiting.values():
            yield from ((frame, Finding()) for frame in unread)


def is_fixed(folder: Folder, photos: Sequence[FileRecord]) -> bool:
    """Whether the photos of one station and camera come from a camera that stays put."""
    ordered = sorted(photos, key=lambda p: (p.width, p.height, _in_time(p)[0], p.size, p.digest))
    sample = []
    for start in np.unique(np.linspace(0, max(len(ordered) - 4, 0), 8).astype(int)):
        run = [list(_thumbnails(folder, p).values())[:3] for p in ordered[start : start + 4]]
        sample.append([each for stills in run for each in stills])
    matches = sum(
        any(motion.shared_backdrop(a, b) > 0.3 for i, a in enumerate(run) for b in run[:i])
        for run in sample
    )
    return bool(photos) and matches >= len(sample) / 3


def _in_time(photo: FileRecord) -> tuple[datetime, int, str]:
    return clock_time(photo) or datetime.max, photo.sequence or 0, photo.digest or ""


def _thumbnails(folder: Folder, record: FileRecord) -> dict[int | None, Thumbnail]:
    try:
        photo = folder.open(record.path)
        times: Sequence[int | None] = photo.frames or [None]
        return dict(zip(times, map(_thumbnail, photo.stills()), strict=True))
    except PhotoError:
        return {}


def _thumbnail(still: Photo) -> Thumbnail:
    small = still.pixels(motion.HEIGHT).resize(
        (motion.WIDTH, motion.HEIGHT), Image.Resampling.BILINEAR
    )
    return np.ascontiguousarray(np.asarray(small.convert("YCbCr")).transpose(2, 0, 1))
