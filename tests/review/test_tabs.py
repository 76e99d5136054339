"""Several tabs and reviewers, in a real browser."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from review.at_the_page import cells, files_in, heading, press, said, skip_to, told


def test_a_tab_undoes_only_its_own_answers_even_if_it_is_a_duplicate(server, visit):
    one = visit(server, "class/1")
    files = files_in(cells(one))
    press(one, "c")
    told(one, "wren")
    one.reload()
    heading(one, "wren")

    with one.expect_popup() as popup:
        one.evaluate("void open(location.href)")
    with popup.value as other:
        heading(other, "wren")
        press(other, "z")
        told(other, "nothing to undo")
        cells(other).filter(has_text=files[1]).click()
        press(other, "u")
        told(other, "unknown")
    expect(cells(one).filter(has_text=files[1])).to_contain_text("unknown")
    press(one, "z", "z")

    told(one, "nothing to undo")
    assert said(server) == {files[1]: []}


def test_a_tab_cannot_replace_an_answer_that_it_has_not_shown(server, visit):
    page = visit(server, "class/1")
    first = files_in(cells(page))[0]
    state = server.ask("state")
    page.route("**/api/state", lambda route: route.fulfill(json=state))
    press(page, "End", "u", "c")
    told(page, "1 photo: wren")  # Its own answer is no obstacle.

    server.label([first], 3)
    press(page, "Home", "c")

    expect(page.get_by_role("alert")).to_contain_text("Another tab has just answered")
    assert said(server)[first] == ["rook"]


@contextmanager
def another_tab(page, view, reviewer):
    with page.context.new_page() as other:
        other.goto(f"{page.url.partition('#')[0]}#/classes")
        heading(other, "Classes")
        press(other, "w")
        other.keyboard.type(f"{reviewer}\n")
        other.goto(f"{page.url.partition('#')[0]}#/{view}")
        other.wait_for_selector(".classes", state="detached")
        yield other


def photo_asked(page):
    skip_to(page, "What is in this photo?")
    return page.locator(".zoom img").get_attribute("alt")


def test_two_reviewers_get_different_photos_from_the_queue(serve, visit):
    server = serve(noise=6)
    one = visit(server, "queue")
    first = photo_asked(one)

    with another_tab(one, "queue", "ben") as other:
        second = photo_asked(other)
        press(other, "u")
        told(other, "unknown")
    press(one, "x")

    told(one, "not a subject")
    assert first != second
    assert server.answers() == {(first, "ana"): ["not a subject"], (second, "ben"): []}


@pytest.mark.parametrize(("typed", "stored"), [("ANA", "ana"), ("ben", "ben")])
def test_the_queue_keeps_a_photo_that_another_tab_answers(serve, visit, typed, stored):
    server = serve(noise=6)
    server.label(["0039.jpg"], 5)
    page = visit(server, "queue")
    file = photo_asked(page)
    press(page, "w")
    page.keyboard.type("Ana\n")

    server.label([file], "chough", reviewer=typed)
    expect(page.get_by_text(f"{stored} has answered: chough")).to_be_visible()
    press(page, "u")

    told(page, "unknown")
    assert said(server) == {"0039.jpg": ["magpie"], file: []}


def test_another_reviewers_answer_does_not_change_what_confirm_means(server, visit):
    page = visit(server, f"class/1/photo/{server.digests['0000.jpg']}")
    expect(page.get_by_alt_text("0000.jpg")).to_be_visible()

    server.label(["0000.jpg"], 3, reviewer="ben")
    expect(page.get_by_role("region", name="Photo")).to_contain_text("ben: rook")
    press(page, "c")

    told(page, "1 photo")
    assert said(server) == {"0000.jpg": ["wren"]}


def test_a_tab_without_the_token_says_what_to_open(server, visit, tab):
    tab.goto(server.origin)
    expect(tab.get_by_text("Open the address that finename review printed.")).to_be_visible()
    tab.goto(server.address)

    heading(tab, "Classes")
    assert server.token not in tab.url
    assert not tab.context.cookies()
