import io

import numpy as np
import pytest
import tifffile
from photos.sample_photos import difference, encoded, scene
from PIL import Image, ImageCms
from PIL.ExifTags import Base

from finename.photos.loader import PhotoError

RGB = np.asarray(scene()) / 255
GREY = np.asarray(scene().convert("L"))[..., None] / 255
ALPHA = np.full_like(GREY, 0.6)
DEEP = np.asarray(scene(), np.uint16) * 257
# The stored bands, their meaning, the extra samples, and what is seen on white.
KINDS = {
    "grey": ([GREY], "minisblack", [], GREY),
    "inverted": ([1 - GREY], "miniswhite", [], GREY),
    "grey, alpha": ([GREY, ALPHA], "minisblack", [2], GREY * 0.6 + 0.4),
    "grey, premultiplied": ([GREY * 0.6, ALPHA], "minisblack", [1], GREY * 0.6 + 0.4),
    "rgb": ([RGB], "rgb", [], RGB),
    "rgb, alpha": ([RGB, ALPHA], "rgb", [2], RGB * 0.6 + 0.4),
    "rgb, premultiplied": ([RGB * 0.6, ALPHA], "rgb", [1], RGB * 0.6 + 0.4),
    "rgb, infrared": ([RGB, ALPHA], "rgb", [0], RGB),
    "cmyk": ([1 - RGB, 0 * GREY], "separated", [], RGB),
}
WHITES = [
    *(("u1", 255), ("<u2", 65535), (">u2", 65535), ("u2", 4095), ("i2", 32767)),
    *(("u4", 2**32 - 1), ("f2", 1), ("<f4", 1), (">f4", 1), ("f8", 1)),
]


def tiff(samples, photometric="rgb", **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, samples, photometric=photometric, **options)
    return buffer.getvalue()


def with_tags(data, **values):
    buffer = io.BytesIO(data)
    with tifffile.TiffFile(buffer) as file:
        for name, value in values.items():
            file.pages.first.tags[name].overwrite(value)
    return buffer.getvalue()


def lzw(samples):
    """Pillow cannot write 16-bit colour, so it compresses the same bytes as wide 8-bit grey."""
    height, width, _ = samples.shape
    rows = Image.fromarray(samples.astype("<u2").view(np.uint8).reshape(height, -1))
    packed = encoded(rows, "TIFF", compression="tiff_lzw")
    with tifffile.TiffFile(io.BytesIO(packed)) as file:
        (start,), (size,) = file.pages.first.dataoffsets, file.pages.first.databytecounts
    strips = iter([packed[start : start + size]])
    data = tiff(strips, shape=(height, width, 3), dtype="<u2", compression="zlib")
    return with_tags(data, Compression=tifffile.COMPRESSION.LZW)


@pytest.mark.parametrize(("dtype", "white"), WHITES)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_sample_gives_the_picture(opened, kind, dtype, white):
    bands, photometric, extra, seen = KINDS[kind]
    samples = (np.dstack(bands) * white).astype(dtype)
    layouts = {"contig": samples, "separate": np.moveaxis(samples, 2, 0)}
    for layout, stored in layouts.items() if samples.shape[2] > 1 else [(None, samples[..., 0])]:
        for compression in (None, "zlib"):
            options = {"planarconfig": layout, "extrasamples": extra, "compression": compression}
            pixels = np.asarray(opened(tiff(stored, photometric, **options)).pixels())
            assert np.abs(pixels - seen * 255).max() < 4, options


def test_12_bit_colour_may_have_16_bit_alpha(opened):
    samples = np.dstack([RGB * 4095, ALPHA * 0 + 65535]).astype(np.uint16)
    assert difference(opened(tiff(samples, extrasamples=[2])).pixels(), scene()) == 0


def test_16_bit_colour_is_one_photo_however_it_is_laid_out(opened):
    planar = tiff(np.moveaxis(DEEP, 2, 0), planarconfig="separate")
    files = [tiff(DEEP), lzw(DEEP), planar, tiff(DEEP, bigtiff=True, byteorder=">")]
    assert {opened(data).digest for data in files} == {opened(encoded(scene(), "PNG")).digest}


@pytest.mark.parametrize("bigtiff", [False, True])
def test_floating_point_colour_is_turned_upright(opened, bigtiff):
    tags = [(Base.Orientation, "H", 1, 6, True)]
    photo = opened(tiff(RGB.astype("f4"), extratags=tags, bigtiff=bigtiff))
    assert difference(photo.pixels(), scene().transpose(Image.Transpose.ROTATE_270)) == 0


def test_floating_point_colour_keeps_its_camera_and_profile(opened):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    tags = [(Base.Model, "s", 0, "Axiocam", True)]
    photo = opened(tiff(RGB[..., ::-1].astype("f4"), extratags=tags, iccprofile=swapped))
    assert photo.camera == "Axiocam"
    assert difference(photo.pixels(), scene()) < 5


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (lzw(DEEP >> 4), "save it uncompressed"),
        (tiff(DEEP, "cielab"), "unsupported kind of TIFF"),
        (tiff(GREY[..., 0].astype("c8"), "minisblack"), "unsupported kind of TIFF"),
        (with_tags(tiff(DEEP), BitsPerSample=(14, 14, 14)), "unsupported kind of TIFF"),
        (with_tags(tiff(RGB), ImageWidth=18_000, ImageLength=18_000), "300 megapixels"),
        (with_tags(tiff(RGB), ImageWidth=12_000, ImageLength=12_000), "limit of 2 GB"),
        (with_tags(tiff(RGB, compression="zlib"), ImageLength=640), "damaged"),
        (tiff(RGB)[:-1000], "damaged"),
        (tiff(RGB, compression="zlib")[:-20], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_rightly_is_refused(opened, data, reason):
    with pytest.raises(PhotoError, match=reason):
        opened(data)
