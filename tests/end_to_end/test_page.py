"""`index.html`, in a real browser with no network."""

import shutil

import pytest
from as_a_user import lacking
from PIL import Image
from playwright.sync_api import sync_playwright

import finename


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        lacking("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    # Tall enough that no thumbnail waits to be scrolled to.
    with browser.new_context(offline=True, viewport={"width": 1280, "height": 4000}) as context:
        yield context.new_page()


def thumbnail_widths(page):
    page.wait_for_function("[...document.images].every(image => image.complete)")
    return page.evaluate(
        "Object.fromEntries([...document.images].map(i => [i.alt, i.naturalWidth]))"
    )


def test_a_copied_run_shows_each_class_with_its_thumbnails(page, sample_run, finished_run):
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    page.goto((finished_run / "index.html").as_uri())

    widths = thumbnail_widths(page)
    assert sorted(widths) == [label.file for label in sample_run.labels]
    assert all(widths.values())
    for label in sample_run.labels:
        section = page.locator("section", has=page.get_by_alt_text(label.file))
        assert section.locator("h2").inner_text().startswith(label.label)
    assert all(url.startswith(finished_run.as_uri()) for url in requested)


def test_a_large_class_shows_only_some_of_its_photos(page, samples, run, tmp_path):
    (tmp_path / "burst").mkdir()
    with Image.open(samples / "flower.jpg") as flower:
        for frame in range(14):
            flower.crop((frame, 0, 640, 427)).save(tmp_path / "burst" / f"{frame}.jpg")
    finename.discover(tmp_path / "burst", run)

    page.goto((run / "index.html").as_uri())

    assert "14 photos in 1 class." in page.inner_text("body")
    assert len(thumbnail_widths(page)) == len(list((run / "thumbnails").iterdir())) == 12


def test_markup_in_names_is_shown_as_text(page, photos, run, tmp_path):
    odd_file, broken_file = "\"><blink title='a'>.jpg", "<blink>broken.jpg"
    (photos / "rocket.jpg").rename(photos / odd_file)
    (photos / broken_file).write_bytes(b"")
    folder = photos.rename(tmp_path / "<blink>folder")
    (tmp_path / "names.txt").write_text("tabby <blink> cat\nmotorbike\n", encoding="utf-8")
    finename.discover(folder, run, names=tmp_path / "names.txt")

    page.goto((run / "index.html").as_uri())

    assert page.locator("blink").count() == 0
    assert odd_file in thumbnail_widths(page)
    for text in ("tabby <blink> cat", broken_file, folder.name):
        assert text in page.inner_text("body")
