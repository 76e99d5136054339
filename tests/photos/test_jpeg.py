import io

import pytest
from photos.sample_photos import difference, encoded, exif, noise, scene
from PIL import Image
from PIL.ExifTags import Base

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


def test_lower_quality_is_smaller():
    assert len(encode_jpeg(noise(), 256, quality=40)) < len(encode_jpeg(noise(), 256))
