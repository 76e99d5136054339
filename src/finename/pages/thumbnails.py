"""The small pictures on a page."""

import base64
import io

from PIL import Image

SIDE = 160


def thumbnail(pixels: Image.Image, side: int = SIDE) -> bytes:
    """A JPEG whose long side is at most `side`."""
    scale = min(1.0, side / max(pixels.size))
    size = (max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale)))
    encoded = io.BytesIO()
    pixels.resize(size, Image.Resampling.BILINEAR, reducing_gap=1.5).save(encoded, "JPEG")
    return encoded.getvalue()


def data_url(pixels: Image.Image, side: int = SIDE) -> str:
    """A thumbnail for a page that must be a single file."""
    return f"data:image/jpeg;base64,{base64.b64encode(thumbnail(pixels, side)).decode()}"
