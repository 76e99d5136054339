"""FGSM and PGD under the L-infinity norm, on pixels from 0 to 1."""

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp

from finename.arrays import Floats, Mask

# The gradient of the loss at some pixels.
Gradient = Callable[[Floats], Floats]
_NUDGE = 1e-3


def fgsm(pixels: Floats, gradient: Gradient, radius: float) -> Floats:
    return _within(pixels + radius * np.sign(gradient(pixels)), pixels, radius)


def pgd(
    pixels: Floats, gradient: Gradient, radius: float, steps: int, random: np.random.Generator
) -> Floats:
    """From a random start, in steps of a quarter of the radius."""
    moved = _within(pixels + random.uniform(-radius, radius, pixels.shape), pixels, radius)
    for _ in range(steps):
        moved = _within(moved + radius / 4 * np.sign(gradient(moved)), pixels, radius)
    return moved


def random_signs(pixels: Floats, radius: float, random: np.random.Generator) -> Floats:
    """The control: every pixel moves as far as under FGSM, with no aim."""
    return _within(pixels + radius * random.choice([-1, 1], pixels.shape), pixels, radius)


def loss_slope(scores: Callable[[Floats], Floats], is_own: Mask, vector: Floats) -> Floats:
    """The gradient at `vector` of the log odds against the classes `is_own`.

    It points as that of the cross-entropy does, and does not vanish where a classifier is sure.
    Classifiers are plain NumPy, so it is taken by central differences.
    """
    nudges = _NUDGE * np.eye(len(vector), dtype=vector.dtype)
    logits = scores(np.vstack([vector + nudges, vector - nudges])).astype(np.float64)
    with np.errstate(invalid="ignore"):
        losses = logsumexp(logits[:, ~is_own], axis=1) - logsumexp(logits[:, is_own], axis=1)
        slope = (losses[: len(vector)] - losses[len(vector) :]) / (2 * _NUDGE)
    # Where the photo's class is out of the question, there is nothing more to gain.
    return np.where(np.isfinite(slope), slope, 0)


def _within(moved: Floats, pixels: Floats, radius: float) -> Floats:
    return moved.clip(pixels - radius, pixels + radius).clip(0, 1)
