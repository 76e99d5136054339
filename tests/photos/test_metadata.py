import pytest
from photos.sample_photos import encoded, exif, scene
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

SANTIAGO = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (33.0, 27.0, 0.0),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (70.0, 39.0, 36.0),
}


@pytest.fixture
def tagged(opened):
    return lambda tags, file_format="JPEG": opened(encoded(scene(), file_format, exif=exif(tags)))


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF"])
def test_time_place_and_camera_are_read(tagged, file_format):
    time = {Base.DateTimeOriginal: "2024:05:17 06:30:00", Base.OffsetTimeOriginal: "-04:00"}
    tags = {Base.Make: "Apple", Base.Model: "iPhone 15", IFD.Exif: time, IFD.GPSInfo: SANTIAGO}
    photo = tagged(tags, file_format)
    assert photo.taken_at == "2024-05-17T06:30:00-04:00"
    assert (photo.latitude, photo.longitude) == pytest.approx((-33.45, -70.66))
    assert photo.camera == "Apple iPhone 15"


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("block", [b"", b"Exif\0\0junk", b"Exif\0\0II*\0\x08\0\0\0\xff\xff"])
def test_absent_or_damaged_exif_gives_no_fields(opened, block):
    photo = opened(encoded(scene(), exif=block))
    assert (photo.orientation, photo.taken_at, photo.latitude, photo.camera) == (1, *[None] * 3)


@pytest.mark.parametrize("orientation", [0, 9])
def test_an_invalid_orientation_is_upright(tagged, orientation):
    assert tagged({Base.Orientation: orientation}).orientation == 1


def test_a_blank_offset_is_left_out(tagged):
    time = {Base.DateTimeOriginal: "2024:05:17 06:30:00", Base.OffsetTimeOriginal: "   :  "}
    assert tagged({IFD.Exif: time}).taken_at == "2024-05-17T06:30:00"


@pytest.mark.parametrize(
    "day", ["0000:00:00", "    :  :  ", "2023:02:30", "1970:01:01", "1601:01:01", "2999:01:01"]
)
def test_a_nonsense_date_is_none(tagged, day):
    assert tagged({IFD.Exif: {Base.DateTimeOriginal: f"{day} 00:00:00"}}).taken_at is None


def test_the_time_of_an_edit_is_not_the_time_taken(tagged):
    assert tagged({Base.DateTime: "2024:05:17 06:30:00"}).taken_at is None


@pytest.mark.parametrize(
    "change",
    [
        {GPS.GPSLatitude: (0.0, 0.0, 0.0), GPS.GPSLongitude: (0.0, 0.0, 0.0)},
        {GPS.GPSLatitude: (91.0, 0.0, 0.0)},
        {GPS.GPSLatitude: (IFDRational(0, 0),) * 3},
        {GPS.GPSLongitudeRef: ""},
        {GPS.GPSStatus: "V"},
    ],
)
def test_a_nonsense_position_is_none(tagged, change):
    photo = tagged({IFD.GPSInfo: SANTIAGO | change})
    assert (photo.latitude, photo.longitude) == (None, None)


@pytest.mark.parametrize(
    ("make", "model", "camera"),
    [("NIKON CORPORATION", "NIKON D850", "NIKON D850"), ("RECONYX \0\0", "", "RECONYX")],
)
def test_the_camera_is_named_once(tagged, make, model, camera):
    assert tagged({Base.Make: make, Base.Model: model}).camera == camera
