"""`index.html`, in a real browser with no network."""

import shutil

import pytest
from as_a_user import command, lacking
from PIL import Image
from playwright.sync_api import sync_playwright
from toy_runs import toy_survey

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


@pytest.fixture
def survey(tmp_path):
    return toy_survey(tmp_path).run


def cells(page, table):
    """By each row's heading, its cells that are not blank under their columns' headings."""
    headings, *rows = page.locator(f"table.{table} tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return {
        name: {heading: cell for heading, cell in zip(headings[1:], row, strict=True) if cell}
        for name, *row in rows
    }


def test_a_survey_shows_its_detections_by_hour_and_station(page, survey):
    page.goto((survey / "index.html").as_uri())

    text = page.inner_text("body")
    assert "17 photos in 5 classes. 15 subjects are in 11 of the photos." in text
    assert "6 independent detections from 2 stations" in text
    assert "counted twice" not in text
    counts = {"Detections": "2", "Of them ok": "2", "Stations": "1", "06": "1", "22": "1"}
    assert cells(page, "hours")["fox"] == {"Name": "90% sure", **counts}
    days = {"First photo": "2024-05-01", "Last photo": "2024-05-01"}
    assert cells(page, "stations") == {
        "ridge": {"Photos": "9", **days, "deer": "1", "fox": "2"},
        "river": {"Photos": "8", **days, "deer": "1", "badger": "1", "person": "1"},
    }


def test_a_box_is_shown_as_its_crop_under_its_own_class(page, survey):
    page.goto((survey / "index.html").as_uri())

    fox = page.locator("#class-1")
    assert (
        "4 photos (1 with nothing found, labelled by their burst) · 5 subjects" in fox.inner_text()
    )
    assert fox.get_by_alt_text("ridge/03.jpg").count() == 0
    with Image.open(survey / fox.get_by_alt_text("ridge/04.jpg").get_attribute("src")) as crop:
        red, _, blue = crop.getpixel((crop.width // 2, crop.height // 2))
    assert red > 200 > 50 > blue


def test_the_tables_follow_answers_and_show_their_names_as_text(page, survey, tmp_path):
    answers = tmp_path / "answers.csv"
    answers.write_text("file,label\nriver/08.jpg,<blink>\nridge/06.jpg,?\n", encoding="utf-8")
    command("answers", survey, "--import", answers).succeeded()

    page.goto((survey / "index.html").as_uri())

    assert page.locator("blink").count() == 0
    assert cells(page, "stations")["river"]["<blink>"] == "1"
    assert cells(page, "hours")["unknown"]["Of them ok"] == "0"
    assert "1 doubtful detection shares a burst with another class" in page.inner_text("body")
