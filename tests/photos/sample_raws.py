"""RAW files, laid out by hand."""

import struct

import numpy as np
from PIL.ExifTags import Base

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


def dng(preview=None, orientation=1, time="2024:05:17 06:30:00", model="One"):
    """A DNG whose sensor saw a dark left half and a bright right half."""
    sensor = np.full((HEIGHT, WIDTH), 1000, "<u2")
    sensor[:, WIDTH // 2 :] = 40_000
    second_directory, sensor_offset = 512, 1024
    camera = {
        Base.Make: (ASCII, "Acme"),
        Base.Model: (ASCII, model),
        Base.Orientation: (SHORT, orientation),
        Base.DateTimeOriginal: (ASCII, time),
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
        is_jpeg = preview.startswith(b"\xff\xd8")
        first = camera | {
            Base.NewSubfileType: (LONG, 1),
            Base.ImageWidth: (LONG, 96),
            Base.ImageLength: (LONG, 64),
            Base.BitsPerSample: (SHORT, 8, 8, 8),
            Base.Compression: (SHORT, 7 if is_jpeg else 1),
            Base.PhotometricInterpretation: (SHORT, 6 if is_jpeg else 2),
            Base.SamplesPerPixel: (SHORT, 3),
            Base.StripOffsets: (LONG, sensor_offset + sensor.nbytes),
            Base.StripByteCounts: (LONG, len(preview)),
            Base.SubIFDs: (LONG, second_directory),
        }
    head = (b"II*\0\x08\0\0\0" + directory(first, 8)).ljust(second_directory, b"\0")
    head = (head + directory(mosaic, second_directory)).ljust(sensor_offset, b"\0")
    return head + sensor.tobytes() + (preview or b"")
