import copy
import json
import random

import numpy as np
import pytest
from photos.sample_photos import noise, scene
from PIL import Image

from finename.errors import FinenameError
from finename.photos.boxes import Box
from finename.photos.decoding.orientation import to_upright
from finename.run.files import FileRecord
from finename.subjects.box_files import read_boxes
from finename.subjects.search import MOST_BOXES, Finding, Found

BOX, OTHER = Box(0.1, 0.2, 0.3, 0.4), Box(0.5, 0.5, 0.25, 0.25)
EMPTY = Finding((), is_settled=True, chance=0)
HEADER = "file,x,y,width,height"


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, files=("a.jpg",), threshold=None, root="photos"):
        path = tmp_path / "boxes"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_boxes(path, root and tmp_path / root, list(files), threshold)

    return write_and_read


def finding(boxes, path="a.jpg", **fields):
    ((_, result),) = boxes.find([FileRecord(path, 0, 0, **fields)])
    return result


def boxes_of(boxes, path="a.jpg", **fields):
    return [each.box for each in finding(boxes, path, **fields).found]


def detection(box=BOX, conf=0.9, category="1", **more):
    return {"category": category, "conf": conf, "bbox": list(box), **more}


def image(file="a.jpg", *detections, **more):
    return {"file": file, "detections": list(detections), **more}


def results(*images, **info):
    categories = {"1": "animal", "2": "person", "3": "vehicle"}
    return {"info": info, "detection_categories": categories, "images": list(images)}


def coco(*annotations, files="a", size=(200, 100)):
    images = [
        {"id": f, "file_name": f"{f}.jpg", "width": size[0], "height": size[1]} for f in files
    ]
    return {
        "images": images,
        "annotations": [{"image_id": "a", "category_id": 1} | each for each in annotations],
        "categories": [{"id": i, "name": n} for i, n in enumerate(["empty", "fox", "Person"])],
    }


def test_megadetector_s_boxes_are_named_by_its_own_categories(read):
    detections = detection(OTHER, 0.5, "7"), detection(BOX, 0.9, "1"), detection(category="9")
    document = results(image("a.jpg", *detections))
    boxes = read(document | {"detection_categories": {"1": "vehicle", "7": "person"}})
    found = Found(BOX, 0.9, "vehicle"), Found(OTHER, 0.5, "person")
    assert finding(boxes) == Finding(found, is_settled=True, chance=0.9)
    assert 'category "9"' in boxes.notes[-1]


def test_a_category_without_a_name_is_no_box_and_no_empty_frame(read):
    document = results(*(image(f"{c}.jpg", detection(category=c)) for c in "09"))
    boxes = read(document, ["0.jpg", "9.jpg"])
    assert (finding(boxes, "0.jpg"), finding(boxes, "9.jpg")) == (EMPTY, Finding())


def test_only_a_photo_with_a_result_is_empty(read):
    document = results(
        image("a.jpg", failure=None),
        image("faint.jpg", detection(conf=0.1)),
        image("failed.jpg", failure="Failure image access"),
        {"file": "null.jpg", "detections": None},
        image("point.jpg", detection((0.5, 0.5, 0, 0))),
        image("gone.jpg"),
    )
    unknown = ["failed.jpg", "null.jpg", "point.jpg", "new.jpg"]
    boxes = read(document, ["a.jpg", "faint.jpg", *unknown])
    assert boxes.lists("a.jpg")
    assert finding(boxes) == EMPTY
    assert finding(boxes, "faint.jpg") == Finding((), is_settled=True, chance=0.1)
    assert [(boxes.lists(f), finding(boxes, f)) for f in unknown] == [(False, Finding())] * 4
    assert boxes.notes == [
        "Used the boxes of boxes with a confidence of 0.2 or more.",
        "boxes lacks 1 of the 6 photos, which does not mean empty: new.jpg.",
        "boxes has no result for 3 of the 6 photos, which does not mean empty: "
        "failed.jpg (Failure image access) and 2 more.",
        "Left out the entries of boxes that are of no photo here: gone.jpg.",
    ]


