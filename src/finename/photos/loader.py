"""The one way to a photo's pixels, so that the encoder, the LMM and people all see the same."""

import io
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from PIL import Image

from finename.photos.decoding import jpeg_segments
from finename.photos.decoding.colour import to_srgb
from finename.photos.decoding.orientation import to_upright, upright_size
from finename.photos.decoding.pictures import DecodedPicture, Picture, VideoFrame, read_picture
from finename.photos.decoding.raw import read_raw
from finename.photos.errors import PhotoError, blaming_the_file, explaining_access
from finename.photos.formats import RAW_EXTENSIONS, VIDEO_EXTENSIONS
from finename.photos.limits import MAX_FULL_SIZE_PIXELS, check_file_size
from finename.photos.metadata import Metadata, read_metadata

if TYPE_CHECKING:
    from finename.photos.decoding.video import Video

__all__ = [
    "Photo",
    "PhotoError",
    "open_photo",
    "photo_from_bytes",
    "photo_from_image",
    "read_photo_file",
]

NEEDS_VIDEO_EXTRA = "a video needs the video extra: pip install 'finename[video]'"


@dataclass(frozen=True, slots=True)
class Photo:
    """One opened file. It holds the file's bytes or its decoded pixels, so do not keep many.

    A video opens as its middle frame, with the digest of the whole.
    """

    digest: str
    """The identity of the picture, in hex. New pixels change it, and edited metadata does not."""
    orientation: int
    """The EXIF orientation, from 1 to 8. With the digest, it fixes the upright pixels."""
    width: int
    """Of the upright picture at full size, as is `height`."""
    height: int
    truncated: bool
    """Whether the file breaks off, so that part of the picture is grey or blurred."""
    taken_at: str | None
    """In ISO 8601, with an offset only where the file gives one."""
    latitude: float | None
    longitude: float | None
    camera: str | None
    serial: str | None
    """The camera's serial number."""
    sequence: int | None
    """The photo's place, from 1, among those that a camera trap took at one trigger."""
    _picture: Picture = field(repr=False, compare=False)
    _video: "Video | None" = field(default=None, repr=False, compare=False)

    @property
    def frames(self) -> list[int]:
        """The milliseconds of a video's sampled frames. A photo has none."""
        return list(self._video.stamps) if self._video else []

    def at(self, frame: int | None) -> "Photo":
        """The video as one of its `frames`. With None, or for a photo, the same as it is."""
        if self._video is None or frame is None:
            return self
        if frame not in self._video.stamps:
            raise PhotoError("the video has changed")
        return replace(self, _picture=VideoFrame(self._video, frame))

    def stills(self) -> Iterator["Photo"]:
        """The photo itself, or each of a video's `frames` in turn, in one pass through it."""
        if self._video is None:
            yield self
            return
        with blaming_the_file():
            for time, image in zip(self.frames, self._video.frames(self.frames), strict=True):
                yield replace(self, _picture=VideoFrame(self._video, time, image))

    def pixels(self, min_side: int | None = None) -> Image.Image:
        """Give a new image of the photo: upright, 8-bit sRGB, and without metadata.

        With `min_side`, it is reduced by a power of two, as far as leaves that many pixels on the
        short side. Without, it is reduced only to bring it within `MAX_FULL_SIZE_PIXELS`.

        Raises `PhotoError` for damage that shows only in decoding.
        """
        with blaming_the_file():
            stored = self._picture.decode(self._reduction(min_side))
            image = to_upright(to_srgb(stored, self._picture.profile), self.orientation)
        image.info = {}  # An orientation left here would be applied again by the next library.
        return image

    def _reduction(self, min_side: int | None) -> int:
        reduction = 1
        if min_side is None:
            while self.width * self.height > MAX_FULL_SIZE_PIXELS * reduction**2:
                reduction *= 2
        else:
            while min(self.width, self.height) // (reduction * 2) >= max(min_side, 1):
                reduction *= 2
        return reduction


def open_photo(path: Path) -> Photo:
    """Read a photo file. Safe to call from many threads.

    Raises `PhotoError`, and nothing else, for whatever is wrong with the file.
    """
    with blaming_the_file():
        if path.suffix.lower() in VIDEO_EXTENSIONS:
            with explaining_access():
                _check_file(path, streamed=True)
            return _video(lambda: path.open("rb"))
        return photo_from_bytes(read_photo_file(path), path.suffix)


def photo_from_bytes(data: bytes, extension: str) -> Photo:
    """Like `open_photo`, for a file that has been read already."""
    if not data:
        raise PhotoError("empty file")
    with blaming_the_file():
        if extension.lower() in VIDEO_EXTENSIONS:
            return _video(lambda: io.BytesIO(data))
        # Most RAW files look like TIFFs from inside, so only the name tells them apart.
        named_raw = extension.lower() in RAW_EXTENSIONS
        is_raw = named_raw and not data.startswith(jpeg_segments.SIGNATURE)
        picture, metadata = read_raw(data) if is_raw else read_picture(data)
    return _photo(picture, metadata)


def photo_from_image(image: Image.Image) -> Photo:
    """Like `open_photo`, for a picture that has been decoded already."""
    with blaming_the_file():
        return _photo(DecodedPicture(image), read_metadata(image))


def reads_video() -> bool:
    return find_spec("av") is not None


def _video(opener: Callable[[], BinaryIO]) -> Photo:
    if not reads_video():
        raise PhotoError(NEEDS_VIDEO_EXTRA)
    from finename.photos.decoding.video import read_video

    video = read_video(opener)
    middle = VideoFrame(video, list(video.stamps)[len(video.stamps) // 2])
    return replace(_photo(middle, video.metadata), _video=video)


def _photo(picture: Picture, metadata: Metadata) -> Photo:
    width, height = upright_size(picture.size, metadata.orientation)
    return Photo(
        digest=picture.digest,
        orientation=metadata.orientation,
        width=width,
        height=height,
        truncated=picture.truncated,
        taken_at=metadata.taken_at,
        latitude=metadata.latitude,
        longitude=metadata.longitude,
        camera=metadata.camera,
        serial=metadata.serial,
        sequence=metadata.sequence,
        _picture=picture,
    )


def read_photo_file(path: Path) -> bytes:
    """The bytes of a file that is not too large to be a photo."""
    with explaining_access():
        _check_file(path, streamed=False)
        return path.read_bytes()


def _check_file(path: Path, *, streamed: bool) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # Reading a pipe would wait for ever.
        raise PhotoError("not a regular file")
    if streamed and not status.st_size:
        raise PhotoError("empty file")
    check_file_size(status.st_size, streamed=streamed)
