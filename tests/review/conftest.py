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
def tab():
    """Shared, as a new tab is slow. Each server has its own port, and so its own storage."""
    if not (chromium := shutil.which("chromium")):
        lacking("there is no chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        thrifty = ["--disable-gpu", "--single-process"]
        browser = playwright.chromium.launch(executable_path=chromium, args=thrifty)
        yield browser.new_context(viewport={"width": 1000, "height": 600}).new_page()
        browser.close()


@pytest.fixture
def visit(tab, serve):
    """Opens a view. A script's error or a breach of the content policy fails the test."""

    def open_view(server, view=None):
        tab.goto(server.address)
        tab.wait_for_selector("main h1")
        if view:
            tab.goto(f"{server.origin}/#/{view}")
            tab.wait_for_selector(".classes", state="detached")
        return tab

    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda note: "Policy" in note.text and faults.append(note.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_view
    tab.unroute_all()
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
