"""Each claim of an explanation is worked out again from its figures, or from `labels.csv`."""

import json
import re
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from as_a_user import command, rows
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import html
from toy_runs import toy_run

from finename import Progress
from finename.explain.case import find_case
from finename.explain.explainer import Explainer
from finename.explain.explanation import Contender, Explanation, Leads, Traits
from finename.explain.page import write
from finename.explain.summary import Race, summary
from finename.labelling.opened import open_run
from finename.tables.writer import write_csv

LEADS = st.floats(-200, 200) | st.integers(-4, 4).map(float)
# When each heading is true, given the label's lead before the blurring and after it.
MEANINGS = {
    "changes little": lambda before, after: abs(after - before) <= abs(before) * 0.1,
    "helps wren, so they are no reason for the label": lambda before, after: after > before,
    "helps rook": lambda before, after: after < before <= 0,
    "puts rook ahead": lambda before, after: after < 0 < before,
    "takes away the lead": lambda before, after: after == 0 < before,
    "takes away most of the lead": lambda before, after: 0 < after < before / 2,
    "takes away part of the lead": lambda before, after: 0 < before / 2 <= after < before,
}


def lead_in(sentence, own="wren"):
    """As a reader takes it: in % of the usual lead, or just its sign where there is no figure."""
    if "neither class is ahead" in sentence:
        return 0
    ahead, figure = re.search(
        r", ([^,]+) is ahead(?: by ([\d,]+)% of the usual)?", sentence
    ).groups()
    return (1 if ahead == own else -1) * int((figure or "1").replace(",", ""))


@settings(derandomize=True, max_examples=500, deadline=None)
@given(LEADS, LEADS, st.none() | st.floats(1, 100))
@example(4.0, 8.0, 4.0)
@example(0.01, -0.01, 10.0)
def test_sentences_and_headings_follow_from_leads_of_any_sign_and_size(before, after, usual):
    race = Race(Leads(before, after, np.nan, np.nan, np.nan, usual, "classifier"), "wren", "rook")
    read = lead_in(race.on_whole_photo), lead_in(race.on_blurring)
    has_figures = usual and "by far" not in race.on_whole_photo + race.on_blurring
    if has_figures:
        assert read == pytest.approx((100 * before / usual, 100 * after / usual), abs=0.501)
    else:
        before, after = (round(100 * each / usual) if usual else each for each in (before, after))
        assert np.array_equal(np.sign(read), np.sign([before, after]))
    holds = MEANINGS[race.effect_of_blurring.removeprefix("Blurring the boxes ")]
    assert holds(*read) if has_figures else holds(before, after)
    assert race.on_blurring.startswith(race.effect_of_blurring)


@pytest.mark.parametrize(
    ("confidence", "status", "ending"),
    [
        (0.9996, "ok", "over 99% sure that it belongs in the class named wren. Its status is ok."),
        (0.97, "unsure", "Its status is unsure, since that name is in doubt."),
        (0.4, "unsure", "Its status is unsure."),
        (0.0, "unknown", "it may be of none of the run's classes."),
    ],
)
def test_the_first_sentence_squares_the_confidence_with_the_status(confidence, status, ending):
    empty = Explanation(**dict.fromkeys(Explanation.__dataclass_fields__, ()))
    label, against = Contender(1, "wren", confidence, 0, []), Contender(2, "rook", None, 5, [])
    why = replace(empty, label=label, against=against, status=status, traits=Traits("", 0, [], []))
    assert summary(why)[0].endswith(ending)


@pytest.fixture(scope="module")
def corrected(tmp_path_factory):
    """The wrens' class is misnamed. Ann moves a jay to a new class, and a robin to an old one."""
    folder = tmp_path_factory.mktemp("said")
    found = {"dunnock": ["wren"], "robin": ["robin"], "crow": ["rook", "magpie"], "jay": ["jay"]}
    toy = toy_run(folder, found=found)
    answers = [("0030.jpg", "ostrich", "Ann"), ("0012.jpg", "crow", "Ann")]
    write_csv(folder / "answers.csv", ["file", "label", "reviewer"], answers)
    command("answers", toy.run, "--import", folder / "answers.csv").succeeded()
    with open_run(toy.run, Progress(), device="cpu") as opened:
        yield opened, Explainer(opened)


