"""The one time and place of a photo, from its files, their sidecars and the user's table."""

import json

import pytest
from as_a_user import command, table
from photos.sample_photos import scene
from photos.sample_raws import dng
from toy_runs import toy_run
from toy_videos import brightening, write_video

from finename import Progress
from finename.context.bursts import bursts_of
from finename.context.photo_table import PhotoTable, read_photo_table
from finename.context.when_and_where import resolved
from finename.embedding.intake import Intake
from finename.embedding.workers import Workers
from finename.errors import FinenameError
from finename.photos.folder import open_folder

WRONG, AS_READ = "2019:01:01 10:00:07", "2019-01-01T10:00:07"
SYDNEY = pytest.approx((-33.86, 151.2))
IN_SYDNEY = ("-XMP:GPSLatitude=-33.86", "-XMP:GPSLongitude=151.2")
UTC = "2024-06-01T01:44:38Z"


class Album:
    def __init__(self, root, exif):
        self.root, self._exif, self._made = root, exif, 0
        root.mkdir()

    def photo(self, name, time=None, place=None, offset=None, serial=None):
        self._made += 1
        block = self._exif(time, None, place)
        more = {0x9011: offset, 0xA431: serial}
        block.get_ifd(0x8769).update({tag: value for tag, value in more.items() if value})
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        scene(96 + self._made).save(self.root / name, "JPEG", exif=block)

    def takeout(self, name, title="", north=-33.86, east=151.2, seconds=1717206278, **more):
        said = {
            "title": title,
            "creationTime": {"timestamp": "1750000000"},
            "photoTakenTime": {"timestamp": str(seconds)},
            "geoData": {"latitude": north, "longitude": east},
        }
        (self.root / name).write_text(json.dumps(said | more), encoding="utf-8")

    def resolved(self, *lines):
        folder, typed = open_folder(self.root), PhotoTable()
        files = folder.scan()
        intake = Intake(folder, files, {}, None, Workers(read=None))
        intake.read_changed("find", Progress(), is_near=True)
        if lines:
            (path := self.root.with_name("t.csv")).write_text("\n".join(lines), encoding="utf-8")
            typed = read_photo_table(path, self.root, [file.path for file in files])[0]
            typed.notes_on_stations(intake.records)
        records = resolved(intake.records, folder, files, typed)
        assert resolved(records, folder, files, typed) == records
        assert [record.as_read() for record in records] == intake.records
        return {record.path: record for record in records}

    def times(self, *lines):
        return {path: record.taken_at for path, record in self.resolved(*lines).items()}


@pytest.fixture
def album(tmp_path, exif):
    return Album(tmp_path / "album", exif)


@pytest.mark.parametrize("name", ["a.jpg.xmp", "a.xmp", "A.XMP"])
@pytest.mark.parametrize(
    "shape", [[], ["-api", "Compact=Shorthand"]], ids=["elements", "attributes"]
)
def test_a_sidecar_corrects_time_and_place(album, exiftool, name, shape):
    album.photo("a.jpg", WRONG, (1, 2))
    time = "-XMP:DateTimeOriginal=2024:06:01 06:30:00.25+10:00"
    exiftool(*shape, time, *IN_SYDNEY, "-o", album.root / name)
    record = album.resolved()["a.jpg"]
    assert (record.taken_at, record.place) == ("2024-06-01T06:30:00+10:00", SYDNEY)


def test_a_sidecar_that_repeats_the_camera_hides_no_correction(album, exiftool):
    album.photo("a.jpg", WRONG)
    exiftool(f"-XMP:DateTimeOriginal={WRONG}", "-o", album.root / "a.jpg.xmp")
    exiftool("-XMP-photoshop:DateCreated=2024:06:01 06:30:00", "-o", album.root / "a.xmp")
    album.photo("b.jpg", WRONG, offset="+02:00")
    exiftool(f"-XMP:DateTimeOriginal={WRONG}", "-o", album.root / "b.xmp")
    album.photo("c.jpg", WRONG)
    exiftool("-XMP:CreateDate=2025:01:01 00:00:00", "-o", album.root / "c.xmp")
    expected = {"a.jpg": "2024-06-01T06:30:00", "b.jpg": f"{AS_READ}+02:00", "c.jpg": AS_READ}
    assert album.times() == expected


