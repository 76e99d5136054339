"""The two kinds that one class may hold."""

import numpy as np

from finename.arrays import Floats, Ints, unit
from finename.errors import FinenameError

# The direction is found on this many photos, since a class may hold most of a large run.
_SAMPLE = 600


def halves(vectors: Floats, rows: Ints) -> tuple[Ints, Ints]:
    """`rows`, cut across the direction in which they differ most.

    The larger half comes first, and each starts with its clearest photos. Neither is empty.
    """
    if len(rows) < 2:
        raise FinenameError("A class needs two photos or subjects to be split.")
    sample = vectors[rows[:: 1 + (len(rows) - 1) // _SAMPLE]]
    centre = sample.mean(axis=0)
    # At unit length, one stray photo cannot become a half by itself.
    spread = unit(sample - centre)
    direction = np.linalg.eigh(spread @ spread.T).eigenvectors[:, -1] @ spread
    places = (vectors @ direction)[rows] - centre @ direction
    in_order = rows[np.argsort(places, kind="stable")]
    cut = int(np.clip(np.count_nonzero(places < 0), 1, len(rows) - 1))
    low, high = in_order[:cut], in_order[cut:][::-1]
    return (low, high) if len(low) >= len(high) else (high, low)
