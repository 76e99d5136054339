"""Finds the picture inside a border, a letterbox or a blank bar."""

import numpy as np
from PIL import Image

from finename.arrays import Ints

# In levels of an 8-bit channel, with room for JPEG's noise.
_TOLERANCE = 32
# JPEG and resizing smear a frame's inner edge over this many pixels.
_SMEAR = 2
_FLAT, _BROKEN = 0.95, 0.7


def inside_frame(picture: Image.Image) -> tuple[int, int, int, int]:
    """Left, top, right and bottom of an RGB picture, less any flat band along an edge."""
    rows = np.asarray(picture, dtype=np.int16)
    columns = rows.transpose(1, 0, 2)
    left, top, right, bottom = map(_band, (columns, rows, columns[::-1], rows[::-1]))
    return left, top, picture.width - right, picture.height - bottom


def _band(lines: Ints) -> int:
    """A frame ends all at once, which the plain backdrop of a product shot does not."""
    outer = lines[: len(lines) // 3]
    alike = (np.abs(outer - np.median(lines[0], axis=0)).max(axis=2) < _TOLERANCE).mean(axis=1)
    depth = int(np.cumprod(alike >= _FLAT).sum()) + _SMEAR
    return depth if _SMEAR < depth < len(outer) and alike[depth] < _BROKEN else 0
