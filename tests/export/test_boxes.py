"""Exports of a run with boxes, read by the tools of each format."""

import json
import shutil
from importlib.util import find_spec

import pyarrow.parquet as pq
import pytest
from as_a_user import command, lacking, table
from PIL import Image
from pycocotools.coco import COCO
from torchvision.datasets import ImageFolder
from toy_runs import SURVEY
from toy_videos import write_video

import finename
from finename.photos.boxes import Box

LEFT, RIGHT = [0.1, 0.5, 0.2, 0.25], [0.55, 0.25, 0.35, 0.5]
PEOPLE = {"river/03.jpg", "river/04.jpg"}


def validated(path, photos):
    """A MegaDetector file, and its images by file."""
    if not find_spec("megadetector"):
        lacking("run: pip install --no-deps megadetector-utils")
    from megadetector.postprocessing import validate_batch_results as validator

    options = validator.ValidateBatchResultsOptions()
    options.check_image_existence, options.relative_path_base = True, str(photos)
    options.return_data = options.raise_errors = True
    document = validator.validate_batch_results(str(path), options)
    assert document["validation_results"]["warnings"] == []
    return document, {image["file"]: image for image in document["images"]}


def detections(export, *options):
    """By file: the category, label and box of each, or None for a failure."""
    export("megadetector", *options).succeeded()
    document, images = validated(export.out, export.photos)

    def described(each):
        names = [
            document["classification_categories"][c] for c, _ in each.get("classifications", [])
        ]
        return document["detection_categories"][each["category"]], names[:1], each["bbox"]

    return {
        file: None if image["detections"] is None else list(map(described, image["detections"]))
        for file, image in images.items()
    }


@pytest.mark.slow
def test_megadetector_has_each_box_with_its_category_and_class(survey):
    found = detections(survey)
    assert found.keys() == SURVEY.keys()
    assert found["ridge/04.jpg"] == [("animal", ["deer"], RIGHT), ("animal", ["fox"], LEFT)]
    assert found["river/03.jpg"] == [("person", [], RIGHT)]


def test_megadetector_passes_no_doubtful_frame_off_as_empty(survey):
    (survey.photos / "broken.mp4").write_bytes(b"")
    survey.save(survey.record("ridge/01.jpg")._replace(path="broken.mp4", digest=None, failure="x"))
    found = detections(survey)
    empty = {"ridge/03.jpg", "ridge/07.jpg", "ridge/08.jpg", "river/01.jpg", "river/02.jpg"}
    assert {file for file, own in found.items() if own == []} == empty
    failures = {"river/07.jpg", "broken.mp4"}
    assert {file for file, own in found.items() if own is None} == failures


def test_a_class_is_no_surer_than_its_name_until_a_person_says_so(survey):
    survey.answer_box("ridge/04.jpg", 0, "deer")
    survey("megadetector").succeeded()
    deer, fox = validated(survey.out, survey.photos)[1]["ridge/04.jpg"]["detections"]
    assert deer["classifications"] == [["2", 1.0]]
    assert fox["classifications"] == [["1", pytest.approx(0.95 * 0.9)]]


def test_megadetector_follows_a_reviewers_work(survey):
    survey.answer_box("ridge/04.jpg", 0, "empty frame")
    survey.answer_box("ridge/09.jpg", 0, "empty frame")
    survey.answer_box("river/08.jpg", 0)
    survey.answer_box("river/05.jpg", 1, "Human")
    survey.answer("ridge/07.jpg", "owl")
    survey.draw("river/07.jpg", Box(*LEFT), "badger")
    found = detections(survey)
    assert found["ridge/04.jpg"] == [("animal", ["fox"], LEFT)]
    assert found["ridge/09.jpg"] == []
    assert found["river/08.jpg"] == [("animal", [], RIGHT)]
    assert found["river/05.jpg"][1][0] == "person"
    assert found["ridge/07.jpg"] == [("animal", ["owl"], [0, 0, 1, 1])]
    assert found["river/07.jpg"] == [("animal", ["badger"], LEFT)]


