"""Naming, merging and splitting in a real browser: what is stored is what was chosen."""

import pytest
from playwright.sync_api import expect

from review.at_the_page import cells, files_in, heading, name_it, press, said, skip_to, told

BIRDS = {"Anna's Hummingbird": 6, "Red-winged Blackbird": 5, "Western Grebe": 4}
ONE_CROW = {"wren": ["wren"], "robin": ["robin"], "crow": ["rook", "jay"], "magpie": ["magpie"]}


def names(server):
    return {each["id"]: each["name"] for each in server.ask("classes")}


def rename(server, class_id, name):
    server.ask("rename", {"reviewer": "ben", "id": class_id, "name": name})


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("Anna\N{RIGHT SINGLE QUOTATION MARK}s Hummingbird", "Anna's Hummingbird"),
        ("Red winged Blackbirds", "Red-winged Blackbird"),
        ("laysan alba", "Laysan Albatross"),
        ("Gadwall", "Gadwall"),
        ("duck", "duck"),
    ],
)
def test_enter_takes_what_the_text_means(serve, visit, typed, stored):
    server = serve(BIRDS)
    page = visit(server, "class/3")

    name_it(page, "r", typed)

    told(page, f"1 photo: {stored}")
    assert list(said(server).values()) == [[stored]]


def test_a_part_of_a_name_renames_nothing_unless_it_is_insisted_on(serve, visit):
    server = serve(BIRDS)
    page = visit(server, "class/3")

    name_it(page, "n", "laysan alba")
    told(page, "is now called Laysan Albatross")
    heading(page, "Laysan Albatross")
    name_it(page, "n", "humm")
    expect(cells(page, "Names").last).to_have_attribute("aria-selected", "true")
    assert names(server)[3] == "Laysan Albatross"
    press(page, "Enter")
    told(page, "is now called humm")


def test_neither_a_doubt_nor_a_slip_becomes_a_class(server, visit):
    page = visit(server, "class/1")

    name_it(page, "r", "rook?")

    expect(page.get_by_role("dialog")).to_contain_text("is no sure name")
    page.locator("dialog input").fill("magpei")
    press(page, "Enter")
    expect(cells(page, "Names").last).to_have_attribute("aria-selected", "true")
    expect(cells(page, "Names").first).to_contain_text("magpie")
    assert not said(server)


def test_without_a_connection_a_class_is_chosen_and_a_new_name_asked_twice(server, visit):
    page = visit(server, "class/1")
    files_in(cells(page))
    page.route("**/api/**", lambda route: route.abort())

    name_it(page, "r", "mag")
    name_it(page, "r", "Gadwall")
    expect(page.get_by_role("dialog")).to_contain_text("press Enter twice")
    press(page, "Enter")
    page.unroute("**/api/**")

    told(page, "1 photo: Gadwall")
    assert sorted(said(server).values()) == [["Gadwall"], ["magpie"]]


def test_a_former_name_leads_to_its_class_or_else_to_a_new_one(server, visit):
    server.ask("merge", {"reviewer": "ben", "ids": [4], "into": 3})
    page = visit(server, "class/1")

    name_it(page, "r", "jay")
    told(page, "1 photo: rook")
    press(page, "r")
    page.keyboard.type("jay")
    expect(cells(page, "Names").first).to_contain_text("rookby its former name")
    press(page, "ArrowDown", "Enter")

    told(page, "1 photo: jay")
    assert sorted(said(server).values()) == [["jay"], ["rook"]]


def test_a_class_is_not_split_under_its_own_alias(serve, visit):
    server = serve(found=ONE_CROW)
    rename(server, 3, "Rook")
    page = visit(server, "class/3")

    press(page, "s")
    files_in(cells(page, "Becomes another class"))
    name_it(page, "Enter", "Corvus frugilegus")
    expect(page.get_by_text("That is a name of Rook")).to_be_visible()

    body = server.labels(server.toy.files_of("rook"), 3)
    body["groups"] += server.labels(server.toy.files_of("jay"), "Corvus frugilegus")["groups"]
    assert server.request("/api/label", body)[0].status == 400
    assert not said(server)


