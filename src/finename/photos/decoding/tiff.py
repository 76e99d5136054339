"""TIFF files: by Pillow, which has more codecs, or by tifffile, which has more kinds of sample."""

import io
import logging
import math
from dataclasses import replace

import numpy as np
from PIL import Image, ImageChops
from PIL.ExifTags import Base
from tifffile import (
    COMPRESSION,
    EXTRASAMPLE,
    PHOTOMETRIC,
    PLANARCONFIG,
    PREDICTOR,
    SAMPLEFORMAT,
    TiffFile,
    TiffPage,
)

from finename.photos.decoding.colour import rescale, white_level
from finename.photos.decoding.opening import open_image
from finename.photos.decoding.orientation import to_stored
from finename.photos.errors import PhotoError
from finename.photos.limits import check_file_size, check_pixel_count
from finename.photos.metadata import Metadata, read_header_metadata, read_metadata

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

_MODES: dict[int, str] = {
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
}
_ALPHA_BANDS: dict[int, str] = {EXTRASAMPLE.ASSOCALPHA: "a", EXTRASAMPLE.UNASSALPHA: "A"}
# What tifffile decodes without the large imagecodecs package.
_COMPRESSIONS = (
    COMPRESSION.NONE,
    COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.DEFLATE,
    COMPRESSION.LZMA,
    COMPRESSION.PACKBITS,
)

# Damage is reported in the photo's failure row, and not on the terminal.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read_tiff(data: bytes) -> tuple[Image.Image, Metadata]:
    """Decode the first picture of a TIFF file, turned as it is stored."""
    with TiffFile(io.BytesIO(data)) as file:
        if not file.pages:
            raise PhotoError("damaged image (the TIFF lists no picture)")
        page = file.pages.first
        check_pixel_count(page.imagewidth, page.imagelength)
        if _suits_pillow(page):
            image = open_image(data)
            # Loading a TIFF turns it upright and drops the tag. Turning it back keeps the digest
            # apart from the orientation.
            metadata = read_metadata(image)
            image.load()
            if not _lost_its_low_bits(page, image):
                return to_stored(image, metadata.orientation), metadata
        image = _decode(page)
        image.info["icc_profile"] = page.iccprofile
        # Pillow's EXIF reader does not know BigTIFF, and the orientation must not be lost.
        exif = None if file.is_bigtiff else read_header_metadata(data)
        tag = page.tags.valueof(Base.Orientation)
        orientation = int(tag) if tag in range(1, 9) else 1
    return image, replace(exif or Metadata(), orientation=orientation)


def _suits_pillow(page: TiffPage) -> bool:
    """Pillow fails on the other kinds or, worse, gives wrong pixels for them."""
    bits, is_big_endian = page.bitspersample, page.parent.byteorder == ">"
    is_compressed = page.compression != COMPRESSION.NONE
    is_planar = page.planarconfig == PLANARCONFIG.SEPARATE and page.samplesperpixel > 1
    is_plain_grey = page.photometric == PHOTOMETRIC.MINISBLACK and page.samplesperpixel == 1
    if is_big_endian and page.parent.is_bigtiff:
        return False
    if page.sampleformat == SAMPLEFORMAT.IEEEFP:
        return is_plain_grey and bits == 32 and not (is_big_endian and is_compressed)
    if page.sampleformat != SAMPLEFORMAT.UINT:
        return False
    if _MODES.get(page.photometric) == "L":
        if bits in (12, 16):
            return is_plain_grey
        if page.samplesperpixel > 1:
            is_usual = page.photometric == PHOTOMETRIC.MINISBLACK and not is_planar
            return is_usual and bits == 8 and page.extrasamples == (EXTRASAMPLE.UNASSALPHA,)
    if is_planar and not is_compressed:
        return page.photometric in _MODES and bits == 8 and not page.extrasamples
    return bits in (1, 2, 4, 8) or (bits == 16 and page.photometric in _MODES)


def _lost_its_low_bits(page: TiffPage, image: Image.Image) -> bool:
    """Pillow keeps the high byte of 16-bit colour, which is all but black for 12-bit values."""
    if page.bitspersample != 16 or image.mode not in ("RGB", "RGBA", "CMYK"):
        return False
    is_lit = [any(band[16:]) for band in np.reshape(image.histogram(), (-1, 256))]
    return not (any(is_lit[:3]) and is_lit[3]) if image.mode == "RGBA" else not any(is_lit)


def _decode(page: TiffPage) -> Image.Image:
    mode = _MODES.get(page.photometric, "")
    alpha = _ALPHA_BANDS.get(page.extrasamples[0], "") if page.extrasamples else ""
    _check_decodable(page, mode + alpha)
    stored = page.asarray(squeeze=False, maxworkers=1)[:, 0]
    samples = np.moveaxis(stored[..., 0], 0, -1) if len(stored) > 1 else stored[0]
    colours = samples[..., : len(mode)]
    white = white_level(colours)
    bands = [Image.fromarray(rescale(colours[..., i], white)) for i in range(len(mode))]
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        bands = [ImageChops.invert(bands[0])]
    if not alpha:
        return Image.merge(mode, bands)
    opacity = samples[..., len(mode)]
    # Alpha may be on the full scale where the colours are not.
    bands.append(Image.fromarray(rescale(opacity, white_level(opacity))))
    return Image.merge(mode + alpha, bands).convert(mode + "A")


def _check_decodable(page: TiffPage, mode: str) -> None:
    is_whole = page.dtype is not None and page.bitspersample == 8 * page.dtype.itemsize
    is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE
    known = ("L", "LA") if is_inverted else ("L", "LA", "La", "RGB", "RGBA", "RGBa", "CMYK")
    if mode not in known or not is_whole or page.sampleformat > SAMPLEFORMAT.IEEEFP:
        raise PhotoError("an unsupported kind of TIFF: save it as 8-bit or 16-bit RGB")
    if page.compression not in _COMPRESSIONS or page.predictor > PREDICTOR.HORIZONTAL:
        raise PhotoError("a TIFF whose samples cannot be read so compressed: save it uncompressed")
    check_file_size(page.nbytes)  # Each pixel may have any number of samples.
    # tifffile would leave the missing parts black.
    if len(page.dataoffsets) < math.prod(page.chunked) or not all(page.databytecounts):
        raise PhotoError("damaged image (part of the TIFF's picture is missing)")