def test_a_filter_takes_all_of_a_photos_boxes_or_leaves_the_photo_out(survey):
    survey.answer_box("ridge/04.jpg", 0, "deer")
    assert "reviewed in full" in survey("megadetector", "--reviewed-only").refusal()
    survey.answer_box("ridge/09.jpg", 0, "fox")
    assert list(detections(survey, "--reviewed-only")) == ["ridge/09.jpg"]


def test_a_whole_frame_is_its_own_box(export):
    assert detections(export)["0000.jpg"] == [("animal", ["wren"], [0, 0, 1, 1])]
    export("coco").succeeded()
    assert {tuple(each["bbox"]) for each in COCO(export.out).anns.values()} == {(0, 0, 64, 48)}


@pytest.mark.slow
def test_a_videos_boxes_keep_their_frames_through_megadetector(samples, run, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    shutil.copy(samples / "flower.jpg", photos)
    with Image.open(samples / "chelsea.png") as cat:
        write_video(photos / "cat.mp4", [cat.convert("RGB").resize((320, 240))] * 20, rate=10)
    boxes = [{"category": "1", "conf": 0.9, "bbox": RIGHT, "frame_number": n} for n in range(20)]
    video = {"frame_rate": 10, "frames_processed": list(range(20)), "detections": boxes}
    images = [{"file": "cat.mp4", **video}, {"file": "flower.jpg", "detections": []}]
    given, output = tmp_path / "given.json", tmp_path / "exported.json"
    document = {"detection_categories": {"1": "animal"}, "images": images}
    given.write_text(json.dumps(document), encoding="utf-8")
    finename.discover(photos, run, boxes=given)

    command("export", run, "--format", "megadetector", "--output", output).succeeded()

    written = validated(output, photos)[1]["cat.mp4"]
    numbers = sorted(each["frame_number"] for each in written["detections"])
    times = sorted(int(row["frame"]) for row in table(run / "subjects.csv"))
    assert written["frame_rate"] == 10
    assert numbers == [round(time / 100) for time in times]
    assert set(numbers) <= set(written["frames_processed"])
    outcome = command("export", run, "--format", "coco", "--output", output).succeeded()
    assert "videos, which COCO cannot hold: cat.mp4" in outcome.err


def test_coco_has_boxes_in_pixels_and_says_which_frames_may_not_be_empty(survey):
    outcome = survey("coco").succeeded()
    assert "17 photos with 15 boxes" in outcome.out
    assert "may not be empty" in outcome.err
    coco = COCO(survey.out)
    ids = {image["file_name"]: image["id"] for image in coco.imgs.values()}
    boxes = coco.loadAnns(coco.getAnnIds(imgIds=ids["ridge/04.jpg"]))
    assert [(coco.cats[each["category_id"]]["name"], each["bbox"]) for each in boxes] == [
        ("deer", [176, 60, 112, 120]),
        ("fox", [32, 120, 64, 60]),
    ]
    assert len(coco.loadRes(list(coco.anns.values())).anns) == 15

    assert "may not be empty" not in survey("coco", "--min-confidence", 0.7).succeeded().err
    kept = COCO(survey.out)
    assert (len(kept.imgs), kept.cats) == (15, coco.cats)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*.jpg")}


def test_crops_go_to_the_folder_of_their_own_class(survey):
    survey("folders", "--files", "crop").succeeded()
    crops = ImageFolder(survey.out)
    assert (len(crops), crops.classes) == (15, ["badger", "deer", "fox", "person"])
    with Image.open(survey.out / "fox/ridge_04_2.jpg") as fox:
        red, _, blue = fox.getpixel((fox.width // 2, fox.height // 2))
        assert fox.width < 100
        assert red > 200 > 50 > blue

    before = files_in(survey.out)
    survey.answer_box("ridge/04.jpg", 0, "empty frame")
    survey("folders", "--files", "crop").succeeded()
    assert before - files_in(survey.out) >= {"deer/ridge_04_1.jpg"}
    assert files_in(survey.out) <= before


def test_jpegs_are_whole_frames_under_the_main_subject(survey):
    survey("folders", "--files", "jpeg").succeeded()
    assert len(files_in(survey.out)) == len(SURVEY)
    with Image.open(survey.out / "deer/ridge_04.jpg") as frame:
        assert frame.size == (320, 240)


def test_a_split_keeps_the_crops_of_a_burst_together(survey):
    survey("folders", "--files", "crop", "--test-share", 0.5).succeeded()
    bursts = [f for f in files_in(survey.out) if "/deer/ridge_0" in f or "/fox/ridge_04" in f]
    assert len(bursts) == 4
    assert len({file.partition("/")[0] for file in bursts}) == 1


def test_darwin_core_has_an_occurrence_for_each_class_in_a_photo(survey):
    survey("darwin-core").succeeded()
    rows = table(survey.out)
    found = {(r["associatedMedia"], r["scientificName"]): r["individualCount"] for r in rows}
    assert len({row["occurrenceID"] for row in rows}) == len(rows) == 11
    assert found["ridge/04.jpg", "Vulpes vulpes"] == "1"
    assert found["river/05.jpg", "Capreolus capreolus"] == "2"
    assert not {file for file, _ in found} & {*PEOPLE, "ridge/03.jpg"}


def test_sidecars_name_every_subject(survey):
    survey("xmp").succeeded()
    sidecar = (survey.out / "ridge/04.jpg.xmp").read_text(encoding="utf-8")
    assert "Vulpes vulpes" in sidecar
    assert "Capreolus capreolus" in sidecar


def test_tables_of_photos_have_the_label_of_the_main_subject(survey):
    survey("csv").succeeded()
    assert table(survey.out) == table(survey.run / "labels.csv")
    labels = {row["file"]: row["label"] for row in table(survey.out)}
    survey("parquet").succeeded()
    assert {row["file"]: row["label"] for row in pq.read_table(survey.out).to_pylist()} == labels


def test_an_answer_from_label_studio_reaches_the_main_subject(survey):
    survey("label-studio").succeeded()
    tasks = json.loads(survey.out.read_bytes())
    assert len(tasks) == len(SURVEY)
    task = next(each for each in tasks if each["data"]["file"] == "ridge/04.jpg")
    result = task["predictions"][0]["result"][0] | {"value": {"choices": ["badger"]}}
    task["annotations"] = [{"completed_by": 1, "result": [result]}]
    survey.out.write_text(json.dumps(tasks), encoding="utf-8")
    command("answers", survey.run, "--import", survey.out).succeeded()
    own = [row for row in table(survey.run / "subjects.csv") if row["file"] == "ridge/04.jpg"]
    assert [row["label"] for row in own] == ["badger", "fox"]


@pytest.mark.parametrize("format_", ["csv", "label-studio", "megadetector", "coco"])
def test_people_are_withheld_with_their_bursts(survey, format_):
    survey.answer_box("ridge/05.jpg", 1, "human")
    outcome = survey(format_, "--without-people").succeeded()
    assert "may show a person, with their bursts: ridge/04.jpg and 4 more" in outcome.err
    text = survey.out.read_text(encoding="utf-8")
    withheld = {*PEOPLE, "ridge/04.jpg", "ridge/05.jpg", "ridge/06.jpg"}
    assert {file for file in SURVEY if file not in text} == withheld


def test_withholding_takes_people_out_of_an_earlier_export(survey):
    survey("folders").succeeded()
    before = files_in(survey.out)
    survey("folders", "--without-people").succeeded()
    assert before - files_in(survey.out) == {"person/river_03.jpg", "person/river_04.jpg"}


def test_only_a_reviewer_who_can_tell_clears_a_box_of_being_a_person(survey):
    survey.answer_box("river/03.jpg", 0, "deer")
    survey.answer_box("river/04.jpg", 0)
    assert not PEOPLE & detections(survey, "--without-people").keys()
    survey.answer_box("river/04.jpg", 0, "deer")
    assert detections(survey, "--without-people").keys() == SURVEY.keys()


def test_withholding_says_what_it_cannot_do(export):
    assert "labelled whole" in export("csv", "--without-people").succeeded().err
    assert "withhold no photo" in export("xmp", "--without-people").refusal()
