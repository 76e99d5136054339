"""Regions, and what a run says against its own names, on the sample photos."""

import shutil

import pytest
from as_a_user import Watcher, command, rows, summary
from PIL import Image
from PIL.ExifTags import GPS, IFD

import finename

AMSTERDAM, NAIROBI = ("N", 52.4, "E", 4.9), ("S", 1.3, "E", 36.8)


@pytest.fixture
def garden(samples, tmp_path):
    """A dahlia and a cat."""
    (tmp_path / "garden").mkdir()
    for file in ("flower.jpg", "chelsea.png"):
        shutil.copy(samples / file, tmp_path / "garden")
    return tmp_path / "garden"


def taken_at(folder, place):
    for path in folder.iterdir():
        exif = Image.Exif()
        north_or_south, latitude, east_or_west, longitude = place
        exif.get_ifd(IFD.GPSInfo).update(
            {
                GPS.GPSLatitudeRef: north_or_south,
                GPS.GPSLatitude: (latitude, 0, 0),
                GPS.GPSLongitudeRef: east_or_west,
                GPS.GPSLongitude: (longitude, 0, 0),
            }
        )
        Image.open(path).convert("RGB").save(path, exif=exif)
    return folder


def notes_of(photos, run, **asked):
    watcher = Watcher()
    finename.discover(photos, run, subjects="whole", progress=watcher, **asked)
    return " ".join(watcher.notes)


def test_an_unknown_region_gets_the_nearest_spellings_and_leaves_no_run(garden, run):
    assert "Panama" in command("discover", garden, "--out", run, "--region", "Pannama").refusal()
    assert not run.exists()


def test_a_region_is_kept_by_its_code(garden, run):
    assert "Netherlands" in notes_of(garden, run, region="holland")
    assert summary(run)["settings"]["region"] == "NL"


def test_a_place_in_the_hint_is_a_region(garden, run):
    assert "Costa Rica" in notes_of(garden, run, about="flowers of Costa Rica")


def test_the_gps_gives_a_region(garden, run):
    assert "GPS, the species of Kenya" in notes_of(taken_at(garden, NAIROBI), run)
    assert "species of Kenya" in (run / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("region", "contradicts"), [("Kenya", True), ("Europe", False)])
def test_a_region_that_contradicts_the_gps_is_reported(garden, run, region, contradicts):
    notes = notes_of(taken_at(garden, AMSTERDAM), run, region=region)

    assert ("is outside it, in Netherlands" in notes) == contradicts


def test_the_page_says_once_that_plant_names_are_no_guide_to_eating(sample_run):
    assert (sample_run.run / "index.html").read_text(encoding="utf-8").count("safe to eat") == 1


def test_a_checklist_gets_back_what_was_not_found(garden, run, tmp_path):
    (tmp_path / "list.csv").write_text(
        "name,scientific_name\nDahlie,Dahlia pinnata\nKatze,Felis catus\nDachs,Meles meles\n",
        encoding="utf-8",
    )

    shown = command("discover", garden, "--out", run, "--names", tmp_path / "list.csv").succeeded()

    assert rows(run)["flower.jpg"]["label"] == "Dahlie"
    assert summary(run)["not_found"] == ["Dachs"]
    assert "not found: Dachs" in shown.out
    assert "Dachs" in (run / "index.html").read_text(encoding="utf-8")
