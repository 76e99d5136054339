"""The small pictures on a page."""

import io

from PIL import Image

SIDE = 160


def thumbnail(pixels: Image.Image) -> bytes:
    scale = min(1.0, SIDE / max(pixels.size))
    size = (max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale)))
    encoded = io.BytesIO()
    pixels.resize(size, Image.Resampling.BILINEAR, reducing_gap=1.5).save(encoded, "JPEG")
    return encoded.getvalue()
