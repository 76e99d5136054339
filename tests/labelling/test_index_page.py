"""`index.html`, in a real browser with no network."""

import re
import shutil
from collections import Counter

import pytest
from as_a_user import command, lacking, rows, table
from PIL import Image
from playwright.sync_api import sync_playwright
from toy_runs import toy_run, toy_survey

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
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    assert not faults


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
        section = page.locator("article", has=page.get_by_alt_text(label.file))
        assert section.locator("h3").inner_text().startswith(label.label)
    assert all(url.startswith(finished_run.as_uri()) for url in requested)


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


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    """Its wrens are called "Zaunkönig" with doubt, its rooks "raven", and people have answered."""
    folder = tmp_path_factory.mktemp("corrected")
    kinds = {"wren": 19, "robin": 10, "rook": 8, "jay": 6, "magpie": 1}
    found = {"Zaunkönig": ["wren"], "robin": ["robin"], "raven": ["rook"], "jay": ["jay"]}
    described = {
        "Zaunkönig": {"name_confidence": 0.6, "doubt": "other names fit too"},
        "raven": {"name_confidence": 0.2, "doubt": "other names fit too"},
        "robin": {"scientific_name": "Erithacus rubecula"},
        "jay": {"scientific_name": "Garrulus glandarius", "aliases": ("acorn bird",)},
    }
    (folder / "list.csv").write_text("name,scientific_name\nrobin,\nDachs,Meles meles\n")
    toy = toy_run(
        folder, kinds, found=found, noise=4, described=described, names=folder / "list.csv"
    )
    (magpie,) = toy.files_of("magpie")
    robin, unclear, *_ = toy.files_of("robin")
    answers = f"file,label\n{magpie},Eurasian magpie\n{robin},robin\n{unclear},?\n"
    (folder / "answers.csv").write_text(f"{answers}{toy.files_of('wren')[0]},Zaunkönig\n", "utf-8")
    command("answers", toy.run, "--import", folder / "answers.csv", "--reviewer", "Ana").succeeded()
    return toy


def is_checked(row):
    return bool(row["reviewed_by"]) and row["status"] != "unknown"


def listed(page):
    return page.locator("#list tbody th:visible").all_inner_texts()


def test_the_headlines_are_those_of_the_labels(page, corrected):
    labels = list(rows(corrected.run).values())
    unsure = [row for row in labels if row["status"] == "unsure"]
    of_name = sum(float(row["confidence"]) >= 0.7 for row in unsure)
    ok = [row for row in labels if row["status"] == "ok"]
    assert 0 < of_name < len(unsure)

    page.goto((corrected.run / "index.html").as_uri())

    text = " ".join(page.inner_text("body").split())
    for claim in (
        f"{len(corrected.truth)} photos in {len({row['label'] for row in labels})} classes.",
        f"{len({row['label'] for row in ok})} classes have a photo that is ok.",
        f"3 ok by a person's word {len(ok) - 3} ok by the model's {len(unsure)} unsure 1 unknown",
        f"People checked {sum(map(is_checked, labels))} photos, and the other labels are a model's",
        f"{len(unsure)} photos are unsure: {len(unsure) - of_name} may belong to another class.",
        f"{of_name} fit a class whose name is in doubt",
        "2 classes have no sure name. 1 photo is unknown.",
        "1 name on the checklist was not found.",
        "finename review RUN",
        "finename audit RUN --draw 100",
    ):
        assert claim in text


