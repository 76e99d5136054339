import itertools
import struct

import numpy as np
import pytest
from photos.sample_photos import difference, encoded, scene
from PIL import Image, ImageCms

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
RED_AND_BLUE_SWAPPED = (
    SRGB.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
)


def profile_of_grey_inks():
    """A CMYK profile in which any ink is black: a table from the 16 corners of CMYK to Lab."""
    ramp = bytes(range(256))
    corners = itertools.product((0, 1), repeat=4)
    grid = b"".join(bytes([0 if any(inks) else 255, 128, 128]) for inks in corners)
    identity = struct.pack(">9i", *(np.eye(3, dtype=int).ravel() << 16))
    table = b"mft1\0\0\0\0" + bytes([4, 3, 2, 0]) + identity + ramp * 4 + grid + ramp * 3
    header = struct.pack(">I4x4s12s12x4s88x", 144 + len(table), b"\2", b"prtrCMYKLab ", b"acsp")
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize(
    ("mode", "file_format"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF"), ("P", "PNG")]
)
def test_other_colour_modes_look_like_the_rgb_original(opened, mode, file_format):
    photo = opened(encoded(scene().convert(mode, palette=Image.Palette.ADAPTIVE), file_format))
    assert difference(photo.pixels(), scene()) < 4
    assert difference(photo.pixels(32), scene(48, 32)) < 4


@pytest.mark.parametrize(("mode", "file_format"), [("L", "JPEG"), ("LA", "PNG"), ("1", "TIFF")])
def test_greyscale_becomes_rgb(opened, mode, file_format):
    grey = scene().convert(mode)
    assert difference(opened(encoded(grey, file_format)).pixels(), grey.convert("RGB")) < 2


@pytest.mark.parametrize(
    ("dtype", "white", "file_format"),
    [
        ("<u2", 65535, "PNG"),
        ("<u2", 65535, "TIFF"),
        (">u2", 65535, "TIFF"),
        ("<u2", 4095, "TIFF"),
        ("<i4", 65535, "TIFF"),
        ("<f4", 1, "TIFF"),
    ],
)
def test_deep_greyscale_is_rescaled(opened, dtype, white, file_format):
    grey = scene().convert("L")
    deep = Image.fromarray((np.asarray(grey) / 255 * white).astype(dtype))
    assert difference(opened(encoded(deep, file_format)).pixels(), grey.convert("RGB")) < 1


@pytest.mark.parametrize("min_side", [None, 2])
@pytest.mark.parametrize(
    ("mode", "colour", "options", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), {}, (255, 255, 255)),
        ("RGBA", (255, 0, 0, 51), {}, (255, 204, 204)),
        ("LA", (0, 0), {}, (255, 255, 255)),
        ("P", 0, {"transparency": 0}, (255, 255, 255)),
        ("RGB", (1, 2, 3), {"transparency": (1, 2, 3)}, (255, 255, 255)),
    ],
)
def test_transparency_is_composited_on_white(opened, mode, colour, options, expected, min_side):
    photo = opened(encoded(Image.new(mode, (8, 8), colour), "PNG", **options))
    assert photo.pixels(min_side).getpixel((0, 0)) == expected


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF"])
def test_a_profile_is_applied_and_is_part_of_the_picture(opened, file_format):
    photo = opened(encoded(scene(), file_format, icc_profile=RED_AND_BLUE_SWAPPED))
    assert difference(photo.pixels(), Image.merge("RGB", scene().split()[::-1])) < 5
    assert photo.digest != opened(encoded(scene(), file_format)).digest


def test_a_cmyk_profile_is_applied(opened):
    cyan = Image.new("CMYK", (8, 8), (255, 0, 0, 0))
    photo = opened(encoded(cyan, "TIFF", icc_profile=profile_of_grey_inks()))
    assert max(photo.pixels().getpixel((0, 0))) < 10


@pytest.mark.parametrize("profile", [SRGB, b"not a profile", SRGB[:200]], ids=len)
def test_an_srgb_or_broken_profile_changes_nothing(opened, profile):
    tagged, plain = opened(encoded(scene(), icc_profile=profile)), opened(encoded(scene()))
    assert tagged.digest == plain.digest
    assert difference(tagged.pixels(), plain.pixels()) == 0


def test_a_profile_for_another_colour_space_is_ignored(opened):
    photo = opened(encoded(scene(), "PNG", icc_profile=profile_of_grey_inks()))
    assert difference(photo.pixels(), scene()) == 0
