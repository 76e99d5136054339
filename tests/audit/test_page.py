"""What the page claims, worked out again from `labels.csv` and the truth."""

from collections import Counter

import pytest
from as_a_user import command, rows, table
from audit.audits import audit, page, table_in, texts, written
from toy_runs import toy_run, toy_survey

KINDS = {"wren": 40, "robin": 30, "rook": 20, "jay": 12, "magpie": 8, "owl": 4}
HEADLINES = '//div[@class="headlines"]/p'


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Its rooks are called crows, it has found no owl, and Ann has answered, once wrongly."""
    folder = tmp_path_factory.mktemp("toy")
    found = {"crow" if name == "rook" else name: [name] for name in KINDS if name != "owl"}
    made = toy_run(folder, KINDS, found=found, noise=5)
    machine = rows(made.run)
    slips = [f for f in made.files_of("wren") if machine[f]["label"] != "wren"][:3]
    answers = [*((file, "wren") for file in slips), (made.files_of("owl")[0], "magpie")]
    typed = written(folder / "ann.csv", ["file", "label"], answers)
    command("answers", made.run, "--import", typed, "--reviewer", "Ann").succeeded()
    return made


@pytest.fixture(scope="module")
def labels(made):
    return [
        row | {"is_wrong": row["label"] != made.truth[file]} for file, row in rows(made.run).items()
    ]


@pytest.fixture(scope="module")
def figures(made):
    return audit(made.run, "--truth", made.truth_table)


@pytest.fixture(scope="module")
def shown(made, figures):
    return page(made.run)


def test_the_headline_counts_wrong_names_as_they_stand(made, labels, figures, shown):
    wrong = sum(row["is_wrong"] for row in labels)
    machine = sum(row["machine_label"] != made.truth[row["file"]] for row in labels)
    assert wrong < machine
    headline = f"{wrong} of 114 labels have the wrong name: {wrong / 114:.1%}"
    assert texts(shown, HEADLINES)[0].startswith(headline)
    assert f"in their place, {machine} would be wrong" in shown.text_content()
    # The released keys stay the machine's.
    assert figures["top1"] == pytest.approx(1 - machine / 114)
    assert figures["cacc"] > figures["top1"] + 0.1


def test_each_status_has_its_own_count(labels, shown):
    counted = {}
    for row in labels:
        counted.setdefault("A" if row["reviewed_by"] else row["status"], []).append(row["is_wrong"])
    assert counted.keys() == {"ok", "unsure", "A"}
    *cells, _ = table_in(shown, "names")
    said = {title.split()[0].rstrip(":"): (int(n), int(wrong)) for title, n, wrong, _ in cells}
    assert said == {status: (len(own), sum(own)) for status, own in counted.items()}


def test_every_wrong_label_is_listed_under_both_its_names(made, labels, shown):
    listed = {
        file: texts(strip, "h5")[0]
        for strip in shown.xpath('//section[@id="wrong_names"]//div[h5]')
        for file in texts(strip, ".//figcaption/small")
    }
    assert listed == {
        row["file"]: f"Labelled {row['label']}, but truly {made.truth[row['file']]}"
        for row in labels
        if row["is_wrong"]
    }
    assert len(set(listed.values())) > 6
    in_table = {row["file"] for row in table(made.run / "audit.csv") if row["name_right"] == "0"}
    assert in_table == listed.keys()


def test_a_misnamed_class_is_never_called_right(made, labels, shown):
    crows = Counter(made.truth[row["file"]] for row in labels if row["label"] == "crow")
    assert ["crow", "rook", f"{crows['rook']} of {crows.total()}"] in table_in(shown, "wrong_names")
    (rooks,) = shown.xpath('//section[@id="accuracy"]//tr[td[1]="rook"]')
    assert texts(rooks, "td")[-1] == "0.0%"


def test_a_threshold_keeps_the_wrong_names_that_it_says(labels, shown):
    machines = [row for row in labels if not row["reviewed_by"]]
    advice = table_in(shown, "confidence_in_names")
    assert len(advice) > 2
    for least, kept, wrong in advice:
        own = [r["is_wrong"] for r in machines if float(r["confidence"]) >= float(least.split()[0])]
        assert kept == f"{len(own)} of {len(machines)}"
        assert wrong == f"{sum(own)} ({sum(own) / len(own):.1%})"


def test_with_no_truth_every_unsure_label_is_counted_and_listed(made, labels, tmp_path):
    audit(made.run, out=tmp_path)
    unsure, shown = {row["file"] for row in labels if row["status"] == "unsure"}, page(tmp_path)
    assert f"Of 114 labels, {len(unsure)} are unsure" in " ".join(texts(shown, HEADLINES))
    assert set(texts(shown, '//section[@id="statuses"]//figcaption/small')) == unsure


def test_a_survey_counts_frames_and_reads_the_truth_s_own_words(tmp_path):
    made = toy_survey(tmp_path)
    words = {"empty frame": "empty", "fox": "Vulpes vulpes", "deer": "mammal"}
    cells = [(file, words.get(kind, kind)) for file, kind in made.truth.items()]
    figures = audit(made.run, "--truth", written(tmp_path / "own.csv", ["file", "label"], cells))
    said = {file: row["label"] for file, row in rows(made.run).items()}
    missed = sum(said[file] != kind for file, kind in made.truth.items())
    deer = len(made.files_of("deer"))
    assert figures["photos"] == len(said)
    assert (figures["names"]["wrong"], figures["names"]["broader_or_narrower"]) == (
        missed + deer,
        deer,
    )
    assert figures["wrong_names"]["misnamed_classes"] == []


def test_a_name_matches_through_the_lexicon_and_a_column_but_not_a_shared_species(tmp_path):
    said = [("a", "Mallard"), ("b", "our duck"), ("c", "Malus domestica"), ("d", "Malus domestica")]
    true = [
        ("a", "Anas platyrhynchos", ""),
        ("b", "Z-17", "our duck"),
        ("c", "Gala", "Malus domestica"),
        ("d", "Fuji", "Malus domestica"),
    ]
    model = written(tmp_path / "model.csv", ["file", "label"], said)
    truth = written(tmp_path / "truth.csv", ["file", "label", "Scientific name"], true)
    audit(model, "--truth", truth, out=tmp_path)
    assert [row["name_right"] for row in table(tmp_path / "audit.csv")] == ["1", "1", "0", "0"]
