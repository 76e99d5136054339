import io

import pytest
from photos.sample_photos import difference, encoded, exif, noise, scene
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from finename.photos.jpeg import encode_jpeg


@pytest.mark.parametrize(
    ("size", "expected"),
    [((400, 200), (100, 50)), ((200, 400), (50, 100)), ((60, 40), (60, 40)), ((999, 1), (100, 1))],
)
def test_it_shrinks_to_the_long_side_and_never_enlarges(size, expected):
    assert Image.open(io.BytesIO(encode_jpeg(scene(*size), 100))).size == expected


def test_the_picture_survives():
    assert difference(Image.open(io.BytesIO(encode_jpeg(scene(192, 128), 96))), scene()) < 5


def test_the_bytes_depend_on_the_pixels_alone():
    data = encoded(scene(), exif=exif({Base.Artist: "Ana"}), comment=b"at the nest", xmp=b"<x/>")
    tagged = Image.open(io.BytesIO(data))
    bare = Image.frombytes("RGB", tagged.size, tagged.tobytes())
    assert encode_jpeg(tagged, 999) == encode_jpeg(bare, 999)
    assert tagged.info["comment"] == b"at the nest"


def test_an_upload_is_an_upright_rgb_jpeg_that_holds_no_location(opened):
    position = {
        GPS.GPSLatitudeRef: "N",
        GPS.GPSLatitude: (55.0, 8.0, 0.0),
        GPS.GPSLongitudeRef: "E",
        GPS.GPSLongitude: (8.0, 31.0, 0.0),
    }
    tags = exif({Base.Orientation: 6, IFD.GPSInfo: position})
    photo = opened(encoded(scene(3072, 2048).convert("CMYK"), exif=tags))
    assert photo.latitude is not None

    upload = Image.open(io.BytesIO(encode_jpeg(photo.pixels(1024), 1024)))

    assert (upload.format, upload.mode, dict(upload.getexif())) == ("JPEG", "RGB", {})
    assert difference(upload, scene(1024, 683).rotate(-90, expand=True)) < 5


def test_lower_quality_is_smaller():
    assert len(encode_jpeg(noise(), 256, quality=40)) < len(encode_jpeg(noise(), 256))
