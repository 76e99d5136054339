"""The one form of a photo that goes into a quiz, and from there to every model."""

import io

from PIL import Image

from finename.photos import jpeg_segments
from finename.photos.jpeg import encode_jpeg
from finename.photos.loader import Photo, PhotoError, photo_from_bytes

_LONG_SIDE = 1024
# Some servers tell a JPEG by its JFIF header. This one states square pixels and nothing else.
_START = b"\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"


def whole_photo(data: bytes, extension: str = "") -> Photo:
    """Raises `PhotoError` for part of a picture too: it would make an unfair question."""
    photo = photo_from_bytes(data, extension)
    if photo.truncated:
        raise PhotoError("the file breaks off before the picture ends")
    return photo


def plain_jpeg(data: bytes, extension: str = "") -> bytes:
    """Give the photo file `data` as an upright RGB JPEG of at most 1,024 pixels, with no metadata.

    A JPEG that needs only its metadata removed keeps its very pixels. So a benchmark's photos are
    not compressed twice, and the result of this function comes through it unchanged.
    """
    photo = whole_photo(data, extension)
    pixels = photo.pixels(_LONG_SIDE)
    if data.startswith(jpeg_segments.SIGNATURE) and max(photo.width, photo.height) <= _LONG_SIDE:
        coded = (data[part] for part in jpeg_segments.find_layout(data).coded)
        bare = b"".join([_START, *coded, jpeg_segments.END_MARKER])
        if Image.open(io.BytesIO(bare)).tobytes() == pixels.tobytes():
            return bare
    return encode_jpeg(pixels, _LONG_SIDE)
