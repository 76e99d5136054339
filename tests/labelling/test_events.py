"""`events.csv`, and the counts beside it, for the frames in `toy_runs.SURVEY`."""

import shutil
from contextlib import closing

import pytest
from as_a_user import command, summary, table
from PIL import Image
from PIL.ExifTags import IFD, Base
from toy_runs import toy_survey

from finename import Progress
from finename.labelling.opened import open_run
from finename.labelling.views.writing import write_views
from finename.run.folder import Run


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return toy_survey(tmp_path_factory.mktemp("survey"))


@pytest.fixture
def run(toy, tmp_path):
    return shutil.copytree(toy.run, tmp_path / "run")


def events(run, label=None):
    return [
        (e["station"], e["label"], e["start"][11:], e["end"][11:], e["individuals"], e["photos"])
        for e in table(run / "events.csv")
        if label in (None, e["label"])
    ]


def answer(run, *rows):
    path = run.with_name("answers.csv")
    path.write_text("\n".join(["file,label,x,y,width,height", *rows]), encoding="utf-8")
    command("answers", run, "--import", path).succeeded()


def change(run, file, **changes):
    with closing(Run(run)) as stored:
        record = next(each for each in stored.files.present() if each.path == file)
        stored.files.save([record._replace(**changes)])
    with open_run(run, Progress(), device="cpu") as opened:
        write_views(opened)


def test_each_visit_of_a_class_to_a_station_is_one_detection(run):
    assert events(run) == [
        ("ridge", "fox", "06:00:00", "06:10:01", "1", "4"),
        ("ridge", "deer", "06:10:00", "06:10:02", "1", "3"),
        ("ridge", "fox", "22:30:00", "22:30:00", "1", "1"),
        ("river", "person", "09:00:00", "09:00:01", "1", "2"),
        ("river", "deer", "19:00:00", "19:00:01", "2", "2"),
        ("river", "badger", "23:45:00", "23:45:00", "1", "1"),
    ]
    assert summary(run)["events"] == 6


def test_detections_of_one_burst_point_to_each_other(run):
    mates = [row["shares_burst_with"] for row in table(run / "events.csv")]
    assert mates == ["2", "1", "", "", "", ""]


@pytest.mark.parametrize(("time", "count"), [("06:40:01", 1), ("06:40:02", 2)])
def test_the_gap_runs_from_the_last_sighting(run, time, count):
    change(run, "ridge/09.jpg", taken_at=f"2024-05-01T{time}")
    assert len(events(run, "fox")) == count


def test_a_serial_number_is_a_station_of_its_own(run):
    change(run, "ridge/05.jpg", serial="H500")
    assert [each[0] for each in events(run, "fox")] == ["H500", "ridge", "ridge"]


def test_a_photo_without_a_time_is_counted_as_left_out(run):
    change(run, "river/08.jpg", taken_at=None)
    assert events(run, "badger") == []
    assert summary(run)["photos_left_out_of_events"] == 1


def test_a_time_in_utc_says_so(run):
    change(run, "river/08.jpg", taken_at="2024-05-01T23:45:00Z")
    assert events(run, "badger")[0][2:4] == ("23:45:00Z", "23:45:00Z")


def test_a_copy_adds_nothing(run):
    before = events(run)
    change(run, "river/05.jpg", path="river/05 copy.jpg")
    assert events(run) == before


def test_answers_add_remove_and_rename_detections(run):
    answer(run, "river/07.jpg,badger,,,,", "ridge/09.jpg,empty frame,,,,", "ridge/06.jpg,?,,,,")
    assert events(run, "badger")[0] == ("river", "badger", "23:00:00", "23:00:00", "", "1")
    assert [each[2] for each in events(run, "fox")] == ["06:00:00"]
    assert events(run, "unknown") == [("ridge", "unknown", "06:10:02", "06:10:02", "1", "1")]


def test_a_deleted_box_is_no_individual(run):
    answer(run, *(f"river/0{n}.jpg,empty frame,0.55,0.25,0.35,0.5" for n in (5, 6)))
    assert events(run, "deer")[-1] == ("river", "deer", "19:00:00", "19:00:01", "1", "2")


def test_classes_count_photos_and_subjects(run):
    counts = {row["name"]: (row["photos"], row["subjects"]) for row in table(run / "classes.csv")}
    assert counts == {
        "deer": ("5", "7"),
        "fox": ("4", "5"),
        "person": ("2", "2"),
        "badger": ("1", "1"),
        "empty frame": ("5", "0"),
    }
    assert summary(run)["subjects"] == len(table(run / "subjects.csv")) == 15


def test_the_gap_is_a_setting(samples, tmp_path):
    photos, run = tmp_path / "photos", tmp_path / "cats"
    photos.mkdir()
    with Image.open(samples / "chelsea.png") as cat:
        for minute in (10, 20):
            tags = Image.Exif()
            tags.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"2024:05:01 06:{minute}:00"
            cat.convert("RGB").crop((minute, 0, 440, 300)).save(photos / f"{minute}.jpg", exif=tags)
    command("discover", photos, "--out", run, "--subjects", "whole").succeeded()
    assert [each[0] for each in events(run)] == ["photos"]
    command("discover", photos, "--out", run, "--event-gap", 5).succeeded()
    assert len(events(run)) == 2
