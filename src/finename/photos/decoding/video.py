"""A video file as a few evenly spaced frames. It needs PyAV, from the video extra."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from PIL import Image

from finename.photos.errors import PhotoError, explaining_access
from finename.photos.limits import MAX_FRAMES, check_pixel_count
from finename.photos.metadata import Metadata, read_video_metadata

FRAMES_A_SECOND = 2
LEAST_FRAMES = 8
# Content decides the demuxer, but only among these: a playlist named `.mp4` would open other files.
_CONTAINERS = {"format_whitelist": "mov,avi,matroska,mpegts,mpeg,asf"}
# The EXIF orientation of each anticlockwise quarter turn.
_ORIENTATIONS = (1, 8, 3, 6)

Opener = Callable[[], BinaryIO]


@dataclass(frozen=True)
class Video:
    """It holds no pixels, and opens its file again for them."""

    digest: str
    size: tuple[int, int]
    truncated: bool
    metadata: Metadata
    # The sampled frames: the timestamp of each, by its milliseconds from the start.
    stamps: dict[int, int]
    _key_stamps: Sequence[int]
    _opener: Opener

    def frames(self, times: Sequence[int]) -> Iterator[Image.Image]:
        """The sampled frames at `times`, which must rise. They are not yet turned upright."""
        with _opened(self._opener) as (container, stream):
            decoded, frame, reached = _decoded(container, stream), None, self._key_stamps[0]
            for stamp in map(self.stamps.__getitem__, times):
                # One key frame early, since some containers seek to just after the time asked.
                key = self._key_stamps[max(bisect_right(self._key_stamps, stamp) - 2, 0)]
                if key > reached:
                    container.seek(key, stream=stream)
                    decoded = _decoded(container, stream)
                for frame in decoded:
                    if (reached := frame.pts or 0) >= stamp:
                        break
                if frame is None:
                    raise PhotoError("damaged video (a frame cannot be decoded)")
                yield frame.to_image(width=self.size[0], height=self.size[1])  # type: ignore[no-untyped-call]


def read_video(opener: Opener) -> Video:
    """Goes through the whole file, and decodes only its first frame."""
    with _opened(opener) as (container, stream):
        check_pixel_count(stream.width, stream.height)
        digest, stamps, keys, is_broken = hashlib.sha256(b"video"), [], [], False
        first = None
        for packet in container.demux(stream):
            if first is None:
                first = next(iter(_frames_of(packet)), None)
            if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                digest.update(packet)
                is_broken = packet.is_corrupt
                if not packet.is_discard:
                    stamps.append(stamp)
                if packet.is_keyframe:
                    keys.append(stamp)
        if first is None or not stamps:
            raise PhotoError("damaged video (no frame can be decoded)")
        # Camcorders store pixels that are not square.
        width = round(first.width * (stream.sample_aspect_ratio or 1))
        check_pixel_count(width, first.height)
        orientation = _ORIENTATIONS[round(first.rotation / 90) % 4]
        return Video(
            digest.hexdigest(),
            (width, first.height),
            is_broken,
            read_video_metadata({**stream.metadata, **container.metadata}, orientation),
            _sampled(sorted(stamps), stream.time_base or Fraction(1)),
            sorted(keys) or [min(stamps)],
            opener,
        )


def _sampled(stamps: Sequence[int], tick: Fraction) -> dict[int, int]:
    """The frame in the middle of each of some equal stretches of time."""
    start, length = stamps[0], stamps[-1] - stamps[0]
    count = int(np.clip(round(length * tick * FRAMES_A_SECOND), LEAST_FRAMES, MAX_FRAMES))
    middles = start + length * (np.arange(count) + 0.5) / count
    chosen = stamps if len(stamps) <= count else (stamps[bisect_left(stamps, m)] for m in middles)
    return {round((stamp - start) * tick * 1000): stamp for stamp in chosen}


def _decoded(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    for packet in container.demux(stream):
        yield from _frames_of(packet)


def _frames_of(packet: "av.Packet[av.VideoStream]") -> Sequence[av.VideoFrame]:
    """A damaged packet costs its own frame, as it does in a player."""
    try:
        return packet.decode()
    except av.InvalidDataError:
        return []


@contextmanager
def _opened(opener: Opener) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with explaining_access(), opener() as file:
        try:
            with av.open(
                file, "r", container_options=_CONTAINERS, metadata_errors="replace"
            ) as box:
                yield box, _main_stream(box)
        except av.FFmpegError:
            # Some are OSErrors too, and with such a cause every run would read the file again.
            raise PhotoError("not a video in a known format, or damaged or cut short") from None


def _main_stream(container: InputContainer) -> av.VideoStream:
    moving = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not moving:
        raise PhotoError("the video has no pictures in it")
    if moving[0].codec_context is None:
        raise PhotoError("the video is in a codec that PyAV cannot decode")
    return moving[0]
