"""The array types, and the two helpers, that every layer uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale each vector along the last axis to length 1. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.maximum(lengths, 1e-12)
    return scaled


def blocks(count: int, width: int) -> list[slice]:
    """Slices of `count` rows, so short that a table of `width` columns takes about 16 MB."""
    step = max(1, 4_000_000 // max(width, 1))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]
