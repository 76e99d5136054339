"""Pictures and files for the photo tests to read."""

import io
import struct

import numpy as np
import pillow_heif
from PIL import Image

pillow_heif.register_heif_opener()


def scene(width=96, height=64):
    """Four coloured quarters, so that every turn, flip and swap of channels shows."""
    quarters = np.array([[[220, 40, 30], [30, 190, 60]], [[40, 60, 210], [230, 220, 90]]], np.uint8)
    return Image.fromarray(quarters).resize((width, height), Image.Resampling.NEAREST)


def noise(width=256, height=256):
    """A picture whose coded bytes are spread evenly from top to bottom."""
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def encoded(image, file_format="JPEG", **options):
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    return buffer.getvalue()


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block.tobytes()


def segment(marker, payload):
    return bytes([0xFF, marker]) + struct.pack(">H", len(payload) + 2) + payload


def difference(first, second):
    """The mean distance between two images of the same size, from 0 to 255."""
    assert (first.mode, first.size) == (second.mode, second.size)
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()
