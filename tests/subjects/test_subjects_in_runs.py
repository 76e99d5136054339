"""Runs whose subjects are boxes, of sample photos that are pasted on a plain ground."""

import json
import shutil
from contextlib import closing

import pytest
from as_a_user import Watcher, command, contents, rows, table
from PIL import Image
from PIL.ExifTags import IFD, Base

import finename
from finename.curation.curator import Curator
from finename.labelling.opened import open_run
from finename.labelling.teaching import catch_up
from finename.photos.boxes import Box
from finename.run.folder import Run

LEFT, RIGHT, SMALL = Box(0.05, 0.2, 0.4, 0.6), Box(0.55, 0.25, 0.35, 0.5), Box(0.6, 0.3, 0.3, 0.4)
CAT, FLOWER, PERSON = "chelsea.png", "flower.jpg", "astronaut.png"
# By file: its time, and what stands where. The box file lacks the last.
FRAMES = {
    "north/1.jpg": ("10:00:00", [(CAT, LEFT), (FLOWER, RIGHT)]),
    "north/2.jpg": ("10:00:01", [(CAT, RIGHT)]),
    "north/3.jpg": ("10:00:02", [(FLOWER, LEFT)]),
    "north/4.jpg": ("10:00:03", []),
    "north/5.jpg": ("12:00:00", [(CAT, LEFT), (PERSON, SMALL)]),
    "south/1.jpg": ("10:00:00", []),
    "south/2.jpg": ("15:00:00", []),
}
UNLISTED = "south/2.jpg"


def write_boxes(path, shift=0.0, without=()):
    def detections(shown):
        return [
            {"category": "2" if kind == PERSON else "1", "conf": 0.99, "bbox": [x + shift, *rest]}
            for kind, (x, *rest) in shown
            if kind not in without
        ]

    images = [
        {"file": file.replace("/", "\\"), "detections": detections(shown)}
        for file, (_, shown) in FRAMES.items()
        if file != UNLISTED
    ]
    categories = {"1": "animal", "2": "person"}
    path.write_text(json.dumps({"detection_categories": categories, "images": images}), "utf-8")
    return path


