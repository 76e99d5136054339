"""How well confidence tells right labels from wrong ones."""

import numpy as np

from finename.arrays import Floats, Mask


def expected_calibration_error(confidence: Floats, right: Mask, bins: int = 15) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    if not len(confidence) or confidence.min() < 0 or confidence.max() > 1:
        raise ValueError("confidence must hold at least one value, and all between 0 and 1")
    bin_of = np.maximum(np.ceil(confidence * bins).astype(int) - 1, 0)
    return float(np.abs(np.bincount(bin_of, confidence - right)).sum() / len(confidence))


def accuracy_of_surer_half(confidence: Floats, right: Mask) -> float:
    surest_first = np.argsort(-confidence, kind="stable")
    return float(right[surest_first[: (len(right) + 1) // 2]].mean())
