"""The picture in a file, as it is stored: its identity, its size and a way to its pixels."""

from typing import TYPE_CHECKING, Protocol

from PIL import Image

from finename.photos import jpeg_segments, tiff
from finename.photos.colour import effective_profile, to_eight_bits
from finename.photos.identity import digest_of_jpeg, digest_of_pixels
from finename.photos.metadata import Metadata, read_metadata
from finename.photos.opening import open_image

if TYPE_CHECKING:
    from finename.photos.video import Video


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
        self.digest = digest_of_jpeg(data, layout, self.profile)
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
        self.digest = digest_of_pixels(image, self.profile)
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
