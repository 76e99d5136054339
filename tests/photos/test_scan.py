import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from finename.errors import FinenameError
from finename.photos.folder import open_folder
from finename.photos.scan import RUN_MARKER, FoundFile, arranged, scan

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")


def make(folder, *paths):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(b"photo")


def paths(folder):
    return [file.path for file in scan(folder)]


def test_photos_are_found_at_any_depth_and_sorted(tmp_path):
    photos = ["A.JPG", "a.jpg/b.heic", "café, l'été/鳥 1.webp", "x/y/z.Tiff", "z.NEF"]
    make(tmp_path, *reversed(photos), "notes.txt", "clip.mp4", "A.xmp", "jpg")
    assert paths(tmp_path) == photos


def test_size_and_time_are_recorded(tmp_path):
    make(tmp_path, "a.jpg")
    assert scan(tmp_path) == [FoundFile("a.jpg", 5, (tmp_path / "a.jpg").stat().st_mtime_ns)]


def test_junk_and_run_folders_are_skipped(tmp_path):
    make(tmp_path, "a.jpg", "._a.jpg", ".DS_Store", "Thumbs.db", ".thumbnails/a.jpg")
    make(tmp_path, "@eaDir/a.jpg", "__MACOSX/a.jpg", "$RECYCLE.BIN/a.jpg")
    make(tmp_path, f"run/{RUN_MARKER}", "run/a.jpg", "run/thumbnails/a.jpg")
    assert paths(tmp_path) == ["a.jpg"]


def test_the_folder_itself_may_be_hidden_relative_or_empty(tmp_path, monkeypatch):
    make(tmp_path, ".photos/a.jpg")
    monkeypatch.chdir(tmp_path)
    assert paths(Path(".photos")) == ["a.jpg"]
    assert paths(Path()) == []


@pytest.mark.parametrize(
    ("name", "cause"), [("gone", "does not exist"), ("a.jpg", "is a file"), ("run", "run folder")]
)
def test_what_is_not_a_photo_folder_is_refused(tmp_path, name, cause):
    make(tmp_path, "a.jpg", f"run/{RUN_MARKER}")
    with pytest.raises(FinenameError, match=cause):
        scan(tmp_path / name)


def test_a_raw_file_is_named_as_the_twin_of_a_usable_picture_beside_it(tmp_path):
    make(tmp_path, "a.CR2", "A.jpg", "b.dng", "b.HEIC", "c.nef", "c.png", "d/a.cr2", "e.arw")
    (tmp_path / "e.jpg").touch()
    twins = {file.path: file.twin_of for file in scan(tmp_path) if file.twin_of}
    assert twins == {"a.CR2": "A.jpg", "b.dng": "b.HEIC", "c.nef": "c.png"}


UUID = "0a1b2c3d-1111-2222-3333-444455556666"


@pytest.mark.parametrize(
    ("original", "preview"),
    [
        ("P.photoslibrary/originals/A/a.heic", "P.photoslibrary/resources/derivatives/A/a.jpeg"),
        ("P.photoslibrary/originals/A/a.heic", "P.photoslibrary/scopes/x/originals/a.jpeg"),
        ("iPhoto Library.photolibrary/Masters/a.jpg", "iPhoto Library.photolibrary/Previews/a.jpg"),
        ("A.aplibrary/Masters/2012/a.jpg", "A.aplibrary/Thumbnails/a.jpg"),
        ("C.cocatalog/Originals/a.nef", "C.cocatalog/Cache/Previews/a.jpg"),
        (f"L.lrlibrary/{'a1' * 16}/originals/a.nef", f"L.lrlibrary/{'a1' * 16}/proxies/a.dng"),
        ("Lightroom/a.nef", "Lightroom/Catalog Smart Previews.lrdata/0/a.dng"),
        ("Capture/a.nef", "Capture/CaptureOne/Cache/Thumbnails/a.jpg"),
        ("a.jpg", "@eaDir/a.jpg/SYNOPHOTO_THUMB_XL.jpg"),
        ("a.jpg", "a/SYNOFILE_THUMB_M.jpg"),
        ("a.jpg", ".dtrash/files/a.jpg"),
        (f"upload/{UUID}/a.jpg", f"thumbs/{UUID}/0a/a-preview.jpeg"),
        ("originals/a.jpg", "storage/cache/thumbnails/0/a/1/a_720x720_fit.jpg"),
        ("PRIVATE/M4ROOT/CLIP/a.jpg", "PRIVATE/M4ROOT/THMBNL/C0001T01.JPG"),
        ("Previews/cache/thumbs/a.jpg", "Generated Images.bundle/a.jpg"),
    ],
)
def test_a_photo_managers_previews_are_no_photos(tmp_path, original, preview):
    make(tmp_path, original, preview)
    for folder in (open_folder(tmp_path), open_folder(tmp_path.as_uri())):
        assert [file.path for file in folder.scan()] == [original]


