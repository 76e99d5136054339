"""The page as a person with a mouse and a laptop meets it, in a real browser."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from finename import Progress
from finename.run.folder import Run
from review.at_the_page import cells, files_in, name_it, press, said, skip_to, told
from review.served import eventually


@pytest.fixture
def laptop(tab):
    usual = tab.viewport_size
    tab.set_viewport_size({"width": 1280, "height": 800})
    yield
    tab.set_viewport_size(usual)


def test_a_click_on_an_exemplar_enlarges_it_and_one_on_its_name_answers(server, visit):
    page = visit(server, f"class/1/photo/{server.digests['0000.jpg']}")
    other = page.locator(".candidate").nth(1)
    name = other.locator("b").inner_text()

    other.locator("img").nth(1).click()

    enlarged = page.get_by_role("dialog", name=f"Examples of {name}")
    expect(enlarged.get_by_alt_text("Example 2")).to_have_js_property("naturalWidth", 64)
    press(page, "ArrowRight")
    expect(enlarged.get_by_alt_text("Example 3")).to_be_visible()
    press(page, "Escape")
    assert not said(server)
    other.locator("b").click()
    told(page, name)
    assert said(server) == {"0000.jpg": [name]}


def test_a_cell_shows_how_to_select_it_and_how_to_open_it(server, visit):
    page = visit(server, "class/1")
    files = files_in(cells(page))

    for place in (0, 2):
        handle = cells(page).nth(place).get_by_title("Select this too")
        expect(handle).to_have_css("opacity", "1")
        handle.click()
    expect(page.get_by_text("2 photos selected")).to_be_visible()
    cells(page).nth(1).get_by_title("Open").click()

    expect(page.get_by_alt_text(files[1])).to_be_visible()


def test_evidence_shows_that_it_is_being_computed(server, visit):
    page = visit(server, f"class/1/photo/{server.digests['0000.jpg']}")
    page.route("**/evidence", lambda route: None)

    page.get_by_role("button", name="Evidence").click()

    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("timer")).not_to_have_text("0 s")


def all_is_in_view(page):
    expect(page.locator(".candidate").last).to_be_attached()
    front = page.locator("#top, #news, .view").locator("button:visible")
    for control in front.all():
        expect(control).to_be_in_viewport(ratio=0.99)


def test_no_control_is_cut_off_on_a_laptop(serve, visit, laptop):
    server = serve(noise=6)
    server.label(["0000.jpg"], 5, reviewer="ben")
    eventually(lambda: not server.ask("state")["isLearning"])
    page = visit(server, "queue")
    skip_to(page, "What is in this photo?")
    all_is_in_view(page)

    page.goto(f"{server.origin}/#/spot-check")
    page.get_by_label("Photos").press("Enter")
    all_is_in_view(page)

    page.goto(f"{server.origin}/#/disputed/photo/{server.digests['0000.jpg']}")
    expect(page.get_by_text("ben: magpie")).to_be_visible()
    all_is_in_view(page)


def test_an_offer_neither_covers_the_view_nor_moves_it(serve, visit, laptop):
    server = serve({"rook": 8, "jay": 6, "wren": 8}, found={"crow": ["rook", "jay"], "w": ["wren"]})
    page = visit(server, "class/1")
    cells(page).filter(has_text=server.toy.files_of("jay")[0]).click()
    view = page.get_by_role("main").bounding_box()

    # On a busy machine, the refit could fix them all before they are asked for.
    with closing(Run(server.toy.run)) as run, run.fitting(Progress()):
        name_it(page, "r", "jay")
        told(page, "may be jay too")

    assert page.get_by_role("main").bounding_box() == view
    assert page.locator(".offer").bounding_box()["y"] >= view["y"] + view["height"]
