import struct
import zlib

import pytest
from photos.sample_photos import encoded, scene
from PIL import Image

from finename.photos.loader import PhotoError, open_photo


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("width", "height"), [(12_000, 8_400), (16_320, 12_240)])
def test_photos_of_100_and_200_megapixels_are_decoded_reduced(opened, width, height):
    photo = opened(encoded(Image.new("L", (width, height), 90)))
    assert (photo.width, photo.height) == (width, height)
    assert 224 <= photo.pixels(224).height < 448
    assert photo.pixels(224).getpixel((5, 5)) == (90, 90, 90)


@pytest.mark.parametrize("file_format", ["JPEG", "TIFF"])
def test_a_huge_photo_is_reduced_even_when_no_size_is_asked_for(opened, file_format):
    photo = opened(encoded(Image.new("L", (8_000, 6_400), 90), file_format))
    assert photo.pixels().size == (4_000, 3_200)


def png_that_claims(side):
    data = encoded(scene(), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def jpeg_that_claims(side):
    data = encoded(scene())
    size_at = data.index(b"\xff\xc0") + 5
    return data[:size_at] + struct.pack(">HH", side, side) + data[size_at + 4 :]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [18_000, 60_000])
@pytest.mark.parametrize("bomb", [png_that_claims, jpeg_that_claims])
def test_a_bomb_is_refused_by_its_header(opened, bomb, side):
    with pytest.raises(PhotoError, match="limit of 300 megapixels"):
        opened(bomb(side))


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "video.jpg").open("wb") as file:
        file.truncate(2_000_000_001)
    with pytest.raises(PhotoError, match="limit of 2 GB"):
        open_photo(tmp_path / "video.jpg")