def test_a_sorted_split_outlasts_escape_and_back(serve, visit):
    page = visit(serve(found=ONE_CROW), "class/3")
    left = cells(page, "Stays crow")

    press(page, "s")
    expect(left).to_have_count(8)
    press(page, "m")
    expect(left).to_have_count(9)
    press(page, "Escape", "s")
    expect(left).to_have_count(9)
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_have_count(2)
    page.go_back()
    expect(page.locator("dialog")).to_have_count(0)
    page.go_forward()
    heading(page, "crow")
    press(page, "s")
    expect(left).to_have_count(9)
    press(page, "r")
    expect(left).to_have_count(8)


def test_a_selection_outlasts_a_search_and_a_merge_guesses_no_class(server, visit):
    page = visit(server)
    classes = cells(page, "Classes")

    press(page, "End", "m")
    expect(cells(page, "Names")).to_have_count(4)
    press(page, "Enter", "Escape", "Space", "/", "j", "a")
    expect(classes).to_have_count(1)
    press(page, "Enter", "Space", "m")
    expect(page.get_by_role("dialog", name="Merge 2 classes into")).to_be_visible()
    press(page, "Enter")

    told(page, "magpie merged into jay")
    assert sorted(names(server).values()) == ["jay", "robin", "rook", "wren"]


def test_the_mouse_reaches_every_class_in_the_picker(serve, visit):
    server = serve({f"kind {number}": 2 for number in range(20)})
    page = visit(server, "class/1")

    page.get_by_role("button", name="Merge").click()
    cells(page, "Names").first.hover()
    page.mouse.wheel(0, 2000)
    expect(cells(page, "Names").last).to_be_in_viewport()
    cells(page, "Names").last.click()

    told(page, "kind 0 merged into kind 19")


def test_search_takes_words_in_any_order_and_without_their_marks(serve, visit):
    page = visit(serve({"Anna's Hummingbird": 3, "Eared Grebe": 2, "Grey-headed Gull": 2}))

    for typed, found in [("annas", "Anna"), ("bird grebe", "Eared"), ("gray headed", "Gull")]:
        page.get_by_role("searchbox").fill(typed)
        expect(cells(page, "Classes")).to_have_count(1)
        expect(cells(page, "Classes")).to_contain_text(found)


@pytest.fixture
def twice_wren(serve):
    found = {"jenny": ["wren"], "wren": ["wren"], "rook": ["rook"]}
    return serve({"wren": 30, "rook": 8}, found=found, noise=2)


def test_one_class_keeps_the_name_that_a_person_gave(twice_wren, visit):
    smaller = [each for each in names(twice_wren) if each in (1, 2)][-1]
    rename(twice_wren, smaller, "Gjerdesmett")
    page = visit(twice_wren, "queue")

    skip_to(page, "Are these two classes one?")
    press(page, "y")

    told(page, "merged into Gjerdesmett")


def test_two_classes_become_one_by_a_new_name_in_one_step(twice_wren, visit):
    before, page = names(twice_wren), visit(twice_wren, "queue")

    skip_to(page, "Are these two classes one?")
    name_it(page, "m", "Dunnock")
    told(page, "merged as Dunnock")
    assert list(names(twice_wren).values()) == ["Dunnock", "rook"]
    press(page, "z")

    told(page, "Undone")
    assert sorted(names(twice_wren).items()) == sorted(before.items())


def test_a_stale_name_reverts_nobodys_rename(server, visit):
    page = visit(server)
    page.route("**/api/queue", lambda route: route.fulfill(json=[{"kind": "name", "ids": [3]}]))
    press(page, "g", "q")
    expect(page.get_by_text("It is called rook")).to_be_visible()

    rename(server, 3, "Carrion Crow")
    press(page, "c")

    expect(page.get_by_text('is called "Carrion Crow" now')).to_be_visible()
    expect(page.get_by_text("It is called Carrion Crow")).to_be_visible()
    assert names(server)[3] == "Carrion Crow"
