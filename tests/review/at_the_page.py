"""What a person does at the page, and sees there."""

from playwright.sync_api import expect


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def name_it(page, key, typed):
    """Open the picker with `key`, and take its first choice for `typed`."""
    press(page, key)
    expect(page.get_by_role("combobox").and_(page.locator("input"))).to_be_focused()
    page.keyboard.type(typed)
    press(page, "Enter")


def told(page, text):
    """Wait for the notice that says an answer is stored."""
    expect(page.get_by_role("status")).to_contain_text(text)


def heading(page, name):
    expect(page.get_by_role("heading", name=name, exact=True, level=1).last).to_be_visible()


def cells(page, label="Photos"):
    return page.get_by_role("listbox", name=label, exact=True).get_by_role("option")


def files_in(options):
    expect(options.first).to_be_visible()
    return [text[:8] for text in options.all_text_contents()]


def skip_to(page, question):
    title, skip = page.get_by_role("heading", level=1), page.get_by_role("button", name="Skip")
    while title.inner_text() != question:
        shown = title.element_handle()
        skip.click()
        shown.wait_for_element_state("hidden")


def said(server, reviewer="ana"):
    return {file: names for (file, who), names in server.answers().items() if who == reviewer}
