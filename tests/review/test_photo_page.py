"""One photo, the queue, the spot check and the disputed photos, in a real browser."""

import re
from contextlib import closing

from playwright.sync_api import expect

from finename import Progress
from finename.curation.spot_check import current_spot_check
from finename.labelling.opened import open_run
from finename.run.folder import Run
from finename.run.weighings import Influence
from review.at_the_page import cells, files_in, heading, name_it, press, said, skip_to, told
from review.served import eventually


def test_a_photo_is_zoomed_compared_explained_and_answered(serve, visit):
    server = serve({"wren": 12, "rook": 2})
    server.wait_for_vectors()
    page = visit(server, "class/1")
    first, second, *_ = files_in(cells(page))

    press(page, "Enter")
    picture = page.get_by_alt_text(first)
    expect(picture).to_have_js_property("naturalWidth", 64)
    width = picture.bounding_box()["width"]
    press(page, "+", "+")
    assert picture.bounding_box()["width"] > 2 * width
    press(page, "0")
    assert picture.bounding_box()["width"] == width
    expect(page.get_by_label("Nearest photos").get_by_role("button")).to_have_text(["wren"] * 8)
    runner_up = page.locator(".candidate").nth(1)
    expect(runner_up).to_contain_text("rook")
    expect(runner_up.locator("img")).to_have_count(2)

    press(page, "v")
    evidence = page.get_by_role("dialog", name="Why wren?")
    expect(evidence).to_contain_text("Among the nearest photos, wren has 8 of 8", timeout=300_000)
    expect(evidence.get_by_role("img")).to_have_count(5)
    press(page, "Escape", "2")
    expect(page.get_by_alt_text(second)).to_be_visible()
    assert said(server) == {first: ["rook"]}
    press(page, "Escape")
    expect(cells(page).nth(1)).to_be_focused()


def test_a_photo_says_what_context_did_to_it_and_that_its_file_has_gone(server, visit):
    digest = server.digests["0000.jpg"]
    with closing(Run(server.toy.run)) as run:
        influence = Influence(run.fits.labels()[digest], changed_from=3, changed_by="the month")
        run.weighings.publish("", run.fits.classifier(), {}, {digest: influence})
    eventually(lambda: server.ask("state")["fit"] == 2)
    (server.toy.photos / "0000.jpg").unlink()

    photo = visit(server, f"class/1/photo/{digest}").get_by_role("region", name="Photo")

    expect(photo).to_contain_text("It would be rook, but for the month.")
    expect(photo).to_contain_text("cannot read the file")


def test_the_queue_asks_of_photos_and_undo_brings_the_question_back(serve, visit):
    server = serve(noise=6)
    page = visit(server, "queue")
    skip_to(page, "What is in this photo?")
    file = page.locator(".zoom img").get_attribute("alt")

    name_it(page, "r", server.toy.truth[file])
    expect(page.get_by_text("1 answered")).to_be_visible()
    expect(page.get_by_alt_text(file)).to_have_count(0)
    assert said(server) == {file: [server.toy.truth[file]]}
    press(page, "z")
    expect(page.get_by_alt_text(file)).to_be_visible()
    assert not said(server)


def test_the_queue_asks_whether_two_classes_are_one_and_what_a_group_is(serve, visit):
    halves = {"wren": ["wren"], "jenny": ["wren"], "rook": ["rook"], "jay": ["jay"]}
    server = serve({"wren": 30, "rook": 8, "jay": 8}, found=halves, noise=1.5)
    page = visit(server, "queue")

    skip_to(page, "Are these two classes one?")
    assert sorted(page.get_by_role("heading", level=2).all_inner_texts()) == ["jenny", "wren"]
    press(page, "n")
    told(page, "is not")
    expect(page.get_by_text("1 answered")).to_be_visible()
    press(page, "z")
    expect(page.get_by_text("0 answered")).to_be_visible()
    press(page, "y")
    expect(page.get_by_text("1 answered")).to_be_visible()
    assert [each["count"] for each in server.ask("classes")] == [30, 8, 8]

    skip_to(page, "What is this group?")
    name_it(page, "n", "chough")
    told(page, "is now called chough")
    assert "chough" in [each["name"] for each in server.ask("classes")]


def test_the_spot_check_is_blind_narrows_and_causes_no_refit(serve, visit):
    server = serve(noise=6)
    files = {digest: file for file, digest in server.digests.items()}
    labels = {each["file"]: each["name"] for each in server.ask("photos", {"digests": [*files]})}
    page = visit(server, "spot-check")
    page.get_by_label("Photos").fill("4")
    press(page, "Enter")

    right, widths = 0, []
    for answered in range(4):
        expect(page.get_by_text(f"{answered} of 4 checked")).to_be_visible()
        question = server.ask("spot-check")["next"]
        file, names = files[question["digest"]], page.locator(".candidate b").all_inner_texts()
        assert names == sorted(server.toy.truth[f"{n:04d}.jpg"] for n in (0, 12, 22, 30, 36))
        assert {key for each in question["candidates"] for key in each} == {
            "id",
            "name",
            "exemplars",
        }
        assert all(question["digest"] not in each["exemplars"] for each in question["candidates"])
        assert file not in page.content()
        right += labels[file] == server.toy.truth[file]
        press(page, str(1 + names.index(server.toy.truth[file])))
        expect(page.get_by_text(f"{answered} of 4 checked")).to_be_hidden()
        low, high = re.findall(r"(\d+)% to (\d+)%", page.get_by_label("Estimate").inner_text())[0]
        widths.append(int(high) - int(low))

    expect(page.get_by_label("Estimate")).to_contain_text(f"machine alone: {25 * right}% (")
    assert widths[-1] < widths[0]
    assert not server.ask("state")["isLearning"]
    with open_run(server.toy.run, Progress()) as opened:
        assert opened.refit is None
        assert current_spot_check(opened.run).machine_accuracy.value == right / 4


def test_a_second_reviewer_disagrees_and_then_settles_it(server, visit):
    server.label(server.toy.files_of("wren"), 1)
    page = visit(server, "class/1")
    files = files_in(cells(page))

    press(page, "w")
    page.keyboard.type("ben\n")
    press(page, "c")
    name_it(page, "r", "rook")
    told(page, "rook")
    press(page, "g", "d")

    heading(page, "Disputed photos")
    expect(cells(page, "Disputed photos")).to_have_text([re.compile("ana: wrenben: rook")])
    expect(page.get_by_role("row", name="ben")).to_have_text("ben2250%")
    name_it(page, "r", "wren")
    expect(page.get_by_role("row", name="ben")).to_have_text("ben22100%")
    assert said(server, "ben") == {files[0]: ["wren"], files[1]: ["wren"]}
    assert len(said(server, "ana")) == 12