def test_a_library_may_be_the_photo_folder_itself(tmp_path):
    make(tmp_path / "P.photoslibrary", "originals/A/a.heic", "resources/renders/A/a.jpeg")
    assert [file.path for file in scan(tmp_path / "P.photoslibrary")] == ["originals/A/a.heic"]


@needs_links
def test_links_are_followed_but_not_round_a_loop(tmp_path):
    make(tmp_path, "photos/z/a.jpg", "elsewhere/b.jpg", "private/c.jpg")
    links = {
        "photos/album": "z",
        "photos/more": "../elsewhere",
        "photos/copy.jpg": "z/a.jpg",
        "photos/self.jpg": "self.jpg",
        "photos/z/loop": "..",
        "photos/up": "..",
        "elsewhere/back": "../photos",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)
    assert paths(tmp_path / "photos") == ["copy.jpg", "more/b.jpg", "z/a.jpg"]


@needs_links
def test_a_dangling_link_is_a_problem_if_it_could_have_led_to_photos(tmp_path):
    for name in ("a.jpg", "card", "notes.txt"):
        (tmp_path / name).symlink_to("gone")
    problems = {file.path: file.problem for file in scan(tmp_path)}
    assert problems == dict.fromkeys(["a.jpg", "card"], "the link's target does not exist")


def test_an_unreadable_subfolder_is_a_problem_and_the_scan_goes_on(tmp_path, monkeypatch):
    make(tmp_path, "locked/a.jpg", "open/b.jpg")
    scandir = os.scandir

    def refusing(folder):  # File modes would not stop root, nor anyone on Windows.
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert [(file.path, file.problem) for file in scan(tmp_path)] == [
        ("locked", "cannot read this folder (Permission denied)"),
        ("open/b.jpg", None),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_an_escaped_problem(tmp_path):
    make(tmp_path, os.fsdecode(b"caf\xe9/a.jpg"))
    (file,) = scan(tmp_path)
    assert file.path == r"caf\xe9/a.jpg"
    assert "UTF-8" in file.problem


def test_scanning_imports_no_imaging_library():
    code = "import sys, finename.photos.scan; assert not {'PIL', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("written", "stored"), [(2**63, 2**63 - 1), (-(2**64), -(2**63)), (5, 5)])
def test_a_time_from_a_wrong_clock_is_brought_within_64_bits(written, stored):
    assert arranged([FoundFile("a.jpg", 5, written)]) == [FoundFile("a.jpg", 5, stored)]


def test_a_file_dated_2300_can_be_stored_in_sqlite(tmp_path):
    make(tmp_path, "a.jpg")
    os.utime(tmp_path / "a.jpg", (0, 330 * 365 * 86_400))
    (file,) = scan(tmp_path)
    with closing(sqlite3.connect(":memory:")) as database:
        assert database.execute("SELECT ?", [file.mtime_ns]).fetchone() == (file.mtime_ns,)
