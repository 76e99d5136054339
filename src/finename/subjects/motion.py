"""Find the subjects of a fixed camera by comparing its frames, and tell which cameras are fixed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from finename.context.bursts import bursts_of, clock_time
from finename.context.stations import station_of
from finename.methods.subjects import motion
from finename.methods.subjects.motion import Thumbnail
from finename.photos.boxes import Box
from finename.photos.folder import Folder
from finename.photos.loader import Photo, PhotoError
from finename.run.files import FileRecord
from finename.subjects.search import Finding, Found
from finename.threads import in_threads

RECIPE = "motion 3"
# About as many frames are held, and compared with each other, at once.
STRETCH_FRAMES = 650
# `is_fixed` looks in up to this many places, and gives up after the first few if they show nothing.
_MOST_PLACES, _FIRST_PLACES = 8, 4


class _Frame(NamedTuple):
    photo: FileRecord
    # In a video, the milliseconds from its start.
    time: int | None
    thumbnail: Thumbnail


class Seen(NamedTuple):
    digest: str | None
    time: int | None
    finding: Finding


def search_stretch(folder: Folder, photos: list[FileRecord]) -> list[Seen]:
    """Compare the frames of some photos of one camera, which are in order of time."""
    frames, bursts = list[_Frame](), list[int]()
    read = in_threads(partial(_frames, folder), photos, ahead=8)
    for burst, of_photo in zip(_burst_starts(photos), read, strict=True):
        frames += of_photo
        bursts += [burst] * len(of_photo)
    if not frames:
        return []
    times = [clock_time(frame.photo) for frame in frames]
    seconds = np.array([(t - datetime.min).total_seconds() if t else np.nan for t in times])
    sightings = motion.sightings([f.thumbnail for f in frames], np.array(bursts), seconds)
    seen = []
    for frame, (boxes, is_settled, chance) in zip(frames, sightings, strict=True):
        found = tuple(Found(Box.between(*box[:4]), round(box[4], 4)) for box in boxes)
        finding = Finding(found, is_settled, round(chance, 4))
        seen.append(Seen(frame.photo.digest, frame.time, finding))
    return seen


def _search_in_turn(folder: Folder, stretches: Iterable[list[FileRecord]]) -> Iterator[list[Seen]]:
    return (search_stretch(folder, stretch) for stretch in stretches)


_SearchStretches = Callable[[Folder, Iterable[list[FileRecord]]], Iterator[list[Seen]]]


class Motion:
    """A `Finder`. It compares each frame with those of `photos` from its own station and camera."""

    name = "motion"

    def __init__(
        self,
        folder: Folder,
        photos: Sequence[FileRecord],
        search_stretches: _SearchStretches = _search_in_turn,
    ) -> None:
        self._folder, self._search_stretches = folder, search_stretches
        self._cameras = defaultdict[tuple[str, str], list[FileRecord]](list)
        # The grey end of a file that breaks off would pass for an animal.
        for photo in sorted((photo for photo in photos if not photo.truncated), key=_in_time):
            self._cameras[station_of(photo), photo.camera or ""].append(photo)

    def find(self, frames: Sequence[FileRecord]) -> Iterator[tuple[FileRecord, Finding]]:
        waiting = defaultdict(list)
        for frame in frames:
            waiting[frame.digest, frame.frame].append(frame)
        asked = {frame.digest for frame in frames}

        def is_asked(photos: list[FileRecord]) -> bool:
            return any(photo.digest in asked for photo in photos)

        cameras = filter(is_asked, self._cameras.values())
        stretches = (each for own in cameras for each in self._stretches(own) if is_asked(each))
        for seen in self._search_stretches(self._folder, stretches):
            for digest, time, finding in seen:
                yield from ((frame, finding) for frame in waiting.pop((digest, time), []))
        for unread in waiting.values():
            yield from ((frame, Finding()) for frame in unread)

    def _stretches(self, photos: list[FileRecord]) -> Iterator[list[FileRecord]]:
        """Photos that are near in time, with no burst cut. Without times, photos that are alike."""
        count = sum(len(photo.contents) for photo in photos)
        if count <= STRETCH_FRAMES:
            yield photos
            return
        timed = [photo for photo in photos if clock_time(photo)]
        timed_count = sum(len(photo.contents) for photo in timed)
        # Of equal length, so that the last one is not left without references.
        length = timed_count / (timed_count // STRETCH_FRAMES + 1)
        start = held = 0
        for place, burst in enumerate(_burst_starts(timed)):
            if held >= length and burst == place:
                yield timed[start:place]
                start, held = place, 0
            held += len(timed[place].contents)
        yield timed[start:]
        if untimed := photos[len(timed) :]:
            first_frames = partial(_frames, self._folder, most=1)
            blank = np.zeros((motion.HEIGHT, motion.WIDTH), np.uint8)
            signatures = np.array(
                [
                    motion.signature(frames[0].thumbnail if frames else blank).astype(np.float16)
                    for frames in in_threads(first_frames, untimed, ahead=8)
                ]
            )
            most = max(STRETCH_FRAMES * len(untimed) // (count - timed_count), 1)
            for part in motion.like_together(signatures, most):
                yield [untimed[place] for place in sorted(part)]


def is_fixed(folder: Folder, photos: Sequence[FileRecord]) -> bool:
    """Whether the photos of one station and camera come from a camera that stays put.

    They may show many scenes. It reads a few runs of photos, and looks for pairs with one view.
    """
    shapes = Counter((photo.width, photo.height) for photo in photos)
    usual = sorted(shapes, key=lambda shape: (-shapes[shape], shape))[:4]
    candidates = [photo for photo in photos if (photo.width, photo.height) in usual]
    if sum(len(photo.contents) for photo in candidates) < max(2, 0.75 * len(photos)):
        return False  # Cropped photos come in all shapes, and a trap's frames do not.
    # Without times, frames of one scene are still near each other in bytes.
    candidates.sort(key=lambda p: (p.width, p.height, _in_time(p)[0], p.size, p.digest))
    length = 3 if all(clock_time(photo) or photo.frames for photo in candidates) else 4
    places = min(_MOST_PLACES, max(len(candidates) // length, 1))
    starts = np.linspace(0, max(len(candidates) - length, 0), places).astype(int).tolist()
    seen, matched = list[_Frame](), 0
    for tried, start in enumerate(starts[1::2] + starts[::2]):
        if tried == _FIRST_PLACES and not matched:
            return False
        # A video is compared with itself first.
        for photo in candidates[start : start + length]:
            has_match = False
            for frame in _frames(folder, photo, most=2):
                has_match |= any(_is_retake(frame, other) for other in reversed(seen))
                seen.append(frame)
            if has_match:
                matched += 1
                break
        if matched >= places / 3:
            return True
    return False


def _is_retake(one: _Frame, other: _Frame) -> bool:
    if not motion.is_same_view(one.thumbnail, other.thumbnail):
        return False
    if one.photo == other.photo:
        return True
    times = clock_time(one.photo), clock_time(other.photo)
    return (all(times) and times[0] != times[1]) or not motion.is_copy(
        one.thumbnail, other.thumbnail
    )


def _in_time(photo: FileRecord) -> tuple[datetime, int, str]:
    return clock_time(photo) or datetime.max, photo.sequence or 0, photo.digest or ""


def _burst_starts(photos: Sequence[FileRecord]) -> list[int]:
    """For each photo, the place of the first of its burst."""
    starts = np.arange(len(photos))
    for places in bursts_of(photos):
        starts[places] = min(places)
    return list(starts.tolist())


def _frames(folder: Folder, record: FileRecord, most: int | None = None) -> list[_Frame]:
    """The photo, or a video's sampled frames, or `most` of them. Empty if it is unreadable."""
    try:
        photo = folder.open(record.path)
        if not photo.frames:
            return [_Frame(record, None, _thumbnail(photo))]
        times = photo.frames[::3][:most] if most else photo.frames
        stills = map(photo.at, times) if most else photo.stills()
        return [
            _Frame(record, t, _thumbnail(still)) for t, still in zip(times, stills, strict=True)
        ]
    except PhotoError:
        return []


def _thumbnail(still: Photo) -> Thumbnail:
    grey = still.pixels(motion.HEIGHT).convert("L")
    return np.asarray(grey.resize((motion.WIDTH, motion.HEIGHT), Image.Resampling.BILINEAR))
