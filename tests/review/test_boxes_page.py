"""A camera-trap survey in a real browser: boxes, bursts and the empties."""

import io
import re

import pytest
from as_a_user import table
from PIL import Image
from playwright.sync_api import expect
from toy_runs import SURVEY, toy_survey

from finename import Progress
from finename.labelling.opened import open_run
from review.at_the_page import cells, heading, name_it, press, skip_to, told
from review.served import eventually, served

BADGER = SURVEY["river/07.jpg"][1][0].box


@pytest.fixture
def survey(tmp_path):
    with served(toy_survey(tmp_path)) as server:
        yield server


def subjects_in(server, file):
    """The largest first."""
    with open_run(server.toy.run, Progress()) as opened:
        return [each for each in opened.photos.subjects if each.photo.path == file]


def answered(server):
    """For each file, the names that its subjects were given, from the largest subject down."""
    with open_run(server.toy.run, Progress()) as opened:
        current, said = opened.current_labels(), {}
    for row in sorted(current.reviewed):
        name = current.classes[int(current.class_ids[row])].name
        said.setdefault(current.subjects[row].photo.path, []).append(name)
    return said


def written(server, file):
    return [row for row in table(server.toy.run / "subjects.csv") if row["file"] == file]


def open_frame(visit, server, file, view="class/2"):
    page = visit(server, f"{view}/photo/{subjects_in(server, file)[0].digest}")
    expect(page.get_by_alt_text(file)).to_have_js_property("naturalWidth", 320)
    return page


def tags(page):
    return page.locator(".sheet .zoom .tag")


def own_tag(page):
    return page.locator(".sheet .zoom [aria-current] .tag")


def on_screen(page, x, y):
    """Where a point of the photo shows, going by the image and not by what is laid over it."""
    room = page.locator(".zoom img").last.bounding_box()
    fit = min(room["width"] / 320, room["height"] / 240)
    return (
        room["x"] + room["width"] / 2 + (x - 0.5) * 320 * fit,
        room["y"] + room["height"] / 2 + (y - 0.5) * 240 * fit,
    )


def drag(page, left, top, right, bottom):
    page.mouse.move(*on_screen(page, left, top))
    page.mouse.down()
    page.mouse.move(*on_screen(page, right, bottom), steps=3)
    page.mouse.up()


def name_the_box(page, name):
    expect(page.get_by_role("combobox", name="What is in the new box?")).to_be_focused()
    page.keyboard.type(f"{name}\n")
    told(page, f"A box is drawn: {name}")


