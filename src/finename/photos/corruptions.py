"""The everyday damage of ImageNet-C (Hendrycks and Dietterich, arXiv 1903.12261)."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

from finename.arrays import Floats

SEVERITIES = (1, 3, 5)


def as_shares(picture: Image.Image) -> Floats:
    """(height, width, 3), from 0 to 1."""
    return np.asarray(picture, dtype=np.float32) / 255


def as_picture(shares: Floats) -> Image.Image:
    return Image.fromarray(np.rint(255 * shares.clip(0, 1)).astype(np.uint8))


def _noise(picture: Image.Image, deviation: float) -> Image.Image:
    shares = as_shares(picture)
    return as_picture(shares + np.random.default_rng(0).normal(0, deviation, shares.shape))


def _blur(picture: Image.Image, deviation: float) -> Image.Image:
    return picture.filter(ImageFilter.GaussianBlur(deviation))


def _contrast(picture: Image.Image, factor: float) -> Image.Image:
    shares = as_shares(picture)
    mean = shares.mean(axis=(0, 1))
    return as_picture(mean + factor * (shares - mean))


def _jpeg(picture: Image.Image, quality: float) -> Image.Image:
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=int(quality))
    return Image.open(encoded).convert("RGB")


def _pixelation(picture: Image.Image, scale: float) -> Image.Image:
    small = (round(picture.width * scale), round(picture.height * scale))
    return picture.resize(small, Image.Resampling.BOX).resize(picture.size, Image.Resampling.BOX)


# With the strength at each of `SEVERITIES`.
_CORRUPTIONS: dict[str, tuple[Callable[[Image.Image, float], Image.Image], tuple[float, ...]]] = {
    "noise": (_noise, (0.08, 0.18, 0.38)),
    "blur": (_blur, (1, 3, 6)),
    "contrast": (_contrast, (0.4, 0.2, 0.05)),
    "jpeg": (_jpeg, (25, 15, 7)),
    "pixelation": (_pixelation, (0.6, 0.4, 0.25)),
}
CORRUPTIONS = tuple(_CORRUPTIONS)


def corrupted(picture: Image.Image, corruption: str, severity: int) -> Image.Image:
    corrupt, strengths = _CORRUPTIONS[corruption]
    return corrupt(picture, strengths[SEVERITIES.index(severity)])
