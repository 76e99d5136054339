"""Several tabs, and requests that fail, in a real browser."""

from playwright.sync_api import expect

from review.at_the_page import cells, files_in, heading, press, said, told


def test_a_tab_undoes_only_its_own_answers_and_shows_the_others(server, visit):
    one, other = visit(server, "class/1"), visit(server, "class/1")
    files = files_in(cells(one))

    press(one, "c")
    told(one, "wren")
    press(other, "ArrowRight", "u")
    expect(cells(one).nth(1)).to_contain_text("unknown")
    press(one, "z", "z")

    told(one, "nothing to undo")
    assert said(server) == {files[1]: []}


def test_a_duplicated_tab_starts_with_nothing_to_undo(server, visit):
    page = visit(server, "class/1")
    press(page, "c")
    told(page, "wren")
    page.reload()
    heading(page, "wren")

    with page.expect_popup() as opened:
        page.evaluate("void open(location.href)")
    heading(opened.value, "wren")
    press(opened.value, "z")

    told(opened.value, "nothing to undo")
    assert len(said(server)) == 1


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


def test_a_tab_without_the_token_says_what_to_open(server, visit, context):
    page = context.new_page()

    page.goto(server.origin)
    expect(page.get_by_text("Open the address that finename review printed.")).to_be_visible()
    page.goto(server.address)

    heading(page, "Classes")
    assert server.token not in page.url
    assert not context.cookies()
