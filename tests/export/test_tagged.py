import errno
import io
import json
import sys
from pathlib import Path

import pytest
from as_a_user import contents
from PIL import Image

from finename.export.embedded import embedded
from finename.export.keywords import Keywords

ROOK = Keywords(["graja ñ"], [("bird", "graja ñ")])


@pytest.fixture
def tags(exiftool):
    def read(*paths):
        asked = ("-json", "-struct", "-G", "-XMP:all", "-IPTC:all", "-EXIF:all", "-Warning")
        found = json.loads(exiftool(*asked, *paths))
        assert not any("ExifTool:Warning" in each for each in found)
        return found

    return read


def pixels(path):
    with Image.open(path) as image:
        return image.tobytes()


def add(export, path):
    """A wren in the format that the path names."""
    export.copy("0000.jpg", path)
    with Image.open(export.photos / "0000.jpg") as image:
        image.save(export.photos / path)


def test_exiftool_reads_the_keywords_and_all_else_is_as_it_was(export, exiftool, tags):
    names = ["a.jpg", "may/b.png", "c.tif", "d.webp"]
    for name in names:
        add(export, name)
    theirs = ("-EXIF:Artist=Ann", "-XMP:Rating=4", "-XMP:Subject=dawn", "-IPTC:Keywords=dawn")
    exiftool("-overwrite_original", *theirs, *(export.photos / name for name in names))
    export.answer("0000.jpg", "Laysan albatross")
    before = contents(export.photos)
    export("tagged").succeeded()
    assert contents(export.photos) == before

    keywords = ["dawn", "Laysan albatross", "Phoebastria immutabilis"]
    for name, read in zip(names, tags(*(export.out / name for name in names)), strict=True):
        assert (read["XMP:Subject"], read["XMP:Rating"], read["EXIF:Artist"]) == (
            keywords,
            4,
            "Ann",
        )
        assert read["XMP:HierarchicalSubject"][-1].startswith("finename|bird|")
        assert read.get("IPTC:Keywords") == (None if name == "d.webp" else keywords)
        assert pixels(export.out / name) == pixels(export.photos / name)
    assert not list(export.out.rglob("*.xmp"))


def test_what_cannot_hold_keywords_is_copied_with_a_sidecar(export, exiftool, tags):
    export.copy("0000.jpg", "a.NEF")
    exiftool("-XMP:Rating=4", "-o", export.photos / "a.xmp")
    (export.photos / "0001.jpg").write_bytes(b"no longer a picture")
    (export.photos / "0002.jpg").unlink()
    notes = export("tagged").succeeded().err
    assert "sidecar, beside an exact copy: 0001.jpg" in notes
    assert "0002.jpg (it is gone or locked)" in notes
    for name in ("a.NEF", "0001.jpg"):
        assert (export.out / name).read_bytes() == (export.photos / name).read_bytes()
    raw, broken = tags(export.out / "a.xmp", export.out / "0001.xmp")
    assert raw["XMP:Rating"] == 4
    assert raw["XMP:Subject"] == broken["XMP:Subject"] == ["wren"]


def test_a_later_export_updates_the_copies_but_keeps_the_users_edits(export, tags):
    export("tagged").succeeded()
    untouched = (export.out / "0002.jpg").stat().st_mtime_ns
    (export.out / "0001.jpg").write_bytes(b"edited")
    export.answer("0000.jpg", "rook")
    notes = export("tagged", "--within", "wren", "--within", "rook").succeeded().err
    assert "copies that you changed" in notes
    assert (export.out / "0001.jpg").read_bytes() == b"edited"
    assert (export.out / "0002.jpg").stat().st_mtime_ns == untouched
    assert tags(export.out / "0000.jpg")[0]["IPTC:Keywords"] == "rook"
    assert not (export.out / "0030.jpg").exists()


def test_a_full_disk_is_named_and_leaves_the_earlier_copies_whole(export, monkeypatch, tags):
    export("tagged").succeeded()
    export.answer("0000.jpg", "rook")
    before, write = contents(export.out), Path.write_bytes

    def filling(path, data):
        write(path, data[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        assert "disk is full" in export("tagged").refusal()
    assert contents(export.out) == before
    export("tagged").succeeded()
    assert tags(export.out / "0000.jpg")[0]["XMP:Subject"] == ["rook"]


def test_originals_are_never_the_destination(export, monkeypatch):
    assert "among the photos" in export("tagged", "--overwrite", output=export.photos).refusal()
    monkeypatch.setitem(sys.modules, "exiv2", None)
    assert "finename[tagged]" in export("tagged").refusal()


def test_older_iptc_stays_legible_and_in_sight(export, exiftool, tags):
    path = export.photos / "0000.jpg"
    exiftool("-overwrite_original", "-IPTC:Keywords=Æbleø", "-IPTC:City=Århus", path)
    path.write_bytes(embedded(path.read_bytes(), ".jpg", Keywords(["graja ñ", "rook"], [])))
    (read,) = tags(path)
    assert (read["IPTC:City"], read["IPTC:Keywords"]) == ("Århus", ["Æbleø", "rook"])
    assert read["XMP:Subject"] == ["Æbleø", "graja ñ", "rook"]


def test_a_copy_that_is_tagged_again_loses_our_earlier_keywords(export, tags):
    path = export.photos / "0000.jpg"
    path.write_bytes(
        embedded(embedded(path.read_bytes(), ".jpg", Keywords(["jay"], [])), ".jpg", ROOK)
    )
    (read,) = tags(path)
    assert (read["IPTC:Keywords"], read["XMP:Subject"]) == ("graja ñ", ["graja ñ"])


def test_a_phones_second_picture_is_still_found():
    first, second = (Image.new("RGB", (16, 16), colour) for colour in ("red", "blue"))
    file = io.BytesIO()
    first.save(file, "MPO", save_all=True, append_images=[second])
    with Image.open(io.BytesIO(tagged := embedded(file.getvalue(), ".jpg", ROOK))) as read:
        entries = read.mpinfo[0xB002]
        read.seek(1)
        assert read.getpixel((0, 0))[2] > 250
    assert sum(entry["Size"] for entry in entries) == len(tagged)
