"""Small JPEGs, for thumbnails and for upload to an LMM."""

import io

from PIL import Image


def encode_jpeg(image: Image.Image, long_side: int, quality: int = 90) -> bytes:
    """Encode upright RGB pixels as a JPEG of at most `long_side` pixels a side.

    A smaller image is not enlarged. The same pixels give the same bytes, which stored replies are
    keyed by, and no metadata is written, so that a location never leaves with an upload.
    """
    scale = min(1.0, long_side / max(image.size))
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    small = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3.0).convert("RGB")
    small.info = {}  # Pillow would carry a comment over.
    encoded = io.BytesIO()
    small.save(encoded, "JPEG", quality=quality)
    return encoded.getvalue()