def test_grids_show_crops_and_count_subjects_as_the_table_does(survey, visit):
    page = visit(survey)
    subjects = table(survey.toy.run / "subjects.csv")
    expect(page.locator("main header p")).to_have_text(
        re.compile(f"{len(subjects)} subjects in 4 classes.*6 frames without a box")
    )

    page.goto(f"{survey.origin}/#/class/1")

    heading(page, "fox")
    expect(page.locator("main header p")).to_have_text(
        re.compile("5 subjects.*1 frame without a box")
    )
    expect(cells(page, "Subjects").last).to_contain_text("03.jpgno box")
    for subject, is_fox in zip(subjects_in(survey, "ridge/04.jpg"), (False, True), strict=True):
        crop = Image.open(io.BytesIO(survey.request(f"/api/pictures/{subject.digest}/small")[1]))
        assert abs(crop.width - crop.height) <= 1
        assert (crop.getpixel((crop.width // 2, crop.height // 2))[2] < 40) == is_fox


def test_boxes_lie_on_their_subjects_at_any_zoom(survey, visit):
    page = open_frame(visit, survey, "ridge/04.jpg")
    left, top, right, bottom = subjects_in(survey, "ridge/04.jpg")[0].box.edges
    expect(tags(page)).to_have_text(["deer", "fox"])

    widths = []
    for keys in ((), ("+", "+", "Shift+ArrowRight"), ("0", "f")):
        press(page, *keys)
        at = page.locator(".zoom .subject[aria-current]").bounding_box()
        shown = at["x"], at["y"], at["x"] + at["width"], at["y"] + at["height"]
        true = *on_screen(page, left, top), *on_screen(page, right, bottom)
        assert shown == pytest.approx(true, abs=1.5)
        widths.append(at["width"])

    assert widths[0] < min(widths[1:])
    press(page, "h")
    expect(own_tag(page)).to_be_hidden()


def test_each_box_of_a_frame_gets_its_own_label(survey, visit):
    page = open_frame(visit, survey, "ridge/04.jpg")

    page.mouse.click(*on_screen(page, 0.2, 0.6))
    heading(page, "fox")
    expect(page.locator(".crop img")).to_be_visible()
    name_it(page, "r", "badger")

    # The box that still lacks an answer comes next.
    expect(tags(page)).to_have_text(["deer", "badger"])
    expect(own_tag(page)).to_have_text("deer")
    press(page, "n")
    expect(own_tag(page)).to_have_text("badger")
    press(page, ".")
    expect(page.get_by_alt_text("ridge/05.jpg")).to_be_visible()
    expect(page.get_by_text("box 2 of 2")).to_be_visible()
    assert answered(survey) == {"ridge/04.jpg": ["badger"]}


def test_a_box_is_deleted_and_comes_back(survey, visit):
    page = open_frame(visit, survey, "ridge/04.jpg", view="class/3")

    press(page, "Delete")

    told(page, "1 box deleted")
    expect(tags(page)).to_have_text(["fox"])
    eventually(lambda: [row["label"] for row in written(survey, "ridge/04.jpg")] == ["fox"])
    press(page, "z")
    expect(tags(page)).to_have_text(["deer", "fox"])
    assert not answered(survey)


def test_a_missed_animal_is_drawn_from_the_empties_and_undone(survey, visit):
    page = visit(survey, "empties")
    expect(cells(page, "Frames").first).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_alt_text("river/07.jpg")).to_have_js_property("naturalWidth", 320)

    drag(page, *BADGER.edges)
    name_the_box(page, "badger")

    expect(own_tag(page)).to_have_text("badger")
    expect(page.get_by_text("The box was drawn by a reviewer.")).to_be_visible()
    eventually(lambda: written(survey, "river/07.jpg"), seconds=300)
    (row,) = written(survey, "river/07.jpg")
    assert row["label"] == "badger"
    assert [float(row[each]) for each in BADGER._fields] == pytest.approx(BADGER, abs=0.01)
    press(page, "z")
    heading(page, "empty frame")
    expect(tags(page)).to_have_count(0)
    press(page, "Escape")
    expect(cells(page, "Frames").first).to_contain_text("07.jpg")


def test_a_zoomed_photo_is_panned_until_d_is_pressed(survey, visit):
    page = open_frame(visit, survey, "ridge/06.jpg")
    press(page, "+")
    drag(page, 0.5, 0.5, 0.55, 0.55)
    expect(page.get_by_role("dialog")).to_have_count(0)

    press(page, "d")
    drag(page, 0.5, 0.6, 0.4, 0.5)
    name_the_box(page, "fox")

    expect(tags(page)).to_have_text(["deer", "fox"])
    assert subjects_in(survey, "ridge/06.jpg")[1].box == pytest.approx(
        (0.4, 0.5, 0.1, 0.1), abs=0.01
    )


def test_a_box_that_is_not_named_is_not_stored(survey, visit):
    page = open_frame(visit, survey, "ridge/06.jpg")

    drag(page, 0.1, 0.1, 0.3, 0.3)
    expect(page.get_by_role("dialog")).to_be_visible()
    press(page, "Escape")

    expect(page.locator(".zoom .subject")).to_have_count(1)
    assert len(subjects_in(survey, "ridge/06.jpg")) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"edges": [0.1, 0.1, 0.101, 0.5]}, "4 pixels"),
        ({"edges": [0.5, 0.5, 0.1, 0.1]}, "4 pixels"),
        ({"edges": [10, 10, 200, 200]}, "cannot read"),
        ({"digest": "0" * 64}, "not in the run"),
    ],
)
def test_a_box_that_cannot_be_is_refused(survey, change, cause):
    digest = survey.digests["river/07.jpg"]
    drawing = {"reviewer": "ana", "digest": digest, "edges": BADGER.edges, "classes": [3]}

    response, body = survey.request("/api/draw", drawing | change)

    assert 400 <= response.status < 500
    assert cause in body.decode()
    assert not answered(survey)


def test_a_fox_and_a_deer_keep_their_own_labels_in_one_answer_for_their_burst(survey, visit):
    page = open_frame(visit, survey, "ridge/04.jpg")
    press(page, "b")
    rows = page.get_by_role("dialog", name="burst of 3 frames").get_by_role("heading", level=3)
    expect(rows).to_have_text(["deer", "fox"])

    name_it(page, "2", "jackal")
    expect(rows).to_have_text(["deer", "jackal"])
    page.get_by_role("button", name="Delete the box in ridge/06.jpg").click()
    assert not answered(survey)
    press(page, "Enter")

    told(page, "The burst is answered: deer, jackal, empty frame")
    both = ["deer", "jackal"]
    assert answered(survey) == {
        "ridge/04.jpg": both,
        "ridge/05.jpg": both,
        "ridge/06.jpg": ["empty frame"],
    }
    press(page, "z")
    told(page, "Undone")
    assert not answered(survey)


