import struct

import numpy as np
import pytest
import rawpy
from photos.sample_photos import difference, encoded, exif, scene
from photos.sample_raws import HEIGHT, WIDTH, dng
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from finename.photos.loader import PhotoError
from finename.photos.metadata import read_header_metadata


@pytest.mark.parametrize("preview", [encoded(scene()), scene().tobytes()], ids=["jpeg", "bitmap"])
def test_a_raw_file_gives_its_preview_and_its_metadata(opened, preview):
    photo = opened(dng(preview), "a.DNG")
    assert difference(photo.pixels(), scene()) < 5
    assert (photo.camera, photo.taken_at) == ("Acme One", "2024-05-17T06:30:00")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_preview_is_turned_once_like_the_same_jpeg(opened, orientation):
    jpeg = encoded(scene(), exif=exif({Base.Orientation: orientation}))
    for preview in (jpeg, encoded(scene())):
        photo = opened(dng(preview, orientation), "a.dng")
        assert (photo.digest, photo.orientation) == (opened(jpeg).digest, orientation)
        assert difference(photo.pixels(), opened(jpeg).pixels()) == 0


def test_a_raw_file_without_a_preview_is_developed(opened):
    grey = opened(dng(orientation=6), "a.dng").pixels().convert("L")
    top, bottom = np.asarray(grey.resize((1, 2), Image.Resampling.BOX)).ravel()
    assert grey.size == (HEIGHT // 2, WIDTH // 2)
    assert top < 100 < 200 < bottom


def test_a_jpeg_with_a_raw_name_is_read(opened):
    assert difference(opened(encoded(scene()), "a.nef").pixels(), scene()) < 5


def test_a_damaged_raw_file_gives_a_reason(opened):
    with pytest.raises(PhotoError, match="damaged RAW file"):
        opened(b"junk" * 999, "a.cr2")


def test_a_raw_file_whose_preview_is_damaged_is_developed(opened):
    photo = opened(dng(b"\xff\xd8" + b"junk" * 999), "a.dng")
    assert (photo.width, photo.taken_at) == (WIDTH // 2, "2024-05-17T06:30:00")


def test_a_raw_file_whose_preview_is_h265_is_developed(opened, monkeypatch):
    class HdrShot(rawpy.RawPy):
        def extract_thumb(self):
            raise NotImplementedError("thumb type: 4")  # As rawpy does for Canon's HDR CR3.

    monkeypatch.setattr(rawpy, "RawPy", HdrShot)
    monkeypatch.setattr(rawpy._rawpy, "RawPy", HdrShot)
    pixels = np.asarray(opened(dng(encoded(scene())), "a.dng").pixels().convert("L"))
    assert pixels[:, :40].max() < 100 < 200 < pixels[:, -40:].min()


MAIN = {Base.Make: "Acme", Base.Model: "One"}
DETAILS = {Base.DateTimeOriginal: "2024:05:17 06:30:00", Base.OffsetTimeOriginal: "+10:00"}
PLACE = {GPS.GPSLatitudeRef: "S", GPS.GPSLatitude: (33, 30, 0)}
PLACE |= {GPS.GPSLongitudeRef: "E", GPS.GPSLongitude: (151, 0, 0)}
WHOLE = exif(MAIN | {IFD.Exif: DETAILS, IFD.GPSInfo: PLACE})


def box(kind, *parts):
    return struct.pack(">I", 8 + sum(map(len, parts))) + kind + b"".join(parts)


def cr3():
    tiffs = {b"CMT1": MAIN, b"CMT2": DETAILS, b"CMT4": PLACE}
    canon = (
        bytes.fromhex("85c0b687820f11e08111f4ce462b6a48"),
        box(b"CNCV", b"CanonCR3_001/00.09.00"),
    )
    boxes = [box(kind, exif(tags)[6:]) for kind, tags in tiffs.items()]
    return box(b"ftyp", b"crx \0\0\0\1crx isom") + box(b"moov", box(b"uuid", *canon, *boxes))


def raf():
    jpeg = encoded(scene(), exif=WHOLE)
    head = b"FUJIFILMCCD-RAW 0201FF383501".ljust(60, b"\0") + b"0100".ljust(24, b"\0")
    return (head + struct.pack(">2I", 148, len(jpeg))).ljust(148, b"\0") + jpeg


def mrw():
    block = b"\0TTW" + struct.pack(">I", len(WHOLE) - 6) + WHOLE[6:]
    return b"\0MRM" + struct.pack(">I", len(block)) + block


@pytest.mark.parametrize(
    "make",
    [cr3, raf, mrw, lambda: b"MMOR" + WHOLE[10:], lambda: b"MM\0U" + WHOLE[10:]],
    ids=["CR3", "RAF", "MRW", "ORF", "RW2"],
)
def test_each_makers_header_gives_what_exiftool_reads_in_it(make, exiftool, tmp_path):
    (tmp_path / "a").write_bytes(make())
    theirs = exiftool("-m", "-s3", "-DateTimeOriginal", tmp_path / "a")
    assert theirs.strip() == b"2024:05:17 06:30:00"
    said = read_header_metadata(make())
    assert (said.taken_at, said.camera) == ("2024-05-17T06:30:00+10:00", "Acme One")
    assert (said.latitude, said.longitude) == (-33.5, 151)
