"""The picture in a file, as it is stored: its identity, its size and a way to its pixels.

Its digest follows the picture, and not the file: editing metadata leaves it unchanged. Runs store
these digests, so any change to how they are made needs a migration.
"""

import hashlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Protocol

from PIL import Image

from finename.photos.decoding import jpeg_segments, tiff
from finename.photos.decoding.colour import effective_profile, to_eight_bits
from finename.photos.decoding.jpeg_segments import JpegLayout
from finename.photos.decoding.opening import open_image
from finename.photos.metadata import Metadata, read_metadata

if TYPE_CHECKING:
    from finename.photos.decoding.video import Video


_PIXELS_PER_BAND = 4_000_000


class Picture(Protocol):
    """Pixels that are not yet turned upright, nor converted to sRGB."""

    digest: str
    size: tuple[int, int]
    profile: bytes
    truncated: bool

    def decode(self, reduction: int) -> Image.Image:
        """Give 8-bit pixels at 1/`reduction` of the size, a power of two. Do not change them."""


class JpegPicture:
    """A JPEG, which is identified without decoding, and later decoded at the size needed."""

    def __init__(self, data: bytes, layout: jpeg_segments.JpegLayout, header: Image.Image) -> None:
        self.size = header.size
        self.profile = effective_profile(header)
        self.digest = _digest_of_jpeg(data, layout, self.profile)
        self.truncated = layout.truncated
        # Given an end marker, libjpeg decodes what there is of a truncated picture. Pillow's
        # LOAD_TRUNCATED_IMAGES does the same, but for every thread and every format.
        self._data = data[: layout.end] + jpeg_segments.END_MARKER if self.truncated else data

    def decode(self, reduction: int) -> Image.Image:
        image = open_image(self._data)
        width, height = self.size
        drafted = min(reduction, 8, width, height)  # libjpeg scales to an eighth at most.
        image.draft(None, (width // drafted, height // drafted))
        image.load()
        return _reduce(image, reduction // drafted)


class DecodedPicture:
    """Any other format, which must be decoded to be identified, and so is kept decoded."""

    def __init__(self, image: Image.Image) -> None:
        self.size = image.size
        self.profile = effective_profile(image)
        self.digest = _digest_of_pixels(image, self.profile)
        self.truncated = False
        self._image = image

    def decode(self, reduction: int) -> Image.Image:
        return _reduce(to_eight_bits(self._image), reduction)


class VideoFrame:
    """A sampled frame of a video, which is decoded when it is needed unless `image` holds it."""

    def __init__(self, video: "Video", time: int, image: Image.Image | None = None) -> None:
        self.digest, self.size, self.truncated = video.digest, video.size, video.truncated
        self.profile = b""
        self._video, self._time, self._image = video, time, image

    def decode(self, reduction: int) -> Image.Image:
        (image,) = [self._image] if self._image else self._video.frames([self._time])
        return _reduce(image, reduction)


def read_picture(data: bytes) -> tuple[Picture, Metadata]:
    """Read the first picture in any file but a RAW one, going by its content."""
    if data.startswith(jpeg_segments.SIGNATURE):
        layout = jpeg_segments.find_layout(data)
        header = open_image(data)
        return JpegPicture(data, layout, header), read_metadata(header)
    if data.startswith(tiff.SIGNATURES):
        image, metadata = tiff.read_tiff(data)
        return DecodedPicture(image), metadata
    image = open_image(data)
    image.load()
    return DecodedPicture(image), read_metadata(image)


def _reduce(image: Image.Image, factor: int) -> Image.Image:
    return image.reduce(factor) if factor > 1 else image


def _digest_of_jpeg(data: bytes, layout: JpegLayout, profile: bytes) -> str:
    """Identify a JPEG by its coded segments, and the colour profile that is applied to them."""
    view = memoryview(data)
    return _digest(b"jpeg", profile, (view[part] for part in layout.coded))


def _digest_of_pixels(image: Image.Image, profile: bytes) -> str:
    """Identify a decoded image by its pixels, and the colour profile that is applied to them."""
    meaning = (image.mode, image.size, image.getpalette("RGBA"), image.info.get("transparency"))
    return _digest(repr(meaning).encode(), profile, _bands(image))


def _bands(image: Image.Image) -> Iterator[bytes]:
    """Yield the pixels a few rows at a time, so that a huge image is never in memory twice."""
    rows = max(1, _PIXELS_PER_BAND // image.width)
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height))).tobytes()


def _digest(kind: bytes, profile: bytes, parts: Iterable[bytes | memoryview]) -> str:
    digest = hashlib.sha256(kind + hashlib.sha256(profile).digest())
    for part in parts:
        digest.update(part)
    return digest.hexdigest()