@pytest.mark.parametrize(
    ("info", "asked", "least"),
    [
        ({}, None, 0.2),
        ({"detector": "md_v5a.0.0.pt"}, None, 0.2),
        ({"detector": "md_v4.1.0.pb"}, None, 0.8),
        ({"detector": "deepfaune_v4.pt"}, None, 0.2),
        ({"detector": "md_v1000.0.0-redwood.pt"}, None, 0.3),
        ({"detector": "v4", "detector_metadata": {"typical_detection_threshold": 0.6}}, None, 0.6),
        ({"detector_metadata": {"typical_detection_threshold": 0.6}}, 0, 0.1),
    ],
)
def test_the_threshold_suits_the_detector(read, info, asked, least):
    detections = [detection((n / 10, 0, 0.1, 0.1), n / 10) for n in range(1, 10)]
    boxes = read(results(image("a.jpg", *detections), **info), threshold=asked)
    assert finding(boxes).found[-1].score == least


def test_speciesnet_s_whole_frame_is_no_box(read):
    whole = detection((0, 0, 1, 1), 1, "0", label="whole_image_classification")
    predictions = [
        {"filepath": "a.jpg", "detections": [whole, detection(category="2", label="human")]},
        {"filepath": "b.jpg", "detections": [], "failures": ["DETECTOR"]},
        {"filepath": "c.jpg", "detections": [], "failures": ["GEOLOCATION"]},
    ]
    boxes = read({"predictions": predictions}, ["a.jpg", "b.jpg", "c.jpg"])
    assert finding(boxes).found == (Found(BOX, 0.9, "person"),)
    assert (finding(boxes, "b.jpg"), finding(boxes, "c.jpg")) == (Finding(), EMPTY)


def video_findings(read, detections, processed, sampled):
    video = image("v.mp4", *detections, frame_rate=20, frames_processed=list(processed))
    boxes, frames = read(results(video), ["v.mp4"]), " ".join(map(str, sampled))
    return [finding(boxes, "v.mp4", frames=frames, frame=time).found for time in sampled]


def test_a_video_s_frame_has_the_boxes_of_the_nearest_listed_one(read):
    detections = [detection(BOX, frame_number=0), detection(OTHER, frame_number=40)]
    found = video_findings(read, detections, [0, 20, 40], [100, 400, 1100, 1900, 5000])
    assert [[each.box for each in frame] for frame in found] == [[BOX], [BOX], [], [OTHER], [OTHER]]


@pytest.mark.parametrize("seed", range(10))
def test_sampling_a_video_neither_loses_nor_doubles_a_subject(read, seed):
    rng = random.Random(seed)
    counts = {(rng.randrange(200), rng.choice("12")): rng.randint(1, 4) for _ in range(8)}
    detections = [
        detection((n / 10, int(category) / 4, 0.1, 0.1), category=category, frame_number=frame)
        for (frame, category), count in counts.items()
        for n in range(count)
    ]
    found = video_findings(read, detections, range(200), sorted(rng.sample(range(10_000), 4)))
    for category, name in (("1", "animal"), ("2", "person")):
        most = max((n for (_, each), n in counts.items() if each == category), default=0)
        assert max(sum(each.category == name for each in frame) for frame in found) == most


def test_coco_s_pixels_become_shares_and_its_species_are_dropped(read):
    annotations = {"bbox": [20, 20, 60, 40]}, {"bbox": [100, 50, 50, 25], "category_id": 2}
    boxes = read(coco(*annotations, files="ab"), ["a.jpg", "b.jpg"])
    assert finding(boxes).found == (Found(BOX, 1, None), Found(OTHER, 1, "person"))
    assert (finding(boxes, "b.jpg"), boxes.notes) == (EMPTY, [])


def test_coco_camera_traps_says_which_photos_are_empty(read):
    document = coco({"category_id": 0}, {"image_id": "b"}, files="abc")
    boxes = read(document, files := ["a.jpg", "b.jpg", "c.jpg"])
    assert [finding(boxes, file) for file in files] == [EMPTY, Finding(), Finding()]


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_on_the_stored_picture_are_turned_upright(read, orientation):
    stored = np.zeros((100, 200), np.uint8)
    stored[10:50, 20:80] = 255
    left, top, right, bottom = to_upright(Image.fromarray(stored), orientation).getbbox()
    expected = Box.between(left / 100, top / 200, right / 100, bottom / 200)
    as_stored = coco({"bbox": [20, 10, 60, 40]})
    upright = coco({"bbox": [left, top, right - left, bottom - top]}, size=(100, 200))
    for document in (as_stored, upright):
        found = boxes_of(read(document), orientation=orientation, width=100, height=200)
        assert found == [expected]