def explained(corrected, file, folder):
    """The page, the JSON, and the pictures that were judged: the photo, and then altered ones."""
    opened, explainer = corrected
    current = opened.current_labels()
    case = find_case(opened, current, file)
    with patch.object(opened.photos, "embed", wraps=opened.photos.embed) as embed:
        why = explainer.explain(opened, current, case)
    for name in ("why.html", "why.json"):
        write(folder / name, why, case.image, opened.photos)
    judged = [case.image, *(image for call in embed.call_args_list for image in call.args[0])]
    page = html.fromstring((folder / "why.html").read_text("utf-8"))
    return page, json.loads((folder / "why.json").read_bytes()), judged


def texts(page, path):
    return [each.text_content() for each in page.xpath(path)]


@pytest.mark.slow
@pytest.mark.parametrize("file", ["0000.jpg", "0012.jpg"], ids=["misnamed", "corrected"])
def test_the_pages_claims_are_those_of_labels_csv(corrected, file, tmp_path):
    page, why, _ = explained(corrected, file, tmp_path)
    labels = rows(corrected[0].run.folder)
    row, rival, said = labels[file], why["against"]["name"], "\n".join(texts(page, "//p | //li"))
    label, status = row["label"], row["status"]

    assert texts(page, "//h1") == [f"Labelled {label}, and not {rival}"]
    assert all(sentence in said for sentence in why["summary"] + why["notes"])
    if row["reviewed_by"]:
        assert rival == row["machine_label"] != label
        assert f"It is labelled {label}, with the status {status}." in said
        assert f"from {row['reviewed_by']}. The model said {rival}." in said
        assert "sure that it belongs" not in said
    else:
        sure = re.search(rf"(\d+)% sure that it belongs in the class named {label}\.", said)[1]
        assert int(sure) == pytest.approx(100 * float(row["confidence"]), abs=1)
        assert f"Its status is {status}." in said
        assert f"{float(row['name_confidence']):.0%} sure that {label} is the right name" in said
    assert "It does not check their names." in said
    assert "trait" not in said

    nearest = [labels[each]["label"] for each in page.xpath("//*[@id='nearest']//img/@alt")]
    assert nearest.count(row["machine_label"]) == 8
    assert f"{label} has {nearest.count(label)} of 8, {rival} has {nearest.count(rival)}," in said
    whole, without, only = (
        lead_in(each, label) for each in texts(page, "//*[@id='regions']//figcaption")
    )
    leads = [why["leads"][key] for key in ("whole_photo", "without_boxes", "boxes_only")]
    shares = 100 * np.array(leads) / why["leads"]["usual"]
    assert [whole, without, only] == pytest.approx(shares, abs=0.51)
    # A toy's looks never mislead the model, so they are against the label that Ann changed.
    assert (whole > 0) == (label == row["machine_label"])


@pytest.mark.slow
def test_what_is_blurred_is_what_is_drawn(corrected, tmp_path):
    page, _, judged = explained(corrected, "0000.jpg", tmp_path)
    photo, without, only = (np.asarray(each, dtype=int) for each in judged[:3])
    height, width, _ = photo.shape
    y, x = 100 * (np.indices((height, width)) + 0.5) / np.reshape([height, width], (2, 1, 1))
    # The page rounds the edges, so a pixel that lies just on one may be on either side.
    inside, near = np.zeros((2, height, width), dtype=bool)
    for style in page.xpath("//*[@id='regions']//figure[2]//*[@class='box']/@style"):
        top, right, bottom, left = map(float, re.findall(r"-?[\d.]+", style))
        depth = np.min([y - top, 100 - right - x, 100 - bottom - y, x - left], axis=0)
        inside, near = inside | (depth > 0.1), near | (depth > -0.1)
    for altered, blurred, sharp in ((without, inside, ~near), (only, ~near, inside)):
        has_changed = (altered != photo).any(axis=2)
        assert has_changed[blurred].mean() > 0.99
        assert not has_changed[sharp].any()


@pytest.mark.slow
def test_a_photo_that_was_corrected_to_a_new_class_has_nothing_to_compare_with(corrected, tmp_path):
    page, why, _ = explained(corrected, "0030.jpg", tmp_path)
    said = " ".join(texts(page, "//p | //li | //h2 | //figcaption"))
    assert "nothing to compare it with: the run knows ostrich from no other photo." in said
    assert not re.search("ahead|lead|box", said)
    assert (why["leads"], why["regions"], why["label"]["exemplars"]) == (None, [], [])
