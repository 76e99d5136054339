"""Bring every kind of pixel to 8-bit sRGB."""

import functools
import io

import numpy as np
from PIL import Image, ImageCms

from finename.photos.depth import rescale, white_level

_MODE_OF_COLOUR_SPACE = {"RGB ": "RGB", "CMYK": "CMYK"}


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
