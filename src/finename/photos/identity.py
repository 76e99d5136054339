"""Digests that follow the picture, and not the file: editing metadata leaves them unchanged.

Runs store these digests, so any change to how they are made needs a migration.
"""

import hashlib
from collections.abc import Iterable, Iterator

from PIL import Image

from finename.photos.jpeg_segments import JpegLayout

_PIXELS_PER_BAND = 4_000_000


def digest_of_jpeg(data: bytes, layout: JpegLayout, profile: bytes) -> str:
    """Identify a JPEG by its coded segments, and the colour profile that is applied to them."""
    view = memoryview(data)
    return _digest(b"jpeg", profile, (view[part] for part in layout.coded))


def digest_of_pixels(image: Image.Image, profile: bytes) -> str:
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
