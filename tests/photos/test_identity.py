import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from photos.sample_photos import difference, encoded, exif, noise, scene, segment
from PIL import Image
from PIL.ExifTags import Base


def test_a_copy_under_another_name_is_the_same_photo(opened):
    data = encoded(scene())
    assert opened(data, "a.jpg") == opened(data, "a (copy).JPEG") != opened(encoded(noise()))


@pytest.mark.parametrize("orientation", [2, 5, 6, 8])
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_edited_metadata_leaves_the_digest(opened, file_format, orientation):
    tags = exif({Base.Orientation: orientation, Base.Artist: "Ana"})
    edited = opened(encoded(scene(), file_format, exif=tags, xmp=b"<x/>", comment=b"nice"))
    assert edited.digest == opened(encoded(scene(), file_format), "moved.jpg").digest
    assert edited.orientation == orientation


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF"])
def test_new_pixels_change_the_digest(opened, file_format):
    retouched = scene()
    retouched.paste("black", (92, 60, 96, 64))
    before, after = (opened(encoded(image, file_format)) for image in (scene(), retouched))
    assert before.digest != after.digest


def test_the_same_bytes_in_another_shape_or_palette_are_another_picture(opened):
    red, blue = Image.new("P", (4, 6)), Image.new("P", (4, 6))
    red.putpalette([255, 0, 0])
    blue.putpalette([0, 0, 255])
    images = [red, blue, Image.new("L", (4, 6)), Image.new("L", (6, 4))]
    assert len({opened(encoded(image, "PNG")).digest for image in images}) == 4


def test_the_last_scan_of_a_progressive_jpeg_counts(opened):
    data = encoded(noise(), progressive=True)
    without_last_scan = data[: data.rindex(b"\xff\xda")] + b"\xff\xd9"
    assert opened(data).digest != opened(without_last_scan).digest


def test_the_end_marker_of_a_thumbnail_does_not_end_the_photo(opened):
    data = encoded(noise())
    tagged = data[:2] + segment(0xE1, encoded(scene(16, 16))) + data[2:]
    assert opened(tagged).digest == opened(data).digest
    assert opened(tagged[:-999]).truncated


def test_an_mpo_is_its_first_picture(opened):
    photo = opened(encoded(scene(), "MPO", save_all=True, append_images=[noise()]))
    assert photo.digest == opened(encoded(scene())).digest
    assert difference(photo.pixels(), scene()) < 5


@settings(
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    options=st.sampled_from([{}, {"progressive": True}, {"restart_marker_blocks": 1}]),
    marker=st.sampled_from([0xE1, 0xE2, 0xED, 0xFE]),
    payload=st.lists(st.sampled_from([b"\xff\xd9", b"\xff\xda", b"\xff", b"a"])).map(b"".join),
    trailer=st.binary() | st.just(b"\0\0\0\x18ftypmp42\xff\xda\xff\xd9"),
)
def test_no_segment_or_trailer_changes_a_jpeg(opened, options, marker, payload, trailer):
    data = encoded(noise(32, 32), **options)
    last_scan = data.rindex(b"\xff\xda")
    edited = opened(data[:last_scan] + segment(marker, payload) + data[last_scan:] + trailer)
    assert edited == opened(data)
    assert edited.pixels().tobytes() == opened(data).pixels().tobytes()
