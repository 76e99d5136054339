"""Bring every kind of pixel to 8-bit sRGB."""

import functools
import io

import numpy as np
from PIL import Image, ImageCms

_MODE_OF_COLOUR_SPACE = {"RGB ": "RGB", "CMYK": "CMYK"}

# Scientific cameras put 8, 10 or 12 bits in a 16-bit file. On the full scale they would be black.
_WHITE_LEVELS = (255, 1023, 4095, 65535)
# In floating point, white is 1, though highlights may go a few stops over it.
_BRIGHTEST_FLOAT_HIGHLIGHT = 16
_ROWS_PER_BAND = 256


def to_eight_bits(image: Image.Image) -> Image.Image:
    """Convert to a mode whose pixels can be averaged: L, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        return _rescale_deep_grey(image)
    if image.has_transparency_data:
        mode = "RGBA"
    elif image.mode in ("1", "L"):
        mode = "L"
    else:
        mode = "CMYK" if image.mode == "CMYK" else "RGB"
    return image if image.mode == mode else image.convert(mode)


def to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """Make a new RGB image from the result of `to_eight_bits`, on white where it is transparent."""
    alpha = image.getchannel("A") if image.mode == "RGBA" else None
    if alpha is not None:
        image = image.convert("RGB")
    transform = _transform_to_srgb(profile)
    if transform is not None and transform.input_mode == image.mode:
        image = transform.apply(image)
    else:
        image = image.convert("RGB")
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return image


def effective_profile(image: Image.Image) -> bytes:
    """Give the embedded ICC profile, or no bytes if it is absent, unusable or only says sRGB."""
    profile = image.info.get("icc_profile")
    return profile if isinstance(profile, bytes) and _transform_to_srgb(profile) else b""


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


def _rescale_deep_grey(image: Image.Image) -> Image.Image:
    """Rescale 16-bit, 32-bit or floating-point grey, which `Image.convert` would clip to white."""
    samples = np.asarray(image)
    return Image.fromarray(rescale(samples, white_level(samples)))


# A folder holds only a few profiles, and building a transform costs more than applying one.
@functools.lru_cache(maxsize=32)
def _transform_to_srgb(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    if not profile:
        return None
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(
            source,
            ImageCms.createProfile("sRGB"),
            _MODE_OF_COLOUR_SPACE[source.profile.xcolor_space],
            "RGB",
            # Without its one-pixel cache, a transform is safe to share between threads.
            flags=ImageCms.Flags.NOCACHE,
        )
    except (OSError, KeyError, ValueError, ImageCms.PyCMSError):
        return None
    return None if _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Recognise sRGB by its effect, since its many profiles share neither bytes nor a name."""
    if transform.input_mode != "RGB":
        return False
    levels = (40, 128, 220)
    colours = np.array([[(r, g, b) for r in levels for g in levels for b in levels]], np.uint8)
    converted = np.asarray(transform.apply(Image.fromarray(colours)), dtype=np.int16)
    return bool(np.abs(converted - colours).max() <= 2)
