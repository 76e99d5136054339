import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from photos.sample_photos import difference, encoded, exif, noise, scene
from PIL import Image, ImageOps
from PIL.ExifTags import Base

from finename.photos.loader import PhotoError, open_photo

FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "JPEG2000"]


@pytest.mark.parametrize("file_format", FORMATS)
def test_every_format_is_read_by_its_content_whatever_its_name(opened, file_format):
    photo = opened(encoded(scene(), file_format), 'café, "鳥" 1.JPG')
    assert (photo.width, photo.height, photo.truncated) == (96, 64, False)
    assert difference(photo.pixels(), scene()) < 5


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
def test_pixels_are_upright(opened, file_format, orientation):
    tags = exif({Base.Orientation: orientation})
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(scene(), "PNG", exif=tags))))
    photo = opened(encoded(scene(), file_format, exif=tags))
    assert (photo.width, photo.height) == upright.size
    assert difference(photo.pixels(), upright) < 5
    assert Base.Orientation not in photo.pixels().getexif()


@pytest.mark.parametrize("file_format", ["JPEG", "PNG"])
@pytest.mark.parametrize(
    ("min_side", "size"),
    [(None, (640, 400)), (999, (640, 400)), (201, (640, 400)), (200, (320, 200)), (20, (40, 25))],
)
def test_reducing_keeps_the_short_side(opened, file_format, min_side, size):
    pixels = opened(encoded(scene(640, 400), file_format)).pixels(min_side)
    assert difference(pixels, scene(*size)) < 8


@pytest.mark.parametrize("file_format", ["JPEG", "PNG"])
def test_each_call_gives_a_fresh_image(opened, file_format):
    photo = opened(encoded(scene(), file_format))
    photo.pixels(8)
    photo.pixels().paste("black", (0, 0, 96, 64))
    assert difference(photo.pixels(), scene()) < 5


def test_the_file_is_read_only_once(opened, tmp_path):
    photo = opened(encoded(scene()))
    (tmp_path / "photo.jpg").unlink()
    assert difference(photo.pixels(), scene()) < 5


@pytest.mark.parametrize("padding", [b"", b"\0" * 5000, b"\xff" * 5000], ids=["none", "00", "ff"])
def test_a_truncated_jpeg_is_flagged_and_gives_what_is_there(opened, padding):
    data = encoded(noise())
    whole, cut = opened(data), opened(data[: len(data) // 2] + padding)
    top = (0, 0, 256, 96)
    assert cut.truncated
    assert cut.digest != whole.digest
    assert difference(cut.pixels().crop(top), whole.pixels().crop(top)) == 0


def test_a_progressive_jpeg_can_break_off_anywhere_after_its_first_scan_starts(opened):
    data = encoded(scene(), progressive=True)
    for length in range(data.index(b"\xff\xda") + 16, len(data), 7):
        photo = opened(data[:length])
        assert photo.truncated
        assert photo.pixels().size == (96, 64)


def test_a_jpeg_that_runs_into_another_file_is_truncated(opened):
    photo = opened(encoded(noise())[:20_000] + encoded(scene()))
    assert photo.truncated
    assert photo.pixels().size == (256, 256)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        pytest.param(b"", "empty file", id="empty"),
        pytest.param(b"<html>Not found</html>", "not an image", id="html"),
        pytest.param(b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an", id="eps"),
        pytest.param(encoded(scene())[:200], "ends before its picture", id="header-only"),
        pytest.param(encoded(noise(), "PNG")[:9000], "damaged", id="half-a-png"),
    ],
)
def test_a_broken_file_gives_a_reason_without_its_path(opened, data, reason):
    with pytest.raises(PhotoError, match=reason) as caught:
        opened(data)
    assert "photo.jpg" not in str(caught.value)


def test_a_missing_file_or_a_folder_gives_a_reason(tmp_path):
    with pytest.raises(PhotoError, match="cannot read the file"):
        open_photo(tmp_path / "gone.jpg")
    with pytest.raises(PhotoError, match="not a regular file"):
        open_photo(tmp_path)


def test_threads_do_not_affect_each_other(tmp_path):
    jpeg, png = encoded(noise()), encoded(noise(), "PNG")
    paths = [tmp_path / f"{index}.jpg" for index in range(4)]
    for path, data in zip(paths, [jpeg, jpeg[:9000], png, png[:9000]], strict=True):
        path.write_bytes(data)

    def outcome(path):
        try:
            return open_photo(path).pixels(64).tobytes()
        except PhotoError:
            return None

    alone = [outcome(path) for path in paths]
    assert [result is None for result in alone] == [False, False, False, True]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outcome, paths * 10)) == alone * 10


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF", "WEBP"])
@settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(damage=st.dictionaries(st.integers(0, 999), st.integers(0, 255), max_size=4))
def test_damage_gives_pixels_or_a_photo_error(opened, file_format, damage):
    data = bytearray(encoded(scene(16, 16), file_format, exif=exif({Base.Orientation: 6})))
    for position, byte in damage.items():
        data[position % len(data)] = byte
    try:
        pixels = opened(bytes(data)).pixels(8)
    except PhotoError:
        return
    assert pixels.mode == "RGB"
