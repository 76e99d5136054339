"""The one way to a photo's pixels, so that the encoder, the LMM and people all see the same."""

import stat
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from finename.photos import jpeg_segments
from finename.photos.colour import to_srgb
from finename.photos.errors import PhotoError, blaming_the_file
from finename.photos.formats import RAW_EXTENSIONS
from finename.photos.limits import MAX_FULL_SIZE_PIXELS, check_file_size
from finename.photos.orientation import to_upright, upright_size
from finename.photos.pictures import Picture, read_picture
from finename.photos.raw import read_raw

__all__ = ["Photo", "PhotoError", "open_photo", "photo_from_bytes", "read_photo_file"]


@dataclass(frozen=True, slots=True)
class Photo:
    """One opened file. It holds the file's bytes or its decoded pixels, so do not keep many."""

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
    _picture: Picture = field(repr=False, compare=False)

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
        return photo_from_bytes(read_photo_file(path), path.suffix)


def photo_from_bytes(data: bytes, extension: str) -> Photo:
    """Like `open_photo`, for a file that has been read already."""
    if not data:
        raise PhotoError("empty file")
    with blaming_the_file():
        # Most RAW files look like TIFFs from inside, so only the name tells them apart.
        named_raw = extension.lower() in RAW_EXTENSIONS
        is_raw = named_raw and not data.startswith(jpeg_segments.SIGNATURE)
        picture, metadata = read_raw(data) if is_raw else read_picture(data)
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
        _picture=picture,
    )


def read_photo_file(path: Path) -> bytes:
    """The bytes of a file that is not too large to be a photo."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # Reading a pipe would wait for ever.
            raise PhotoError("not a regular file")
        check_file_size(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise PhotoError(f"cannot read the file ({error.strerror})") from error
