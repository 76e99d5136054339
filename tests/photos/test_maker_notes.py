import json
import random
import shutil
import struct
import subprocess

import pytest
from as_a_user import lacking
from photos.sample_photos import encoded, exif, scene
from PIL.ExifTags import IFD, Base
from real_photos import camtrap_dp_standard

from finename.photos.loader import open_photo, photo_from_bytes

SERIAL, TIME = "H500HJ01234987", "2019-04-11T20:43:09"
WIDE = (
    struct.pack("<2H", 2, 3),
    struct.pack("<6H", 9, 43, 20, 4, 11, 2019),
    SERIAL.encode("utf-16le"),
)
NARROW = bytes([2, 3]), struct.pack("<5BH", 9, 43, 20, 11, 4, 2019), SERIAL.encode()


def note(signature, offsets, fields):
    block = bytearray(signature.ljust(200, b"\0"))
    for offset, field in zip(offsets, fields, strict=True):
        block[offset : offset + len(field)] = field
    return bytes(block)


def hyperfire(sequence=WIDE[0], time=WIDE[1], serial=WIDE[2]):
    return note(b"\x01\xf1\x03\0", (14, 22, 42), (sequence, time, serial))


NOTES = {
    "HyperFire": hyperfire(),
    "HyperFire, big-endian time": hyperfire(time=struct.pack(">6H", 9, 43, 20, 4, 11, 2019)),
    "UltraFire": note(b"RECONYXUF", (53, 59, 75), NARROW),
    "HyperFire 2": note(b"RECONYXH2", (54, 62, 126), WIDE),
    "MicroFire": note(b"RECONYXMF", (70, 78, 140), WIDE),
    "HyperFire 4K": note(b"RECONYXHF4K", (41, 47, 132), NARROW),
}


def jpeg(details, main=None):
    return encoded(scene(), exif=exif({IFD.Exif: details, **(main or {})}))


def fields(details, main=None):
    photo = photo_from_bytes(jpeg(details, main), ".jpg")
    return photo.taken_at, photo.serial, photo.sequence


def exiftool(*paths):
    if not shutil.which("exiftool"):
        lacking("exiftool is not installed")
    command = ["exiftool", "-json", "-d", "%Y-%m-%dT%H:%M:%S", *paths]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [
        (f["DateTimeOriginal"], f["SerialNumber"], int(f["Sequence"].split()[0])) for f in found
    ]


@pytest.mark.parametrize("model", NOTES)
def test_a_note_alone_gives_the_time_serial_number_and_sequence(model):
    assert fields({Base.MakerNote: NOTES[model]}) == (TIME, SERIAL, 2)


def test_exiftool_reads_the_same(tmp_path):
    # ExifTool 12 lacks the two newest models, and swaps the HyperFire 2's month and day.
    paths = [tmp_path / f"{model}.jpg" for model in list(NOTES)[:3]]
    for path in paths:
        path.write_bytes(jpeg({Base.MakerNote: NOTES[path.stem]}))
    photos = map(open_photo, paths)
    assert [(p.taken_at, p.serial, p.sequence) for p in photos] == exiftool(*paths)


def test_real_frames_agree_with_exiftool_and_their_notes_with_their_exif():
    paths = sorted((camtrap_dp_standard() / "example" / "media").glob("*.JPG"))
    expected = exiftool(*paths)
    assert [(p.taken_at, p.serial, p.sequence) for p in map(open_photo, paths)] == expected
    data = paths[0].read_bytes()
    assert fields({Base.MakerNote: data[data.index(b"RECONYXH2") :][:200]}) == expected[0]


def test_a_time_that_was_corrected_in_exif_outranks_the_note():
    details = {Base.MakerNote: hyperfire(), Base.DateTimeOriginal: "2020:01:02 03:04:05"}
    assert fields(details) == ("2020-01-02T03:04:05", SERIAL, 2)


@pytest.mark.parametrize(
    ("damaged", "expected"),
    [
        (hyperfire(time=bytes(12)), (None, SERIAL, 2)),
        (hyperfire(time=struct.pack("<6H", 123, 43, 20, 4, 11, 2019)), (None, SERIAL, 2)),
        (hyperfire(serial=b"\x00\xd81\x002\x003\x00"), (TIME, None, 2)),
        (hyperfire(sequence=bytes(4)), (TIME, SERIAL, None)),
        (hyperfire(sequence=struct.pack("<2H", 9, 3)), (TIME, SERIAL, None)),
        (hyperfire()[:60], (TIME, None, 2)),
        (b"Nikon\0" + hyperfire()[6:], (None, None, None)),
    ],
)
def test_a_damaged_field_is_left_out_alone(damaged, expected):
    assert fields({Base.MakerNote: damaged}) == expected


def test_no_damage_to_a_note_costs_the_rest_of_exif():
    rng = random.Random(0)
    for whole in list(NOTES.values()) * 40:
        damaged = bytearray(whole[: rng.randrange(1, 260)])
        for _ in range(rng.randrange(40)):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        data = jpeg({Base.MakerNote: bytes(damaged)}, {Base.Orientation: 6})
        assert photo_from_bytes(data, ".jpg").orientation == 6


def test_the_standard_serial_numbers_are_read():
    assert fields({Base.BodySerialNumber: " 032021001234\0"})[1] == "032021001234"
    assert fields({}, {Base.CameraSerialNumber: "6012907"})[1] == "6012907"


@pytest.mark.parametrize(
    "text",
    ["", "0", "000000", "none", "N/A", "SN-0000", "0000001", "99999999", "0123456789", "btc 8e"],
)
def test_a_placeholder_is_no_serial_number(text):
    assert fields({Base.BodySerialNumber: text}, {Base.Model: "BTC-8E"})[1] is None
