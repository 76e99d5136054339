"""After an undo, the next key is for what was undone. In a real browser."""

from playwright.sync_api import expect

from review.at_the_page import cells, files_in, press, said, skip_to, told


def test_in_a_grid(server, visit):
    page = visit(server, "class/1")
    files = files_in(cells(page))

    press(page, "x", "z", "u")
    told(page, "unknown")
    press(page, "Space", "Shift+ArrowRight", "x", "z", "c")

    told(page, "2 photos: wren")
    assert said(server) == {files[0]: [], files[1]: ["wren"], files[2]: ["wren"]}


def test_in_an_opened_photo(server, visit):
    page = visit(server, "class/1")
    first, second, *_ = files_in(cells(page))
    press(page, "Enter")
    expect(page.get_by_alt_text(first)).to_be_visible()

    press(page, "x")
    expect(page.get_by_alt_text(second)).to_be_visible()
    press(page, "z")
    expect(page.get_by_alt_text(first)).to_be_visible()
    expect(page.get_by_role("region", name="Photo").get_by_role("heading", level=1)).to_have_text(
        "wren"
    )
    press(page, "u")

    told(page, "unknown")
    assert said(server) == {first: []}


def test_in_the_queue_no_key_falls_on_the_next_photo_meanwhile(serve, visit):
    server, held = serve(noise=6), []
    page = visit(server, "queue")
    page.route("**/api/undo", lambda route: held.append(route))
    skip_to(page, "What is in this photo?")
    file = page.locator(".zoom img").get_attribute("alt")
    press(page, "x")
    expect(page.get_by_alt_text(file)).to_have_count(0)
    skip_to(page, "What is in this photo?")

    with page.expect_request("**/api/undo"):
        press(page, "z")
    press(page, "c")
    held[0].continue_()
    expect(page.get_by_alt_text(file)).to_be_visible()
    press(page, "u")

    told(page, "unknown")
    assert said(server) == {file: []}