def test_a_raw_files_sidecar_speaks_for_its_twin_and_not_for_a_namesake(album, exiftool):
    for stem, time in (("a", WRONG), ("b", "2020:02:02 02:02:02")):
        album.photo(f"{stem}.jpg", time)
        (album.root / f"{stem}.dng").write_bytes(dng(time=WRONG, orientation=1 + (stem == "b")))
        exiftool(*IN_SYDNEY, "-o", album.root / f"{stem}.xmp")
    places = {path: record.place for path, record in album.resolved().items()}
    assert places == {"a.jpg": SYDNEY, "a.dng": SYDNEY, "b.jpg": None, "b.dng": SYDNEY}


@pytest.mark.parametrize("name", ["a.jpg.xmp", "a.jpg.json", "a.json"])
@pytest.mark.parametrize(
    "text", ["<x", "<a/>", "[1]", '{"photoTakenTime": 3, "geoData": []}', "[" * 9999]
)
def test_a_strange_sidecar_says_nothing(album, name, text):
    album.photo("a.jpg", WRONG)
    (album.root / name).write_text(text, encoding="utf-8")
    assert album.times() == {"a.jpg": AS_READ}


LONG = "A wren on the fence of the garden in the early morning.jpg"


@pytest.mark.parametrize(
    ("photo", "name"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.JPG", "a.JPG.supplemental-metadata.json"),
        (
            "PXL_20240601_014438123.PORTRAIT.jpg",
            "PXL_20240601_014438123.PORTRAIT.jpg.supplement.json",
        ),
        (f"{'a' * 41}.jpg", f"{'a' * 41}.jpg..json"),
        (f"{'a' * 44}.jpg", f"{'a' * 44}.j.json"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a(1).jpg", "a(1).jpg.supplemental-metadata.json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-bearbeitet(2).jpg", "a.jpg(2).json"),
    ],
)
def test_takeout_names_its_json_in_many_ways(album, photo, name):
    album.photo(photo)
    album.takeout(name, LONG if photo.startswith("A wren") else photo)
    record = album.resolved()[photo]
    assert (record.taken_at, record.place) == (UTC, SYDNEY)


def test_takeouts_json_is_not_lent_to_a_namesake(album):
    first, second = (f"{LONG[:46]}{letter}.jpg" for letter in "xy")
    for name in ("a.jpg", "a(1).jpg", "a(2).jpg", first, second):
        album.photo(name)
    album.takeout("a.jpg(1).json")
    album.takeout(f"{LONG[:46]}.json", second)
    album.takeout(f"{LONG[:46]}(1).json", first, seconds=1717206279)
    known = {path: time for path, time in album.times().items() if time}
    assert known == {"a(1).jpg": UTC, second: UTC, first: "2024-06-01T01:44:39Z"}


def test_takeout_keeps_the_cameras_clock_and_zeros_are_no_place(album):
    album.photo("a.jpg", "2024:05:31 20:44:38", (1, 2))
    album.takeout("a.jpg.json", north=0.0, east=0.0)
    album.photo("b.jpg", WRONG, offset="-05:00")
    album.takeout("b.jpg.json", north=0, east=0, geoDataExif={"latitude": 3, "longitude": 4})
    album.photo("c.jpg")
    album.takeout("c.jpg.json", north=0, east=0, seconds=0)
    assert [(each.taken_at, each.place) for each in album.resolved().values()] == [
        ("2024-05-31T20:44:38", (1, 2)),
        ("2024-05-31T20:44:38-05:00", (3, 4)),
        (None, None),
    ]


@pytest.mark.parametrize(
    ("still", "time"),
    [
        ({"time": WRONG}, UTC),
        ({"time": "2024:05:31 18:00:00", "offset": "-05:00"}, "2024-05-31T20:44:38-05:00"),
        ({"time": "2024:06:01 01:44:20"}, UTC[:-1]),
    ],
    ids=["alone", "on an outing", "from a camera trap"],
)
def test_a_videos_zone_is_kept_or_told_by_the_stills_beside_it(album, still, time):
    album.photo("a.jpg", **still)
    write_video(album.root / "b.mp4", brightening(3), tags={"creation_time": UTC})
    assert album.times()["b.mp4"] == time


@pytest.mark.parametrize(
    ("own", "typed", "time"),
    [
        (WRONG, "2024-06-01 18:30:09", "2024-06-01T18:30:09"),
        (WRONG, "2024-06-01T18:30:09-0500", "2024-06-01T18:30:09-05:00"),
        (WRONG, "23/6/2024 6:30 PM", "2024-06-23T18:30:07"),
        (WRONG, "1 June 2024", "2024-06-01T10:00:07"),
        (WRONG, "2024-06-01 00:00:00", "2024-06-01T10:00:07"),
        (WRONG, "June 2024", "2024-06"),
        (WRONG, "2019", AS_READ),
        (WRONG, "0000:00:00 00:00:00", AS_READ),
        (None, "2024-06-01", "2024-06-01"),
    ],
)
def test_the_table_corrects_as_much_of_the_time_as_it_gives(album, own, typed, time):
    album.photo("a.jpg", own)
    assert album.times("file,date", f"a.jpg,{typed}") == {"a.jpg": time}


@pytest.mark.parametrize(("time", "bursts"), [("", 0), ("06:30", 0), ("06:30:01", 1)])
def test_only_seconds_make_a_burst(album, time, bursts):
    album.photo("a.jpg")
    album.photo("b.jpg")
    records = album.resolved("file,date,time", *(f"{n}.jpg,2024-06-01,{time}" for n in "ab"))
    assert len(bursts_of(list(records.values()))) == bursts


@pytest.mark.parametrize("options", [[], ["-n"], ["-c", "%+.6f"]], ids=str)
@pytest.mark.parametrize("group", ["", "GPS:"])
def test_exiftools_tables_keep_their_hemispheres(album, exiftool, options, group):
    album.photo("a.jpg")
    tags = ("GPSLatitude=33.86", "GPSLatitudeRef=S", "GPSLongitude=70.5", "GPSLongitudeRef=W")
    exiftool("-overwrite_original", *(f"-{tag}" for tag in tags), album.root / "a.jpg")
    wanted = [f"-{group}{tag.partition('=')[0]}" for tag in tags]
    lines = exiftool("-csv", *options, *wanted, album.root / "a.jpg").decode().splitlines()
    album.photo("a.jpg")
    assert album.resolved(*lines)["a.jpg"].place == pytest.approx((-33.86, -70.5))


def test_a_station_has_a_clock_offset_and_a_place(album):
    album.photo("ridge/DCIM/100RECNX/a.jpg", WRONG)
    album.photo("ridge/b.jpg", WRONG, (1, 2))
    album.photo("c.jpg", WRONG, serial="H500X77")
    album.photo("river/d.jpg", WRONG)
    lines = ("Station,Clock offset,lat,lon", "Ridge,+365d 2h,5,6", "H500X77,-10:30,,")
    assert {path: (each.taken_at, each.place) for path, each in album.resolved(*lines).items()} == {
        "ridge/DCIM/100RECNX/a.jpg": ("2020-01-01T12:00:07", (5, 6)),
        "ridge/b.jpg": ("2020-01-01T12:00:07", (1, 2)),
        "c.jpg": ("2018-12-31T23:30:07", None),
        "river/d.jpg": (AS_READ, None),
    }


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (("station,clock offset", "album,2"), '"2" is not a clock offset'),
        (("station,clock offset", "album,-99999d"), "limit of 100 years"),
        (("station,clock offset", "elsewhere,+1h"), "none of its stations has a photo here"),
        (("file,lat,lat ref,lon", "a.jpg,-33,North,1"), 'not in the hemisphere "North"'),
        (("file,lat,lat ref,lon", "a.jpg,33,Sud,1"), "not a hemisphere"),
    ],
)
def test_a_doubtful_correction_is_refused(album, lines, cause):
    album.photo("a.jpg", WRONG)
    with pytest.raises(FinenameError, match=cause):
        album.resolved(*lines)


