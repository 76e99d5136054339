"""Maps over a whole photo, on one square grid whatever the photo's shape."""

import numpy as np
from PIL import Image, ImageFilter
from scipy import ndimage

from finename.arrays import Floats, Mask
from finename.metrics.faithfulness import top_share
from finename.models.tracing import Box

SIDE = 56
# Of the photo, in the check that every explanation makes of its own regions.
CHECKED_SHARE = 0.2
_NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
# Of the long side: enough to hide markings and shapes, and to leave the colours.
_BLUR = 1 / 20


def laid_out(cells: Floats, box: Box, smoothing: float) -> Floats:
    """(SIDE, SIDE): `cells` stretched over `box`, with 0 outside it."""
    left, top = (min(round(SIDE * edge), SIDE // 2 - 1) for edge in box[:2])
    size = (SIDE - 2 * left, SIDE - 2 * top)
    stretched = Image.fromarray(cells.astype(np.float32)).resize(size, Image.Resampling.BILINEAR)
    whole = np.pad(np.asarray(stretched), ((top, top), (left, left)))
    smooth: Floats = ndimage.gaussian_filter(whole, smoothing)
    return smooth


def without_spikes(cells: Floats) -> Floats:
    """A lone hot cell is the encoder's scratch space, and shows nothing of the photo."""
    around: Floats = ndimage.maximum_filter(cells, footprint=_NEIGHBOURS, mode="mirror")
    return np.minimum(cells, around)


def peaks(heat: Floats, most: int, apart: float, least: float) -> list[tuple[float, float]]:
    """Points (x, y) in shares, hottest first, `apart` from each other and `least` of the top."""
    rows, columns = (np.indices(heat.shape) + 0.5) / np.reshape(heat.shape, (2, 1, 1))
    found, left = list[tuple[float, float]](), heat.copy()
    while len(found) < most and left.max() > max(least * heat.max(), 0):
        x, y = float(columns.flat[left.argmax()]), float(rows.flat[left.argmax()])
        found.append((x, y))
        left[np.hypot(columns - x, rows - y) < apart] = 0
    return found


def box_around(point: tuple[float, float], size: tuple[int, int], reach: float) -> Box:
    """A square of `reach` times the short side, moved as far as keeps it inside the photo."""
    width, height = (reach * min(size) / side for side in size)
    left = min(max(point[0] - width / 2, 0), 1 - width)
    top = min(max(point[1] - height / 2, 0), 1 - height)
    return left, top, left + width, top + height


def blurred_at(image: Image.Image, hidden: Mask) -> Image.Image:
    """`hidden` is a grid of any shape over the whole photo."""
    mask = Image.fromarray(hidden.astype(np.uint8) * 255).resize(
        image.size, Image.Resampling.BILINEAR
    )
    blurred = image.filter(ImageFilter.GaussianBlur(_BLUR * max(image.size)))
    return Image.composite(blurred, image, mask)


def with_and_without(image: Image.Image, heat: Floats) -> tuple[Image.Image, Image.Image]:
    """The photo with only its hottest cells sharp, and with only those blurred."""
    hottest = top_share(heat, CHECKED_SHARE)
    return blurred_at(image, ~hottest), blurred_at(image, hottest)
