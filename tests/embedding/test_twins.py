"""Which files are one photo. They are listed as a run lists them, and nothing is embedded."""

import shutil

import pytest
from photos.sample_photos import encoded, exif, noise, scene
from photos.sample_raws import dng
from PIL.ExifTags import IFD, Base
from toy_videos import write_video

from finename import Progress
from finename.embedding.intake import Intake
from finename.embedding.workers import Workers
from finename.photos import twins
from finename.photos.folder import open_folder

THEN, LATER = "2024:05:17 06:30:00", "2025:01:01 10:00:00"
PIXEL, BURST = "PXL_20240517_063000123", "BURST20240517063000123"
UUID = "0A1B2C3D-1111-2222-3333-444455556666"
FORMATS = {"heic": "HEIF", "png": "PNG", "tif": "TIFF"}


class Shoot:
    """Each file gets other pixels, so that none is a mere copy."""

    def __init__(self, root):
        self.root, self.known, self._made = root, {}, 0

    def save(self, name, time=THEN, model="One", picture=None, make="Acme", seconds=1):
        path, self._made = self.root / name, self._made + 1
        path.parent.mkdir(exist_ok=True)
        picture = (picture or scene()).resize((96 + 2 * self._made, 64))
        extension = path.suffix[1:].lower()
        if extension in ("mov", "mp4"):
            tags = {"creation_time": f"{time.replace(':', '-', 2)}Z"} if time else {}
            write_video(path, [picture] * 2 * seconds, rate=2, tags=tags)
        elif extension == "dng":
            path.write_bytes(dng(encoded(picture), time=time or "", model=model))
        else:
            tags = {
                Base.Make: make,
                Base.Model: model,
                IFD.Exif: {Base.DateTimeOriginal: time or ""},
            }
            path.write_bytes(encoded(picture, FORMATS.get(extension, "JPEG"), exif=exif(tags)))

    def twins(self):
        folder = open_folder(self.root)
        intake = Intake(folder, folder.scan(), self.known, None, Workers(read=None))
        intake.read_changed("find", Progress(), is_near=True)
        self.known = {record.path: record for record in intake.records}
        found = {each.path: each.twin_of for each in intake.records if each.twin_of}
        assert len(intake.photos) == len(self.known) - len(found)
        return found


@pytest.fixture
def shoot(tmp_path):
    return Shoot(tmp_path)


@pytest.mark.parametrize(
    "names",
    [
        ("IMG_0042.JPG", "img_0042.dng"),
        ("IMG_0042.HEIC", "IMG_0042.MOV", "IMG_E0042.HEIC", "IMG_E0042.MOV"),
        ("IMG_0042.JPG", "IMG_0042.HEIC", "IMG_0042_HEVC.MOV"),
        ("IMG_0042(1).HEIC", "IMG_0042(1).MP4", "IMG_0042-edited(1).jpg"),
        ("a.jpg", "a-edited.jpg", "a-bearbeitet.jpg", "a-modifie\u0301.jpg"),
        ("a.dng", "a-Edit.tif", "a-Edit-2.tif", "a-Enhanced-NR.dng"),
        ("a.dng.jpg", "a.dng"),
        ("JPG/a.jpg", "RAW/a.dng"),
        (f"{PIXEL}.RAW-01.COVER.jpg", f"{PIXEL}.RAW-02.ORIGINAL.dng"),
        (f"{PIXEL}.NIGHT.RAW-01.MP.COVER.jpg", f"{PIXEL}.NIGHT.RAW-02.ORIGINAL.dng"),
        (f"{PIXEL}.MP.jpg", f"{PIXEL}.dng", f"{PIXEL}.MP~2.jpg"),
        (f"{PIXEL}.PORTRAIT-01.COVER.jpg", f"{PIXEL}.PORTRAIT-02.ORIGINAL.jpg"),
        (f"00000PORTRAIT_00000_{BURST}.jpg", f"00100lrPORTRAIT_00100_{BURST}_COVER.jpg"),
        (f"{UUID}.heic", f"{UUID}_3.mov", f"{UUID}_4.dng"),
    ],
    ids=" ".join,
)
def test_the_files_of_one_shot_are_one_photo(shoot, names):
    for name in names:
        shoot.save(name)
    assert shoot.twins() == dict.fromkeys(names[1:], names[0])