@pytest.fixture(scope="module")
def made(samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    for number, (file, (time, shown)) in enumerate(FRAMES.items()):
        frame, exif = Image.new("RGB", (800, 600), (90, 100 + number, 80)), Image.Exif()
        for kind, (x, y, width, height) in shown:
            size = round(800 * width), round(600 * height)
            frame.paste(Image.open(samples / kind).resize(size), (round(800 * x), round(600 * y)))
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"2024:05:01 {time}"
        (folder / "photos" / file).parent.mkdir(parents=True, exist_ok=True)
        frame.save(folder / "photos" / file, exif=exif)
    watcher, boxes = Watcher(), write_boxes(folder / "boxes.json")
    finename.discover(folder / "photos", folder / "run", boxes=boxes, progress=watcher)
    return folder, watcher.notes


@pytest.fixture
def survey(made, run):
    """The photos, of which `run` is now a run."""
    shutil.copytree(made[0] / "run", run)
    return made[0] / "photos"


def subjects(run, file=None):
    return [row for row in table(run / "subjects.csv") if file in (None, row["file"])]


def answer(run, file, name, place=0):
    with open_run(run, finename.Progress()) as opened:
        own = [each.digest for each in opened.photos.subjects if each.photo.path == file]
        curator = Curator(opened.run, "Ann")
        curator.label([own[place]], [curator.class_named(name).id], "chosen")
        catch_up(opened)


def test_each_box_has_a_row_and_each_photo_a_count(survey, run):
    counts = {file: int(row["subjects"]) for file, row in rows(run).items()}

    assert counts == {file: len(shown) for file, (_, shown) in FRAMES.items()}
    first = subjects(run, "north/1.jpg")
    assert [Box(*(float(row[side]) for side in Box._fields)) for row in first] == [LEFT, RIGHT]
    assert rows(run)["north/1.jpg"]["label"] == first[0]["label"]


def test_two_kinds_in_one_burst_keep_their_own_labels(survey, run):
    cat, flower = subjects(run, "north/1.jpg")
    (moved_cat,), (moved_flower,) = subjects(run, "north/2.jpg"), subjects(run, "north/3.jpg")

    assert cat["class_id"] != flower["class_id"]
    for first, later in ((cat, moved_cat), (flower, moved_flower)):
        assert (first["track"], first["class_id"]) == (later["track"], later["class_id"])


def test_a_burst_lends_its_label_in_doubt_and_only_at_its_own_station(survey, run):
    lent, elsewhere = rows(run)["north/4.jpg"], rows(run)["south/1.jpg"]

    assert (lent["label"], lent["status"]) == (rows(run)["north/3.jpg"]["label"], "unsure")
    assert (lent["changed_from"], lent["changed_by"]) == ("empty frame", "the burst")
    assert (elsewhere["label"], elsewhere["status"], elsewhere["burst"]) == (
        "empty frame",
        "ok",
        "",
    )


def test_people_are_a_class_and_are_noted_beside_a_larger_subject(survey, run):
    assert subjects(run, "north/5.jpg")[1]["label"] == "person"
    assert "also shows a person" in rows(run)["north/5.jpg"]["note"]


def test_a_photo_that_the_box_file_lacks_is_reported_and_not_empty(made, survey, run):
    lacking = rows(run)[UNLISTED]

    assert (lacking["status"], lacking["note"]) == ("unsure", "no result in the box file")
    assert lacking["label"] != "empty frame"
    assert any(UNLISTED in note for note in made[1])


@pytest.mark.parametrize(
    "text", ['{"images": [', "file,x,y,width,height\nnorth/1.jpg,40,120,320,360\n"]
)
def test_a_bad_box_file_changes_nothing(survey, run, tmp_path, text):
    (bad := tmp_path / "bad.txt").write_text(text, "utf-8")
    before = contents(run)

    for out in (run, tmp_path / "new"):
        assert "bad.txt" in command("discover", survey, "--out", out, "--boxes", bad).refusal()

    assert contents(run) == before
    assert not (tmp_path / "new").exists()


def test_an_answer_reaches_its_track_and_no_other(survey, run):
    flower = rows(run)["north/3.jpg"]["label"]

    answer(run, "north/2.jpg", "wildcat")

    assert [row["label"] for row in subjects(run, "north/1.jpg")] == ["wildcat", flower]


def test_deleting_every_box_of_a_track_takes_back_the_label_that_it_lent(survey, run):
    answer(run, "north/3.jpg", "empty frame")
    assert (rows(run)["north/3.jpg"]["subjects"], len(subjects(run, "north/1.jpg"))) == ("0", 2)

    answer(run, "north/1.jpg", "empty frame", place=1)

    assert rows(run)["north/4.jpg"]["label"] == "empty frame"


def test_an_answer_follows_its_box_through_a_new_search_or_keeps_its_own(survey, run, tmp_path):
    answer(run, "north/2.jpg", "wildcat")
    answer(run, "north/3.jpg", "dahlia")

    finename.discover(survey, run, boxes=write_boxes(tmp_path / "new.json", 0.02, [FLOWER]))

    def placed(file):
        return [(row["label"], float(row["x"]), row["reviewed_by"]) for row in subjects(run, file)]

    assert placed("north/2.jpg") == [("wildcat", 0.57, "Ann")]
    assert placed("north/3.jpg") == [("dahlia", 0.05, "Ann")]


def test_the_answer_on_a_whole_frame_goes_to_its_main_subject(made, run):
    photos = made[0] / "photos"
    finename.discover(photos, run, subjects="whole")
    assert [row["width"] for row in subjects(run, "north/1.jpg")] == ["1.0"]
    answer(run, "north/1.jpg", "wildcat")

    finename.discover(photos, run, boxes=made[0] / "boxes.json")

    assert [row["reviewed_by"] for row in subjects(run, "north/1.jpg")] == ["Ann", ""]
    assert rows(run)["north/1.jpg"]["label"] == "wildcat"


@pytest.mark.parametrize("part", ["", "classifier.safetensors"])
def test_predict_gives_a_runs_own_photos_their_labels(survey, run, tmp_path, part):
    def predicted():
        output = tmp_path / "labels.csv", tmp_path / "subjects.csv"
        finename.predict(run / part, survey, output[0], subjects_output=output[1])
        return rows(tmp_path), subjects(tmp_path)

    assert predicted() == (rows(run), subjects(run))
    answer(run, "north/2.jpg", "wildcat")
    with closing(Run(run)) as stored:
        (photo,) = (file for file in stored.files.present() if file.path == "south/1.jpg")
        curator = Curator(stored, "Ann")
        curator.draw(photo, SMALL, [curator.class_named("shrew").id])
    finename.discover(survey, run)

    assert rows(run)["south/1.jpg"]["label"] == "shrew"
    assert predicted() == (rows(run), subjects(run))


def test_a_classifier_of_whole_frames_takes_boxes_too(made, sample_run):
    labels = finename.predict(sample_run.run, made[0] / "photos", boxes=made[0] / "boxes.json")

    by_file, cat = {each.file: each for each in labels}, rows(sample_run.run)[CAT]["label"]
    assert (by_file["north/2.jpg"].label, by_file["north/1.jpg"].subjects) == (cat, 2)
    assert (by_file["south/1.jpg"].label, by_file["south/1.jpg"].status) == ("empty frame", "ok")


def test_learn_gives_a_photos_label_to_its_main_subject(made, run, tmp_path):
    (truth := tmp_path / "truth.csv").write_text(
        "file,label\nnorth/2.jpg,Tom\nnorth/3.jpg,Dahlia\n", "utf-8"
    )

    finename.learn(made[0] / "photos", truth, run, boxes=made[0] / "boxes.json")

    assert [row["label"] for row in subjects(run, "north/1.jpg")] == ["Tom", "Dahlia"]
    assert [row["label"] for row in subjects(run, "north/5.jpg")] == ["Tom", "person"]
    assert rows(run)["south/1.jpg"]["label"] == "empty frame"


def test_each_subject_can_be_explained(survey, run, tmp_path):
    explain = ["explain", run, "north/1.jpg", "--output", tmp_path / "why.json", "--subject"]

    command(*explain, 2).succeeded()

    explained = json.loads((tmp_path / "why.json").read_bytes())
    assert explained["label"]["name"] == subjects(run, "north/1.jpg")[1]["label"]
    assert "from 1 to 2" in command(*explain, 3).refusal()


def test_a_run_goes_on_without_a_detector_that_cannot_be_had(samples, sample_run, run):
    watcher = Watcher()

    finename.discover(samples, run, subjects="find", detector="./absent", progress=watcher)

    assert sum("./absent" in note and "goes on" in note for note in watcher.notes) == 1
    assert rows(run)[CAT]["label"] == rows(sample_run.run)[CAT]["label"]


def test_no_sentence_makes_a_lone_frame_surely_empty(photos, run):
    Image.new("RGB", (300, 200), "black").save(photos / "dark.png")

    finename.discover(photos, run)

    dark = rows(run)["dark.png"]
    assert (dark["label"], dark["status"], dark["subjects"]) == ("empty frame", "unsure", "0")
