import shutil

import pytest
from as_a_user import command
from audit.audits import audit, worries, written
from PIL import Image
from toy_runs import toy_run

import finename
from finename import Progress
from finename.curation.curator import Curator
from finename.labelling.opened import open_run


def test_a_tidy_run_raises_no_alarm(tmp_path):
    figures = audit(toy_run(tmp_path).run)
    assert {worry["severity"] for worry in figures["worries"]} == {"note"}
    assert "top1" not in figures
    assert [each["photos"] for each in figures["class_sizes"]["classes"]] == [12, 10, 8, 6, 4]
    assert {each["stability"] for each in figures["stability"]["classes"]} == {1}
    assert {each["rating"] for each in figures["trust_card"].values()} == {"not known"}


def test_a_class_of_two_kinds_and_a_stray_are_found(tmp_path):
    kinds = {"wren": 12, "robin": 12, "rook": 8, "jay": 8, "owl": 1}
    found = {"wren": ["wren", "owl"], "robin": ["robin"], "crow": ["rook", "jay"]}
    made = toy_run(tmp_path, kinds, found=found)
    figures = audit(made.run)
    assert [each["name"] for each in figures["may_be_two"]["classes"]] == ["crow"]
    assert [each["file"] for each in figures["outliers"]["photos"]] == made.files_of("owl")


def test_two_classes_of_one_kind_are_found_until_a_person_keeps_them_apart(tmp_path):
    made = toy_run(tmp_path, {"wren": 30, "robin": 10, "rook": 10})
    with open_run(made.run, Progress()) as opened:
        curator, half = Curator(opened.run, "ann"), made.files_of("wren")[::2]
        other = curator.class_named("Jenny").id
        curator.label(
            [r.digest for r in opened.photos.records if r.path in half], [other], "chosen"
        )
        figures = audit(made.run)
        curator.keep_apart(1, other)
    assert [each["names"] for each in figures["may_be_one"]["pairs"]] == [["wren", "Jenny"]]
    assert "2 classes fall apart" in worries(figures)
    assert audit(made.run)["may_be_one"]["pairs"] == []


@pytest.mark.parametrize("kinds", [{"wren": 1}, {"wren": 1, "rook": 1}, {"wren": 12}])
def test_the_smallest_runs(tmp_path, kinds):
    made = toy_run(tmp_path, kinds)
    assert audit(made.run, "--truth", made.truth_table)["cacc"] == 1


def test_copies_of_real_photos_leak_across_splits(photos, finished_run, tmp_path):
    first, second, *others = sorted(path.name for path in photos.iterdir())
    shutil.copy(photos / first, photos / "z-copy.jpg")
    with Image.open(photos / second) as photo:
        photo.resize([side * 3 // 4 for side in photo.size]).save(photos / "z-small.jpg")
    finename.discover(photos, finished_run)
    cells = [(file, "1", "train") for file in (first, second, *others)]
    cells += [("z-copy.jpg", "2", "train"), ("z-small.jpg", "1", "test")]
    truth = written(tmp_path / "truth.csv", ["file", "label", "split"], cells)

    figures = audit(finished_run, "--truth", truth)
    assert figures["near_duplicates"]["groups"] == [
        [first, "z-copy.jpg"],
        [second, "z-small.jpg"],
        ["motorcycle_left.png", "motorcycle_right.png"],
    ]
    assert figures["leaks"]["across_splits"] == [[second, "z-small.jpg"]]
    assert figures["leaks"]["across_labels"] == [[first, "z-copy.jpg"]]
    assert figures["scored"] == 11

    # The run's own labels.csv is a table of predictions like any other.
    options = ("--truth", truth, "--photos", photos)
    as_table = audit(finished_run / "labels.csv", *options, out=tmp_path / "out")
    assert (as_table["cacc"], as_table["leaks"]) == (figures["cacc"], figures["leaks"])


def test_what_is_no_run_is_refused(tmp_path):
    assert "no run folder or table" in command("audit", tmp_path / "absent").refusal()
    assert "is not a run folder" in command("audit", tmp_path).refusal()