def test_corrections_reach_darwin_core_and_can_be_taken_back(tmp_path, exif, exiftool):
    toy = toy_run(tmp_path, exif=lambda number: exif(f"2019:01:01 10:{number:02}:07"))
    typed, output = tmp_path / "t.csv", tmp_path / "out.csv"

    def exported(*lines):
        typed.write_text("\n".join(["file,date,lat,lon,clock offset", *lines]), encoding="utf-8")
        command("discover", toy.photos, "--out", toy.run, "--context", typed).succeeded()
        options = ("--format", "darwin-core", "--coordinates", "--output", output)
        command("export", toy.run, *options).succeeded()
        return [(row["eventDate"], row["decimalLatitude"]) for row in table(output)[:3]]

    time = "-XMP:DateTimeOriginal=2024:06:02 07:00:00"
    exiftool(time, *IN_SYDNEY, "-o", toy.photos / "0001.xmp")
    assert exported("0000.jpg,2024-06-01 06:30:00,9.15,-79.85,", "photos,,,,+1h") == [
        ("2024-06-01T06:30:00", "9.150000"),
        ("2024-06-02T07:00:00", "-33.860000"),
        ("2019-01-01T11:02:07", ""),
    ]
    (toy.photos / "0001.xmp").unlink()
    assert exported("0000.jpg,,,,") == [(f"2019-01-01T10:0{n}:07", "") for n in range(3)]
