"""How quickly the review page opens and answers on a large run. Needs an idle machine.

Every time is taken in the browser, which shares the machine with the server.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import table
from benchmarks.synthetic_run import synthetic_run
from finename.review.learner import views_delay

_PHOTOS = 100_000
_ROUNDS = 5
_ANSWERS = 100
# Resolves to the seconds since the navigation began, in the first frame that shows the selector.
_SHOWN = """(selector) => new Promise((resolve) => {
  const look = () =>
    document.querySelector(selector)
      ? resolve(performance.now() / 1000)
      : requestAnimationFrame(look);
  look();
})"""
_ACKNOWLEDGED = """performance.getEntriesByName(`${location.origin}/api/label`)
  .map((entry) => entry.duration)"""


def main() -> None:
    with synthetic_run(_PHOTOS) as run:
        measure(run, _ROUNDS, _ANSWERS)


def measure(run: Path, rounds: int, answers: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        started = time.monotonic()
        with _served(run) as address:
            print(f"\nThe server printed its address after {time.monotonic() - started:.1f} s.")
            page = _tab(browser)
            page.goto(address, wait_until="commit")
            first = page.evaluate(_SHOWN, ".cell img[src]")
            print(f"The first page, while the vectors were being read, took {first:.2f} s.")
            origin = address.partition("#")[0]
            page.goto(f"{origin}#/queue")
            page.wait_for_selector("footer >> text=Skip")
            print(f"The queue was ready after {time.monotonic() - started:.1f} s.")
            views = _views(page, origin)
            _time_pages(page, origin, views, rounds)
            _time_answers(page, origin + views["The largest class"][0], answers)


@contextmanager
def _served(run: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "finename", "review", str(run), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(iter(server.stdout or ())).split()[-1]
        finally:
            server.kill()


def _tab(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(600_000)
    page.add_init_script("performance.setResourceTimingBufferSize(1e6)")
    return page


def _views(page: Page, origin: str) -> dict[str, tuple[str, str]]:
    """The address of each view, and a picture that shows once it is open."""
    page.goto(f"{origin}#/spot-check")
    page.click("text=Start a spot check")
    page.wait_for_selector(".candidate")
    page.goto(f"{origin}#/classes")
    page.click(".classes .cell")
    page.dblclick(".photos .cell")
    photo = page.url.removeprefix(origin)
    return {
        "Classes": ("#/classes", ".cell img[src]"),
        "The largest class": (photo.partition("/photo/")[0], ".cell img[src]"),
        "A photo": (photo, ".zoom img[src]"),
        "Queue": ("#/queue", "main img[src]"),
        "Spot check": ("#/spot-check", ".zoom img[src]"),
    }


def _time_pages(page: Page, origin: str, views: dict[str, tuple[str, str]], rounds: int) -> None:
    """A full load each time, with nothing in the browser's cache."""
    table.header("Page", "Median seconds", "Slowest")
    devtools = page.context.new_cdp_session(page)
    for name, (view, selector) in views.items():
        seconds = []
        for _ in range(rounds):
            page.goto("about:blank")
            devtools.send("Network.clearBrowserCache")
            page.goto(origin + view, wait_until="commit")
            seconds.append(page.evaluate(_SHOWN, selector))
        table.row(name, f"{np.median(seconds):.2f}", f"{max(seconds):.2f}")


def _time_answers(page: Page, address: str, count: int) -> None:
    """Two or three a second, with pauses after which the run's files are being written."""
    page.goto(address)
    page.wait_for_selector(".photos .cell")
    while_learning = []
    for number in range(count):
        status = page.locator("#status", has_not_text="Saving").inner_text()
        while_learning.append(status == "Learning")
        page.keyboard.press("c" if number % 5 else "x")
        page.wait_for_timeout(400)
        if number % 50 == 9:
            page.wait_for_selector("#status.good")
            page.wait_for_timeout(1000 * views_delay(_PHOTOS))
    page.wait_for_selector("#status.good")
    milliseconds = np.array(page.evaluate(_ACKNOWLEDGED))
    table.header("Answers", "Number", "Median ms", "95th percentile", "Slowest")
    rows = {"All": milliseconds, "With a refit due or running": milliseconds[while_learning]}
    for name, times in rows.items():
        table.row(
            name, len(times), *(f"{each:.0f}" for each in np.percentile(times, [50, 95, 100]))
        )
