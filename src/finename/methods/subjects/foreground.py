"""Tells a photo's subject from the rest, by its patches alone."""

import numpy as np
from scipy import ndimage

from finename.arrays import Floats, Mask

_ROUNDS = 3
# A separate piece counts as subject when it has this share of the largest piece's cells.
_LEAST_PIECE = 0.25


def subject_cells(tokens: Floats, attention: Floats) -> Mask:
    """(rows, columns): true where the subject is, which is never nowhere.

    `tokens` is (rows, columns, width), and `attention` (heads, rows, columns). Attention falls on
    a few telling parts, so it only starts a split of the tokens in two, which takes in the body.
    """
    looked_at = np.log(attention.mean(axis=0) + 1e-9)
    is_edge = ~ndimage.binary_erosion(np.ones_like(looked_at))
    weights = (looked_at / (looked_at.std() + 1e-9) - is_edge).ravel()
    centred = tokens.reshape(len(weights), -1) - tokens.mean(axis=(0, 1))
    for _ in range(_ROUNDS):
        weights = _upper_group(centred @ (weights @ centred))
    return _tidied(weights.reshape(is_edge.shape))


def bounds(cells: Mask) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of the true cells, as shares of the width and height."""
    rows, columns = ndimage.find_objects(cells.astype(int))[0]
    height, width = cells.shape
    return columns.start / width, rows.start / height, columns.stop / width, rows.stop / height


def _upper_group(values: Floats) -> Mask:
    """Otsu's split. Equal values stay together."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    sums = np.cumsum(ordered - values.mean())[:-1]
    upper: Mask = values >= ordered[1 + (sums**2 / (below * below[::-1])).argmax()]
    return upper


def _tidied(cells: Mask) -> Mask:
    """Without specks, and with the gaps in a heap of fruit or between petals closed."""
    pieces = ndimage.label(cells, np.ones((3, 3)))[0]
    sizes = np.bincount(pieces[cells], minlength=1)
    kept = cells & (sizes[pieces] >= _LEAST_PIECE * sizes.max())
    closed: Mask = ndimage.binary_fill_holes(kept | ndimage.binary_closing(kept))
    return closed
