import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base


def _exif(time=None, camera=None, place=None):
    exif = Image.Exif()
    if camera:
        exif[Base.Model] = camera
    if time:
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = time
    if place:
        exif.get_ifd(IFD.GPSInfo).update(
            {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (place[0], 0, 0)}
            | {GPS.GPSLongitudeRef: "E", GPS.GPSLongitude: (place[1], 0, 0)}
        )
    return exif


@pytest.fixture(scope="session")
def exif():
    """Makes the EXIF block of a photo."""
    return _exif
