import struct

import numpy as np
import pytest
from photos.sample_photos import difference, encoded, exif, scene
from PIL import Image
from PIL.ExifTags import Base

from finename.photos.loader import PhotoError

WIDTH, HEIGHT = 192, 128
BYTE, ASCII, SHORT, LONG = 1, 2, 3, 4


def directory(tags, offset):
    """Lay out a TIFF directory at `offset`, followed by the values too long to go in it."""
    entries, spill = b"", b""
    spill_offset = offset + 2 + 12 * len(tags) + 4
    for tag, (kind, *values) in sorted(tags.items()):
        if kind == ASCII:
            values = [*values[0].encode(), 0]
        value = struct.pack(f"<{len(values)}{' BBHI'[kind]}", *values)
        if len(value) > 4:
            value, spill = struct.pack("<I", spill_offset + len(spill)), spill + value
        entries += struct.pack("<HHI4s", tag, kind, len(values), value)
    return struct.pack("<H", len(tags)) + entries + bytes(4) + spill


def dng(preview=None, orientation=1):
    """A DNG whose sensor saw a dark left half and a bright right half."""
    sensor = np.full((HEIGHT, WIDTH), 1000, "<u2")
    sensor[:, WIDTH // 2 :] = 40_000
    second_directory, sensor_offset = 512, 1024
    camera = {
        Base.Make: (ASCII, "Acme"),
        Base.Model: (ASCII, "One"),
        Base.Orientation: (SHORT, orientation),
        Base.DateTimeOriginal: (ASCII, "2024:05:17 06:30:00"),
        Base.DNGVersion: (BYTE, 1, 4, 0, 0),
    }
    mosaic = {
        Base.NewSubfileType: (LONG, 0),
        Base.ImageWidth: (LONG, WIDTH),
        Base.ImageLength: (LONG, HEIGHT),
        Base.BitsPerSample: (SHORT, 16),
        Base.Compression: (SHORT, 1),
        Base.PhotometricInterpretation: (SHORT, 32803),
        Base.SamplesPerPixel: (SHORT, 1),
        Base.StripOffsets: (LONG, sensor_offset),
        Base.StripByteCounts: (LONG, sensor.nbytes),
        Base.CFARepeatPatternDim: (SHORT, 2, 2),
        33422: (BYTE, 0, 1, 1, 2),  # The colour filter pattern: RGGB.
    }
    first = camera | mosaic
    if preview:
        first = camera | {
            Base.NewSubfileType: (LONG, 1),
            Base.ImageWidth: (LONG, 96),
            Base.ImageLength: (LONG, 64),
            Base.BitsPerSample: (SHORT, 8, 8, 8),
            Base.Compression: (SHORT, 7 if preview.startswith(b"\xff\xd8") else 1),
            Base.PhotometricInterpretation: (SHORT, 6 if preview.startswith(b"\xff\xd8") else 2),
            Base.SamplesPerPixel: (SHORT, 3),
            Base.StripOffsets: (LONG, sensor_offset + sensor.nbytes),
            Base.StripByteCounts: (LONG, len(preview)),
            Base.SubIFDs: (LONG, second_directory),
        }
    head = (b"II*\0\x08\0\0\0" + directory(first, 8)).ljust(second_directory, b"\0")
    head = (head + directory(mosaic, second_directory)).ljust(sensor_offset, b"\0")
    return head + sensor.tobytes() + (preview or b"")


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