@pytest.mark.parametrize(
    "names",
    [
        ("IMG_0042.JPG", "IMG_0043.JPG", "IMG_0044.DNG"),
        ("IMG_20240517_063000.jpg", "IMG_20240517_063000_1.jpg", "IMG_20240517_063000~2.jpg"),
        ("20240517_063000.jpg", "20240517_063000(0).jpg", "20240517_063000-2.dng"),
        ("a.jpg", "a (1).jpg", "a_3.dng", "a.jpeg"),
        ("IMG_1_BURST001_COVER.jpg", "IMG_1_BURST002.jpg"),
        (f"{PIXEL}.BURST-01.COVER.jpg", f"{PIXEL}.BURST-02.jpg"),
        (f"{PIXEL}.RAW-01.COVER.jpg", f"{PIXEL[:-1]}9.RAW-02.ORIGINAL.dng"),
        (f"00000IMG_00000_{BURST}_COVER.jpg", f"00001IMG_00001_{BURST}.jpg"),
        ("left/a.jpg", "right/a.dng"),
    ],
    ids=" ".join,
)
def test_the_frames_of_a_burst_stay_apart_though_time_camera_and_looks_agree(shoot, names):
    for name in names:
        shoot.save(name)
    assert shoot.twins() == {}


@pytest.mark.parametrize(
    "other", ["IMG_0042.MOV", "IMG_0042.DNG", "IMG_0042.HEIC", "IMG_E0042.JPG"]
)
def test_a_counter_that_wraps_makes_no_twin(shoot, other):
    shoot.save("IMG_0042.JPG")
    shoot.save(other, LATER)
    assert shoot.twins() == {}
    assert shoot.known[other].taken_at.startswith("2025-01-01")


def test_another_camera_makes_no_twin_and_two_shots_may_share_a_name(shoot):
    shoot.save("a.jpg")
    shoot.save("a.dng", model="Two")
    shoot.save("a.heic", LATER)
    shoot.save("a.mov", "2025:01:01 15:00:01")  # In UTC.
    assert shoot.twins() == {"a.mov": "a.heic"}


def test_without_a_time_the_pictures_decide(shoot):
    for name in ("a.jpg", "b.jpg", "c.jpg"):
        shoot.save(name, None)
    shoot.save("a.dng")
    shoot.save("b.dng", picture=noise())
    shoot.save("c.png", None)
    assert shoot.twins() == {"a.dng": "a.jpg"}


@pytest.mark.parametrize("has_extra", [True, False])
def test_only_a_phones_short_video_is_part_of_its_still(shoot, monkeypatch, has_extra):
    monkeypatch.setattr(twins, "reads_video", lambda: has_extra)
    shoot.save("live.jpg", make="Apple")
    shoot.save("live.mp4", seconds=3)
    for name in ("long.jpg", "trap.jpg", "trap.mp4", "wrapped.jpg"):
        shoot.save(name)
    shoot.save("long.mov", seconds=10)
    shoot.save("wrapped.mov", LATER)
    assert shoot.twins() == {"live.mp4": "live.jpg"}


def test_a_photo_that_a_run_has_stays_that_photo(shoot, tmp_path_factory):
    shoot.save("a.dng")
    shoot.twins()
    digest = shoot.known["a.dng"].digest
    shoot.save("a.jpg")
    assert shoot.twins() == shoot.twins() == {"a.jpg": "a.dng"}
    assert shoot.known["a.jpg"].digest == digest

    # As a run from before edited copies were known holds them.
    alone = Shoot(tmp_path_factory.mktemp("alone"))
    alone.save("a-edited.jpg", picture=noise())
    alone.twins()
    shutil.copy(alone.root / "a-edited.jpg", shoot.root)
    shoot.known |= alone.known
    assert shoot.twins() == {"a.jpg": "a.dng"}


def test_a_twin_is_judged_again_when_its_still_is_replaced_or_goes(shoot):
    for name in ("a.jpg", "a.dng", "b.jpg", "b.heic", "b.dng"):
        shoot.save(name)
    assert len(shoot.twins()) == 3
    shoot.save("a.jpg", LATER)
    (shoot.root / "b.jpg").unlink()
    assert shoot.twins() == {"b.dng": "b.heic"}