def test_one_label_for_a_burst_leaves_its_vacant_frame_and_empty_does_not(survey, visit):
    page = visit(survey, "class/1")
    cells(page, "Subjects").filter(has_text="01.jpg").click()
    rows = page.get_by_role("dialog").get_by_role("heading", level=3)

    press(page, "b")
    expect(rows).to_have_text(["fox", "left as fox"])
    name_it(page, "r", "badger")
    expect(rows).to_have_text(["badger", "left as fox"])
    press(page, "Enter")
    told(page, "The burst is answered: badger")
    assert answered(survey) == {"ridge/01.jpg": ["badger"], "ridge/02.jpg": ["badger"]}

    cells(page, "Subjects").filter(has_text="→ badger").first.click()
    press(page, "b")
    expect(rows).to_have_count(2)
    press(page, "Delete", "Enter")
    told(page, "is answered: empty frame")
    assert answered(survey) == {f"ridge/0{n}.jpg": ["empty frame"] for n in (1, 2, 3)}


def test_the_empties_come_likeliest_first_and_are_confirmed_a_screenful_at_a_time(survey, visit):
    order = ["river/07", "ridge/03", "river/01", "ridge/08", "ridge/07", "river/02"]
    order = [f"{each}.jpg" for each in order]
    page = visit(survey)
    press(page, "g", "e")
    frames = cells(page, "Frames")
    expect(frames).to_have_text([re.compile(file[6:]) for file in order])
    expect(frames.nth(1)).to_contain_text("foxby its burst")
    expect(frames.nth(1).locator("img")).to_have_js_property("naturalWidth", 320)
    expect(frames.nth(0).locator("img")).to_have_js_property("naturalWidth", 320)

    # Two fit the window, and the badger is set aside.
    press(page, "Space", "s")
    expect(page.get_by_text("5 frames to check")).to_be_visible()
    assert answered(survey) == {order[1]: ["empty frame"]}
    name_it(page, "r", "badger")
    expect(page.get_by_text("4 frames to check")).to_be_visible()
    press(page, "s")  # Nothing here is left, so this only turns to the next two.
    for left in (2, 0):
        for place in (4 - left, 5 - left):
            expect(frames.nth(place)).to_be_in_viewport(ratio=0.9)
            expect(frames.nth(place).locator("img")).to_have_js_property("naturalWidth", 320)
        press(page, "s")
        expect(page.get_by_text(f"{left} frames to check")).to_be_visible()

    assert answered(survey) == {f: ["empty frame"] for f in order} | {order[0]: ["badger"]}
    assert survey.ask("empties") == []


def test_the_queue_asks_once_of_a_track_and_never_of_a_vacant_frame(tmp_path, visit):
    with served(toy_survey(tmp_path, noise=8)) as server:
        server.wait_for_vectors()
        page = visit(server, "queue")
        skip_to(page, "What is in this box?")
        expect(page.locator(".zoom .subject[aria-current]")).to_be_visible()
        tracks = []
        while asked := [each for each in server.ask("queue", {"skipped": []}) if "digest" in each]:
            card = server.ask(f"photos/{asked[0]['digest']}")
            assert card["box"]
            tracks.append(card["track"] or card["digest"])
            body = server.labels([], card["classId"])
            body["groups"][0]["digests"] = [card["digest"]]
            server.ask("label", body)

    assert len(tracks) == len(set(tracks)) > 2


def test_the_spot_check_is_of_boxes_and_shows_no_label(survey, visit):
    page = visit(survey, "spot-check")
    page.get_by_label("How many").press("Enter")

    heading(page, "What is in this box?")
    count = len(table(survey.toy.run / "subjects.csv"))
    expect(page.get_by_text(f"0 of {count} checked")).to_be_visible()
    expect(page.locator(".zoom .subject")).to_have_text([""])
    press(page, "Delete")
    expect(page.get_by_label("Estimate")).to_contain_text("machine alone: 0% (")


def test_the_help_lists_the_keys_for_boxes(survey, visit):
    page = open_frame(visit, survey, "ridge/04.jpg")

    press(page, "?")

    for line in ("Draw a boxD", "Delete the boxDel", "Answer the burstB", "Next boxN", "EmptiesGE"):
        expect(page.get_by_role("dialog", name="Keys")).to_contain_text(line)


def test_a_run_of_whole_frames_offers_none_of_this(server, visit):
    page = visit(server, f"class/1/photo/{server.digests['0000.jpg']}")
    expect(page.get_by_alt_text("0000.jpg")).to_be_visible()

    press(page, "?")

    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Zoom in")
    expect(page.locator("body")).not_to_contain_text(
        re.compile("box|burst|Empties|Delete|subjects")
    )
