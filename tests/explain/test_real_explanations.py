"""Real models, on the flowers that other tests have embedded."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from as_a_user import command, rows
from PIL import Image
from real_photos import FLOWERS, copy_kinds

import finename
from finename.explain.case import case_of_row, find_case
from finename.explain.contrast import contrast_of
from finename.explain.explainer import Explainer
from finename.explain.page import write
from finename.explain.traits.sources import listed_traits
from finename.labelling.opened import open_run
from finename.tables.writer import write_csv

pytestmark = pytest.mark.slow

TRAITS = [
    ("sunflower", "yellow petals", "petals", "purple petals"),
    ("sunflower", "a fishing rod", "", "a flower"),
    ("sunflower", "purple petals", "petals", "yellow petals"),
    ("sunflower", "a dark round centre", "wheels", "bell shapes"),
    ("foxglove", "bell shapes", "", "a dark round centre"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    truth = copy_kinds("flowers", FLOWERS, folder / "photos")
    write_csv(folder / "truth.csv", ["file", "label"], truth.items())
    write_csv(folder / "traits.csv", ["class", "trait", "part", "opposite"], TRAITS)
    finename.discover(folder / "photos", folder / "run")
    return folder


@pytest.fixture(scope="module")
def sunflower(folder):
    sunflowers = [row for row in rows(folder / "run").values() if row["label"] == "sunflower"]
    return max(sunflowers, key=lambda row: row["confidence"])["file"]


@pytest.fixture(scope="module")
def opened(folder):
    with open_run(folder / "run", finename.Progress()) as opened:
        yield opened


def test_a_new_photo_is_explained_by_its_flower_and_the_traits_asked_for(folder, sunflower):
    canvas = Image.new("RGB", (480, 320), "slategrey")
    canvas.paste(Image.open(folder / "photos" / sunflower).resize((200, 200)), (260, 20))
    canvas.save(folder / "new.png")
    options = ("--traits", folder / "traits.csv", "--output", folder / "why.json")

    command("explain", folder / "run", folder / "new.png", "--against", "foxglove", *options)

    why = json.loads((folder / "why.json").read_bytes())
    assert (why["label"]["name"], why["against"]["name"]) == ("sunflower", "foxglove")
    assert not why["in_run"]
    traits = {each["trait"]: each for each in why["traits"]["separating"]}
    assert {text: each["mark"] for text, each in traits.items()} == {
        "yellow petals": "supported",
        "a dark round centre": "not visible",
        "bell shapes": "contradicted",
    }
    assert [e["trait"] for e in why["traits"]["rejected"]] == ["a fishing rod", "purple petals"]
    for left, top, right, bottom in (why["regions"][0], traits["yellow petals"]["box"]):
        assert 260 < 480 * (left + right) / 2 < 460
        assert 20 < 320 * (top + bottom) / 2 < 220
    assert why["leads"]["without_regions"] < why["leads"]["regions_only"] - 5
    assert why["leads"]["without_boxes"] < why["leads"]["boxes_only"]
    for side in (why["label"], why["against"]):
        assert [each["photo"]["label"] for each in side["exemplars"]] == [side["name"]] * 2


def test_the_page_shows_every_part_offline_and_keeps_text_as_text(folder, opened, sunflower):
    current = opened.current_labels()
    case = find_case(opened, current, sunflower)
    (foxglove,) = (each.id for each in current.classes.living.values() if each.name == "foxglove")
    explainer = Explainer(opened, listed_traits(opened, str(folder / "traits.csv")))
    why = explainer.explain(opened, current, case, foxglove)
    why = replace(why, notes=["<script>a note</script>"], decisive_photos=[why.nearest[0].photo])

    write(folder / "why.html", why, case.image, opened.photos)

    page = (folder / "why.html").read_text(encoding="utf-8")
    assert re.findall(r'<section id="(\w+)"', page) == [
        *("burst", "regions", "parts", "traits", "nearest")
    ]
    assert "&lt;script&gt;a note" in page
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(.{10})', page)) == {"data:image"}
    on_petals = re.findall(r">([^<]*photo[^<]*yellow petals[^<]*)<", page)
    assert len(on_petals) == 2
    assert all(each.startswith("The encoder guesses") for each in on_petals)


def test_a_photo_gets_no_credit_for_its_likeness_to_itself(opened):
    current, model = opened.current_labels(), opened.first_classifier.model
    places = {each.id: place for place, each in enumerate(opened.first_classifier.classes)}
    for row in range(5):
        case = case_of_row(opened, current, row)
        other = next(each for each in current.counts if each != case.label.class_id)
        scores = model.scores(case.vector[np.newaxis])[0]
        with_itself = scores[places[case.label.class_id]] - scores[places[other]]
        assert 0 < contrast_of(opened, current, case, other).lead(case.vector) < with_itself


def test_traits_that_separate_a_pair_become_slices_of_the_audit(folder):
    (folder / "list.csv").write_text("trait,opposite\nyellow petals,purple petals", "utf-8")
    options = ("--truth", folder / "truth.csv", "--traits", folder / "list.csv")

    command("audit", folder / "run", *options, "--out", folder / "audit").succeeded()

    slices = json.loads((folder / "audit" / "audit.json").read_bytes())["slices"]["all"]
    column = "the encoder's guess at yellow petals (flower)"
    sizes = {s["value"]: s["photos"] for s in slices if s["column"] == column}
    assert sizes.keys() == {"shown", "not shown"}
    assert min(sizes.values()) >= 10