def test_the_species_list_and_classes_csv_count_the_labels(page, corrected):
    page.goto((corrected.run / "index.html").as_uri())

    shown = {
        name: row
        for name, *row in page.locator("#list tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )
    }
    for each in table(corrected.run / "classes.csv"):
        own = [row for row in rows(corrected.run).values() if row["label"] == each["name"]]
        statuses = Counter(row["status"] for row in own)
        counts = [len(own), sum(map(is_checked, own)), statuses["unsure"], statuses["unknown"]]
        columns = ["photos", "checked_photos", "unsure_photos", "unknown_photos"]
        assert [int(each[column]) for column in columns] == counts
        assert shown[each["name"]][:-1] == [
            each[column] for column in ("scientific_name", "family", *columns)
        ]
    assert {name: (row[1], row[-1]) for name, row in shown.items()} == {
        "Zaunkönig": ("", "in doubt, 60% sure"),
        "raven": ("", "in doubt, 20% sure"),
        "robin": ("Muscicapidae", "90% sure"),
        "jay": ("Corvidae", "90% sure"),
        "Eurasian magpie": ("Corvidae", "set by a person"),
        "Dachs": ("Mustelidae", "on the checklist, not found"),
    }


def test_no_unsure_photo_looks_ok_and_no_answer_looks_like_the_models(page, corrected):
    labels = rows(corrected.run)
    page.goto((corrected.run / "index.html").as_uri())

    figures = page.locator("figure").evaluate_all(
        """all => all.map(({children: [image, caption]}) =>
            [image.alt, caption.innerText, getComputedStyle(image).outlineStyle])"""
    )

    for file, caption, frame in figures:
        word = "checked" if is_checked(labels[file]) else labels[file]["status"]
        assert re.match(r"\w+", caption)[0] == word
        assert (frame == "none") == (word == "ok")
        assert "%" not in caption
    captions = {file: caption for file, caption, _ in figures}
    (magpie,), misnamed = corrected.files_of("magpie"), corrected.files_of("rook")
    assert captions[magpie] == f"checked by Ana; the model said {labels[magpie]['machine_label']}"
    ravens = [captions[file] for file in misnamed if labels[file]["label"] == "raven"]
    assert {caption.partition(":")[0] for caption in ravens} <= {"unsure", "unsure of the name"}
    assert "unsure of the name" in ravens
    wrens = sum(row["label"] == "Zaunkönig" for row in labels.values())
    assert f"12 of {wrens} shown" in page.inner_text("#class-1")
    assert page.locator("#class-1 img").count() == 12
    assert len(list((corrected.run / "thumbnails").iterdir())) == len(figures)


def test_search_filter_and_order_act_on_the_list_and_the_photos(page, corrected):
    page.goto((corrected.run / "index.html").as_uri())
    search = page.get_by_role("searchbox")

    for typed, names in {
        "ZAUNKONIG": ["Zaunkönig"],
        "rubecula erith": ["robin"],
        "corvidae": ["jay", "Eurasian magpie"],
        "acorn": ["jay"],
        "<b>(": [],
    }.items():
        search.fill(typed)
        assert listed(page) == names
        headings = page.locator("article h3:visible").all_inner_texts()
        assert all(each.startswith(name) for each, name in zip(headings, names, strict=True))
        assert page.inner_text("output") == f"{len(names)} of 6 match"
    search.clear()
    page.get_by_label("Order").select_option("By name")
    for only, names in {
        "With no sure name": ["raven", "Zaunkönig"],
        "With checked photos": ["Eurasian magpie", "robin", "Zaunkönig"],
        "Not found": ["Dachs"],
    }.items():
        page.get_by_label("Show").select_option(only)
        assert listed(page) == names


def test_many_classes_make_a_short_page_from_which_each_can_be_reached(page, tmp_path):
    toy = toy_run(tmp_path, {f"kind {number}": 2 for number in range(1, 34)})
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((toy.run / "index.html").as_uri())
    assert (len(listed(page)), page.locator("article:visible").count()) == (30, 10)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("button", name="Show all 33 rows").click()
    page.get_by_role("link", name="kind 33").click()

    assert len(listed(page)) == 33
    assert 0 < page.locator("#class-33").bounding_box()["y"] < 700


@pytest.fixture
def survey(tmp_path):
    return toy_survey(tmp_path).run


def cells(page, kind):
    """By each row's heading, its cells that are not blank under their columns' headings."""
    headings, *rows = page.locator(f"table.{kind} tr").evaluate_all(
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
    assert cells(page, "hours")["fox"] == {"Its name is": "90% sure", **counts}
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