def test_a_table_s_label_tells_only_people_vehicles_and_empties(read):
    rows = ["a.jpg,.1,.2,.3,.4,fox,.9", "a.jpg,.5,.5,.25,.25,Human,.3", "a.jpg,0,0,1,1,fox,.1"]
    rows += ["b.jpg,,,,,,", "c.jpg,0,0,1,1,empty,1", "d.jpg,,,,,fox,"]
    boxes = read("\n".join([f"{HEADER},label,confidence", *rows]), [f"{n}.jpg" for n in "abcd"])
    assert finding(boxes).found == (Found(BOX, 0.9, None), Found(OTHER, 0.3, "person"))
    assert [finding(boxes, f"{n}.jpg") for n in "bcd"] == [EMPTY, EMPTY, Finding()]


def test_a_run_s_own_table_keeps_every_box_and_its_doubts(read):
    rows = ["a.jpg,.1,.2,.3,.4,fox,3,0.05,unsure", "b.jpg,0,0,1,1,empty frame,4,0.5,unsure"]
    text = "\n".join([f"{HEADER},label,class_id,confidence,status", *rows])
    boxes = read(text, ["a.jpg", "b.jpg"])
    assert (finding(boxes).found, finding(boxes, "b.jpg")) == ((Found(BOX, 1),), Finding())


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffFile;X;Y;Width;Height\r\na.jpg;0,100;0,2;0,3;0,4\r\n",
        "[survey] boxes\n\nfilename,left,top,w,h\n./a.jpg,10%,20%,30%,40%\n",
        f"{HEADER}\na.jpg,.1,.2,.3,.4\nA.JPG,.1,.2,.3,.4\n",
    ],
)
def test_a_table_is_read_however_it_was_saved(read, text):
    assert boxes_of(read(text)) == [BOX]


def test_a_small_overshoot_is_clipped(read):
    assert boxes_of(read(f"{HEADER}\na.jpg,-0.01,0.5,0.51,0.51")) == [Box(0, 0.5, 0.5, 0.5)]


def test_a_raw_file_has_the_boxes_of_its_jpeg(read):
    assert boxes_of(read(results(image("a.jpg", detection())), ["a.NEF", "a.jpg"]), "a.NEF") == [
        BOX
    ]


def two_stations(prefix, slash="/"):
    north = image(f"{prefix}north{slash}1.jpg", detection(BOX))
    return results(north, image(f"{prefix}south{slash}1.jpg", detection(OTHER)))


@pytest.mark.parametrize("root", ["photos", None])
@pytest.mark.parametrize(
    ("prefix", "slash"),
    [("", "\\"), ("D:\\survey\\", "\\"), ("/mnt/card/", "/"), ("2024/photos/", "/")],
)
def test_paths_from_another_machine_find_their_own_station(read, prefix, slash, root):
    boxes = read(two_stations(prefix, slash), ["north/1.jpg", "south/1.jpg"], root=root)
    assert (boxes_of(boxes, "north/1.jpg"), boxes_of(boxes, "south/1.jpg")) == ([BOX], [OTHER])


@pytest.mark.parametrize("prefix", ["", "D:/survey/"])
def test_one_station_takes_its_own_part_of_a_survey_s_file(read, prefix):
    assert boxes_of(read(two_stations(prefix), ["1.jpg"], root="south"), "1.jpg") == [OTHER]


def test_names_without_their_only_folder_are_found_and_noted(read):
    boxes = read(results(image("1.jpg", detection())), ["north/1.jpg", "south/2.jpg"])
    assert boxes_of(boxes, "north/1.jpg") == [BOX]
    assert boxes.notes[0] == 'Took "1.jpg" in boxes for "north/1.jpg", and the rest likewise.'


@pytest.mark.parametrize(
    ("document", "files", "cause"),
    [
        (two_stations("D:/survey/"), ["1.jpg"], 'both "D:/survey/north/1.jpg" and'),
        (results(image("1.jpg")), ["n/1.jpg", "s/1.jpg"], 'could be "n/1.jpg" or "s/1.jpg"'),
        (results(image("north/1.jpg")), ["1.jpg"], "is for other photos"),
        (results(image("D:/north/1.jpg")), ["south/1.jpg"], "is for other photos"),
        (results(*map(image, "abc")), "axy", "only 1 of its 3 files"),
    ],
)
def test_a_namesake_is_never_guessed(read, document, files, cause):
    with pytest.raises(FinenameError, match=cause):
        read(document, files)


