"""Several tabs, and requests that fail, in a real browser."""

from playwright.sync_api import expect

from review.at_the_page import cells, files_in, heading, press, said, told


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


def test_an_answer_that_fails_stays_on_the_page_until_it_is_sent_again(server, visit):
    page = visit(server, "class/1")
    first = files_in(cells(page))[0]
    page.route("**/api/**", lambda route: route.abort())

    press(page, "c")

    expect(page.get_by_role("alert")).to_contain_text("Not saved (1 photo: wren)")
    expect(page.get_by_text("No server")).to_be_visible()
    assert not said(server)
    page.unroute("**/api/**")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("alert")).to_be_empty()
    told(page, "wren")
    assert said(server) == {first: ["wren"]}


def test_a_tab_without_the_token_says_what_to_open(server, visit, tab):
    tab.goto(server.origin)
    expect(tab.get_by_text("Open the address that finename review printed.")).to_be_visible()
    tab.goto(server.address)

    heading(tab, "Classes")
    assert server.token not in tab.url
    assert not tab.context.cookies()
