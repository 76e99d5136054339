import shutil
from contextlib import ExitStack

import pytest
from as_a_user import lacking
from playwright.sync_api import expect, sync_playwright
from toy_runs import toy_run

from review.served import served


@pytest.fixture
def serve(tmp_path):
    """Serves a toy run that is made with the given arguments."""
    with ExitStack() as stack:
        yield lambda *kinds, **how: stack.enter_context(served(toy_run(tmp_path, *kinds, **how)))


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(scope="package")
def context():
    """Servers have ports of their own, so no two tests share any storage."""
    if not (chromium := shutil.which("chromium")):
        lacking("there is no chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser.new_context(viewport={"width": 1000, "height": 600})
        browser.close()


@pytest.fixture
def visit(context, serve):
    """Opens a tab at a view. A script's error or a breach of its policy fails the test."""
    faults = []

    def open_tab(server, view=None):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Policy" in note.text and faults.append(note.text))
        page.goto(server.address)
        expect(page.get_by_role("heading", name="Classes")).to_be_visible()
        if view:
            page.goto(f"{server.origin}/#/{view}")
            expect(page.get_by_role("heading", name="Classes")).to_be_hidden()
        return page

    yield open_tab
    for page in context.pages:
        page.close()
    assert not faults
