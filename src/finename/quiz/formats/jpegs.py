"""The one form of a photo that goes into a quiz, and from there to every model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from finename.datasets.labelled import Box, LabelledPhoto
from finename.photos.cropping import cropped
from finename.photos.decoding import jpeg_segments
from finename.photos.decoding.opening import open_image
from finename.photos.errors import blaming_the_file
from finename.photos.jpeg import encode_jpeg
from finename.photos.loader import Photo, PhotoError, photo_from_bytes, read_photo_file
from finename.threads import in_threads

_LONG_SIDE = 1024
_PROBED, _AHEAD = 4, 128
# Below this, a photo is mostly Python's own work, and threads that queue for it take twice as long.
_BYTES_WORTH_A_THREAD = 4000
# Some servers tell a JPEG by its JFIF header. This one states square pixels and nothing else.
_START = b"\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"


def whole_photo(data: bytes, extension: str = "") -> Photo:
    """Raises `PhotoError` for part of a picture too: it would make an unfair question."""
    photo = photo_from_bytes(data, extension)
    if photo.truncated:
        raise PhotoError("the file breaks off before the picture ends")
    return photo


def plain_jpeg(data: bytes, extension: str = "", crop: Box | None = None) -> bytes:
    """Give the photo file `data` as an upright RGB JPEG of at most 1,024 pixels, with no metadata.

    A JPEG that needs only its metadata removed keeps its very pixels. So a benchmark's photos are
    not compressed twice, and the result of this function comes through it unchanged.
    """
    photo = whole_photo(data, extension)
    if crop:
        return encode_jpeg(cropped(photo, crop).pixels(_LONG_SIDE), _LONG_SIDE)
    if data.startswith(jpeg_segments.SIGNATURE) and max(photo.width, photo.height) <= _LONG_SIDE:
        coded = (data[part] for part in jpeg_segments.find_layout(data).coded)
        bare = b"".join([_START, *coded, jpeg_segments.END_MARKER])
        with blaming_the_file():
            shown = open_image(bare)
            shown.load()
        # Only these can change the pixels, and most files have none, which spares a decoding.
        may_differ = photo.orientation != 1 or b"ICC_PROFILE" in data or data[6:10] != b"JFIF"
        if shown.mode == "RGB" and (not may_differ or shown.tobytes() == photo.pixels().tobytes()):
            return bare
    return encode_jpeg(photo.pixels(_LONG_SIDE), _LONG_SIDE)


def plain_jpegs(root: Path, photos: Sequence[LabelledPhoto]) -> Iterator[bytes | PhotoError]:
    """Each photo's plain JPEG in turn, or why it has none."""

    def read(photo: LabelledPhoto) -> bytes | PhotoError:
        path = root / photo.file
        try:
            return plain_jpeg(read_photo_file(path), path.suffix, photo.crop)
        except PhotoError as error:
            return error

    first = list(map(read, photos[:_PROBED]))
    yield from first
    if any(isinstance(each, PhotoError) or len(each) > _BYTES_WORTH_A_THREAD for each in first):
        yield from in_threads(read, photos[_PROBED:], ahead=_AHEAD)
    else:
        yield from map(read, photos[_PROBED:])
