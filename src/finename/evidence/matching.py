"""Finds the same part in another photo."""

from scipy import ndimage

from finename.arrays import Floats, unit
from finename.metrics.faithfulness import peak
from finename.models.patches import Patches


def match(
    own: Patches, point: tuple[float, float], other: Patches
) -> tuple[tuple[float, float], float]:
    """The point of `other` that is most like `point`, both in shares, and their cosine."""
    rows, columns, _ = own.tokens.shape
    part = _with_surroundings(own)[int(point[1] * rows), int(point[0] * columns)]
    cosines = _with_surroundings(other) @ part
    return peak(cosines), float(cosines.max())


def _with_surroundings(patches: Patches) -> Floats:
    """A lone cell of fur matches fur anywhere."""
    return unit(ndimage.gaussian_filter(patches.tokens, (0.7, 0.7, 0), mode="nearest"))
