"""The picture in a file, as it is stored: its identity, its size and a way to its pixels."""

import io
from typing import Protocol

import pillow_heif
from PIL import Image, UnidentifiedImageError

from finename.photos import jpeg_segments
from finename.photos.colour import effective_profile, to_eight_bits
from finename.photos.errors import PhotoError
from finename.photos.formats import PILLOW_FORMATS
from finename.photos.identity import digest_of_jpeg, digest_of_pixels
from finename.photos.limits import MAX_PIXELS, TOO_MANY_PIXELS, check_pixel_count
from finename.photos.metadata import Metadata, read_metadata
from finename.photos.orientation import to_stored

# Pillow has these two settings only for the whole process, so they are made once, on import.
pillow_heif.register_heif_opener()
if Image.MAX_IMAGE_PIXELS is not None:
    # Pillow's own limit would refuse a 200-megapixel phone photo.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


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
        image = _open(self._data)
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


def read_picture(data: bytes) -> tuple[Picture, Metadata]:
    """Read the first picture in any file but a RAW one, going by its content."""
    if data.startswith(jpeg_segments.SIGNATURE):
        layout = jpeg_segments.find_layout(data)
        header = _open(data)
        return JpegPicture(data, layout, header), read_metadata(header)
    image = _open(data)
    if image.format == "TIFF":
        # Loading a TIFF turns it upright and drops the tag. Turning it back keeps the digest
        # apart from the orientation.
        metadata = read_metadata(image)
        image.load()
        return DecodedPicture(to_stored(image, metadata.orientation)), metadata
    image.load()
    return DecodedPicture(image), read_metadata(image)


def _open(data: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(data), formats=PILLOW_FORMATS)
    except UnidentifiedImageError as error:
        raise PhotoError("not an image in a known format, or its header is damaged") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PhotoError(TOO_MANY_PIXELS) from error
    check_pixel_count(*image.size)
    return image


def _reduce(image: Image.Image, factor: int) -> Image.Image:
    return image.reduce(factor) if factor > 1 else image
