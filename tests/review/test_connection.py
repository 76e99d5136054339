"""A connection that drops, and a server that restarts, in a real browser."""

import pytest
from playwright.sync_api import expect
from toy_runs import toy_run

from review.at_the_page import cells, files_in, heading, name_it, press, said, skip_to, told
from review.served import served


def cut(page):
    page.route("**/api/**", lambda route: route.abort())
    expect(page.get_by_text("No server")).to_be_visible()


def mend(page):
    page.unroute("**/api/**")
    expect(page.get_by_role("alert")).to_be_empty()


def test_answers_wait_for_the_connection_and_keep_their_order(server, visit):
    page = visit(server, "class/1")
    first, second, *_ = files_in(cells(page))
    cut(page)

    press(page, "x", "c", "c", "z")

    expect(page.get_by_role("alert")).to_contain_text("Not saved yet: 4 answers")
    assert not said(server)
    page.unroute("**/api/**")
    press(page, "Home", "u")
    told(page, "unknown")
    assert said(server) == {first: [], second: ["wren"]}


def test_a_name_can_be_chosen_without_a_connection(server, visit):
    page = visit(server, "class/1")
    files = files_in(cells(page))
    page.route("**/api/classes", lambda route: route.abort())
    press(page, "c")
    told(page, "wren")
    cut(page)

    for waiting, name in enumerate(["rook", "jay"], start=1):
        name_it(page, "r", name)
        expect(page.get_by_role("alert")).to_contain_text(f"Not saved yet: {waiting} answer")
    mend(page)

    told(page, "jay")
    assert said(server) == {files[0]: ["wren"], files[1]: ["rook"], files[2]: ["jay"]}


def test_an_answer_whose_reply_is_lost_is_stored_once_and_can_be_undone(server, visit):
    page = visit(server, "class/1")
    files_in(cells(page))
    page.route("**/api/label", lambda route: (route.fetch(), route.abort()), times=1)

    press(page, "x")
    told(page, "not a subject")
    press(page, "z")

    told(page, "Undone")
    assert not said(server)


def test_an_answer_that_failed_is_tried_again_but_replaces_no_newer_one(server, visit):
    page = visit(server, "class/1")
    first, second, *_ = files_in(cells(page))
    page.route("**/api/label", lambda route: route.fulfill(status=500), times=2)
    again = page.get_by_role("button", name="Try again")

    press(page, "x", "c", "Home", "u")
    told(page, "unknown")
    again.last.click()
    told(page, "1 photo: wren")
    again.click()

    expect(page.get_by_role("alert")).to_contain_text("you have since")
    assert said(server) == {first: [], second: ["wren"]}


@pytest.mark.parametrize("opened_in", ["the same tab", "another tab", "a later tab"])
def test_unsent_answers_outlive_a_restart(tmp_path, visit, opened_in):
    toy = toy_run(tmp_path)
    with served(toy) as server:
        page = visit(server, "class/1")
        first, second, *_ = files_in(cells(page))
    press(page, "c", "u", "x", "z")
    expect(page.get_by_role("alert")).to_contain_text("Not saved yet: 4 answers")
    if opened_in == "a later tab":
        page.once("dialog", lambda warning: warning.accept())
        page.goto("about:blank")

    with served(toy) as server, page.context.new_page() as other:
        (page if opened_in == "the same tab" else other).goto(server.address)

        told(other if opened_in == "a later tab" else page, "Undone")
        assert said(server) == {first: ["wren"], second: []}


def test_a_tab_sends_nothing_to_another_run_on_its_port(tmp_path, visit):
    with served(toy_run(tmp_path / "one")) as server:
        page = visit(server, "class/1")
        files_in(cells(page))
    press(page, "c")

    twin = toy_run(tmp_path / "twin")
    with served(twin, port=server.port) as server, page.context.new_page() as other:
        other.goto(server.address)

        expect(page.get_by_role("alert")).to_contain_text("another run. Not saved yet: 1 answer")
        page.once("dialog", lambda warning: warning.accept())
        page.reload()
        heading(page, "wren")
        assert not said(server)


def is_for_a_question(request):
    return request.url.split("/")[4] in ("queue", "photos", "classes")


def test_the_queue_goes_on_after_a_cut(serve, visit):
    server = serve(noise=6)
    page = visit(server, "queue")
    skip_to(page, "What is in this photo?")
    shown = page.locator(".zoom img").element_handle()
    cut(page)

    with page.expect_event("requestfailed", is_for_a_question):
        press(page, "s")
    mend(page)

    shown.wait_for_element_state("hidden")
    skip_to(page, "What is in this photo?")
    expect(page.locator(".zoom img")).to_have_js_property("naturalWidth", 64)
    press(page, "u")
    told(page, "unknown")


def test_the_spot_check_goes_on_after_a_cut(server, visit):
    page = visit(server, "spot-check")
    page.get_by_label("Photos").press("Enter")
    expect(page.get_by_text("0 of 40 checked")).to_be_visible()
    cut(page)

    press(page, "1")
    mend(page)

    expect(page.get_by_text("1 of 40 checked")).to_be_visible()
    expect(page.locator(".zoom img")).to_have_js_property("naturalWidth", 64)
    press(page, "1")
    expect(page.get_by_text("2 of 40 checked")).to_be_visible()