def test_a_namesake_on_this_machine_must_be_the_same_picture(read, tmp_path):
    pictures = {"north": scene(400, 300), "small": scene(200, 150), "south": noise()}
    for folder, picture in pictures.items():
        (tmp_path / folder).mkdir()
        picture.save(tmp_path / folder / "1.jpg")
    for listed in ("north/1.jpg", str(tmp_path / "north" / "1.jpg")):
        document = results(image(listed, detection()))
        assert boxes_of(read(document, ["1.jpg"], root="small"), "1.jpg") == [BOX]
        with pytest.raises(FinenameError, match="not the same picture"):
            read(document, ["1.jpg"], root="south")


def one(**fields):
    return results(image("a.jpg", detection(**fields)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("file,label\na.jpg,fox", "no header row"),
        ("// boxes\n{}", "not valid JSON"),
        (HEADER, "lists no photos"),
        (results(), "lists no photos"),
        ('{"images": [{"file": "a', "not valid JSON .*line 1"),
        pytest.param("[" * 200_000, "too deep", id="deep"),
        ([image()], "not MegaDetector's or COCO"),
        ({"images": [{"id": 1, "file_name": "a.jpg"}]}, 'no "annotations"'),
        ({"images": [{}]}, "in image 1, file is missing"),
        (one(box=(120, 80, 300, 200)), 'in "a.jpg", .* pixels or percent'),
        (one(box=(0.5, 0.5, 0.8, 0.9)), "two corners"),
        (one(box=(0.5, 0.5, -0.1, 0.1)), "negative width"),
        (one(box=(-0.5, 0.5, 0.1, 0.1)), "negative x or y"),
        (one(box=(0.5, float("nan"), 0.1, 0.1)), "four finite numbers"),
        (one(box=(0.5, 0.1, 0.1)), r"detections\[0\].bbox must be four"),
        (one(conf=90), "confidence 90 is not from 0 to 1"),
        (coco({"bbox": list(BOX)}), "annotation 1, .* must be in pixels"),
        (coco({"bbox": [100, 50, 180, 90]}), "frame of 200 by 100.* two corners"),
        (coco({"bbox": [9, 9, 9, 9]}, size=(None, None)), 'no "width"'),
        (coco({"image_id": 7}), 'no image has the id "7"'),
        (coco(files="aa"), "two images"),
        (coco({}), 'no annotation has a "bbox"'),
        (f"{HEADER}\na.jpg,10,20,30,40", "row 2: .* pixels or percent"),
        (f"{HEADER}\na.jpg,.1,,.3,.4", "row 2: the y is empty"),
        (f"{HEADER}\na.jpg,NaN,NaN,NaN,NaN", 'the x "NaN" is not a number'),
    ],
)
def test_a_bad_file_gets_one_sentence_with_the_cause(read, content, cause):
    with pytest.raises(FinenameError, match=cause) as raised:
        read(content)
    assert "\n" not in str(raised.value)


def test_the_limit_on_boxes_counts_those_above_the_threshold(read):
    many = [detection((n / 1000, 0, 0.1, 0.1), 0.5) for n in range(MOST_BOXES)]
    document = results(image("a.jpg", *many, detection(conf=0.1)))
    assert len(boxes_of(read(document))) == MOST_BOXES
    with pytest.raises(FinenameError, match=f"has {MOST_BOXES + 1} boxes"):
        read(document, threshold=0.05)


@pytest.mark.parametrize("threshold", [-1, 20, float("nan")])
def test_a_threshold_is_from_0_to_1(read, threshold):
    with pytest.raises(FinenameError, match="from 0 to 1"):
        read(one(), threshold=threshold)


def slots(node):
    for key in range(len(node)) if isinstance(node, list) else node:
        yield node, key
        if isinstance(node[key], list | dict):
            yield from slots(node[key])


def test_any_odd_value_is_read_or_refused(read):
    video = image("a.jpg", detection(frame_number=3), frame_rate=20, frames_processed=[3])
    odd = [None, "", "a\0b", "x" * 5000, -1, 1e-320, 1e308, 10**400, True, [], [[]], {}, {"a": 1}]
    for whole in (results(video, detector="v4"), coco({"bbox": [9, 9, 9, 9], "score": 0.5})):
        for place in range(len(list(slots(whole)))):
            for value in odd:
                node, key = list(slots(document := copy.deepcopy(whole)))[place]
                node[key] = value
                try:
                    found = boxes_of(read(document))
                except FinenameError:
                    continue
                assert all(min(box) >= 0 and box.area > 0 and max(box.edges) <= 1 for box in found)
