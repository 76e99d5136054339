import io

import numpy as np
import pytest
from PIL import Image, ImageCms
from quiz.toy_quiz import picture

from finename.datasets.labelled import Box
from finename.photos.loader import photo_from_bytes
from finename.quiz.formats.jpegs import plain_jpeg

WIDE = picture(0, 64).resize((64, 40))
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def saved(image, kind="JPEG", orientation=1, **options):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112], exif[0x010F] = orientation, "secret camera"
    image.save(file, kind, exif=exif, **options)
    return file.getvalue()


def pixels(jpeg):
    return np.asarray(Image.open(io.BytesIO(jpeg)), dtype=int)


@pytest.mark.parametrize("options", [{}, {"icc_profile": SRGB}, {"progressive": True}])
def test_an_ordinary_jpeg_loses_its_metadata_and_keeps_its_very_pixels(options):
    data = saved(WIDE, quality=60, **options)

    assert b"secret" not in plain_jpeg(data)
    assert np.array_equal(pixels(plain_jpeg(data)), pixels(data))


@pytest.mark.parametrize(
    "data",
    [
        *(saved(WIDE, orientation=turn) for turn in (3, 6)),
        *(saved(WIDE.convert(mode)) for mode in ("L", "CMYK")),
        saved(WIDE, keep_rgb=True),
        saved(WIDE, "PNG"),
    ],
    ids=["upside down", "on its side", "grey", "CMYK", "coded as RGB", "PNG"],
)
def test_any_other_photo_looks_as_it_should_and_is_converted_only_once(data):
    jpeg = plain_jpeg(data)

    upright = np.asarray(photo_from_bytes(data, "").pixels())
    assert np.abs(pixels(jpeg) - upright).mean() < 4
    assert b"secret" not in jpeg
    assert plain_jpeg(jpeg) == jpeg


def test_a_large_photo_is_reduced():
    assert pixels(plain_jpeg(saved(WIDE.resize((2048, 512))))).shape == (256, 1024, 3)


@pytest.mark.parametrize(("orientation", "shape"), [(1, (30, 64, 3)), (6, (64, 30, 3))])
def test_a_banner_is_cropped_off_where_the_file_has_it(orientation, shape):
    image = Image.new("RGB", (64, 40), "white")
    image.paste("black", (0, 30, 64, 40))

    kept = pixels(plain_jpeg(saved(image, "PNG", orientation), crop=Box(0, 0, 64, 30)))

    assert kept.shape == shape
    assert kept.min() > 250
