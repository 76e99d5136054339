"""Bring samples of more than 8 bits down to 8."""

import numpy as np

# Scientific cameras put 8, 10 or 12 bits in a 16-bit file. On the full scale they would be black.
_WHITE_LEVELS = (255, 1023, 4095, 65535)
# In floating point, white is 1, though highlights may go a few stops over it.
_BRIGHTEST_FLOAT_HIGHLIGHT = 16
_ROWS_PER_BAND = 256


def white_level(samples: np.ndarray) -> float:
    """Judge from the brightest sample which value stands for white."""
    if samples.dtype.kind == "f":
        peak = float(samples.max(initial=0, where=np.isfinite(samples)))
        if peak <= _BRIGHTEST_FLOAT_HIGHLIGHT:
            return 1.0
        return next((level for level in _WHITE_LEVELS if peak <= level), peak)
    largest = int(samples.max(initial=0))
    levels = (*_WHITE_LEVELS, *(2**bits - 1 for bits in range(18, 65, 2)))
    return min(next(level for level in levels if largest <= level), np.iinfo(samples.dtype).max)


def rescale(samples: np.ndarray, white: float) -> np.ndarray:
    """Map 0 to `white` onto bytes. What is negative or not a number becomes 0."""
    result = np.empty(samples.shape, np.uint8)
    # In bands, so that a huge image is never in memory twice.
    for top in range(0, len(samples), _ROWS_PER_BAND):
        rows = slice(top, top + _ROWS_PER_BAND)
        band = np.nan_to_num(samples[rows].astype(np.float32), copy=False, posinf=0, neginf=0)
        result[rows] = np.rint(np.clip(band * (255 / white), 0, 255))
    return result
