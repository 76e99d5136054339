import json
import re
import shutil

import numpy as np
import pytest
from as_a_user import command, rows, table
from audit.audits import audit, worries, written
from sklearn.metrics import balanced_accuracy_score
from toy_runs import toy_run

from finename import Progress, metrics
from finename.curation.curator import Curator
from finename.curation.spot_check import draw_spot_check
from finename.labelling.opened import open_run
from finename.labelling.teaching import catch_up
from finename.models import defaults

pytestmark = pytest.mark.slow

KINDS = {"wren": 40, "robin": 30, "rook": 20, "jay": 12, "magpie": 8, "owl": 4}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """It errs often, and has found no owl."""
    found = {name: [name] for name in KINDS if name != "owl"}
    return toy_run(tmp_path_factory.mktemp("toy"), KINDS, found=found, noise=6)


@pytest.fixture(scope="module")
def figures(made):
    return audit(made.run, "--truth", made.truth_table)


def test_the_figures_are_those_of_labels_csv(made, figures):
    labels = [rows(made.run)[file] for file in made.truth]
    found, true = np.array([row["label"] for row in labels]), np.array([*made.truth.values()])
    confidence, right = [float(row["confidence"]) for row in labels], metrics.matched(found, true)
    assert 0.3 < figures["top1"] == (found == true).mean() < 0.95
    assert figures["top5"] == pytest.approx(110 / 114)
    assert figures["mean_per_class"] == pytest.approx(balanced_accuracy_score(true, found))
    assert figures["cacc"] == right.mean()
    assert figures["ece"] == pytest.approx(metrics.expected_calibration_error(confidence, right))
    assert figures["tail"] == right[np.isin(true, ["magpie", "owl"])].mean()
    assert figures["top1"] < figures["sacc"] < 1
    assert "Every photo is wrong in 1 true class: owl." in worries(figures)


def test_the_page_needs_nothing_else_and_the_table_has_each_photo(made, figures):
    page = (made.run / "audit.html").read_text(encoding="utf-8")
    assert "Hungarian" in page
    assert set(re.findall(r'src="(\w+):', page)) == {"data"}
    photos = table(made.run / "audit.csv")
    assert {row["file"]: row["true_label"] for row in photos} == made.truth
    assert np.mean([int(row["right"]) for row in photos]) == figures["cacc"]


def test_a_wrong_name_costs_top1_and_an_alias_does_not(tmp_path):
    made = toy_run(tmp_path)
    names = {"wren": ("Wrens", ""), "robin": ("redbreast", "Robin"), "rook": ("<b>crow", "")}
    cells = [(file, *names.get(kind, (kind, ""))) for file, kind in made.truth.items()]
    truth = written(tmp_path / "renamed.csv", ["file", "label", "aliases"], cells)
    figures = audit(made.run, "--truth", truth)
    assert (figures["cacc"], figures["top1"], figures["mean_per_class"]) == (1, 0.8, 0.8)
    assert figures["top1"] < figures["sacc_with_aliases"] < 1
    assert figures["sacc"] < figures["sacc_with_aliases"]
    assert "<b>crow" not in (made.run / "audit.html").read_text(encoding="utf-8")


def test_without_the_sentence_model_only_sacc_is_absent(made, tmp_path, monkeypatch):
    monkeypatch.setattr(defaults, "SENTENCE_MODEL", "finename/no-such-model")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    figures = audit(made.run, "--truth", made.truth_table, out=tmp_path)
    assert figures["sacc"] is None
    assert figures["cacc"] > 0
    assert "There is no sACC. The model" in (tmp_path / "audit.html").read_text(encoding="utf-8")


def test_corrections_do_not_flatter_and_given_labels_are_not_scored(made, figures, tmp_path):
    run = shutil.copytree(made.run, tmp_path / "run")
    with open_run(run, Progress()) as opened:
        curator, photos = Curator(opened.run, "ann"), opened.photos
        for record in photos.records:
            kind = made.truth[record.path]
            drawn = "given" if kind == "wren" else "queue"
            curator.label([record.digest], [curator.class_named(kind).id], drawn)
        catch_up(opened)
    after = audit(run, "--truth", made.truth_table)
    machine = [rows(made.run)[file]["label"] == kind for file, kind in made.truth.items()]
    assert after["scored"] == 74
    assert after["top1"] == np.mean(machine[40:]) < 1


def test_one_split_of_a_dataset_in_class_folders(tmp_path):
    made = toy_run(tmp_path)
    dataset = tmp_path / "dataset"
    moves = []
    for number, (file, kind) in enumerate(made.truth.items()):
        moved = dataset / ("test" if number % 4 == 0 else "train") / kind / file
        moved.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(made.photos / file, moved)
        moves.append((moved.relative_to(dataset).as_posix(), kind))
    predictions = written(tmp_path / "predictions.csv", ["file", "label"], moves)
    figures = audit(predictions, "--truth", dataset, "--split", "test", out=tmp_path / "out")
    assert (figures["scored"], figures["top1"]) == (10, 1)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([("0000.jpg", "wren"), ("a.jpg", "wren"), ("b.jpg", "wren")], "1 of its 3 files are in"),
        ([("0000.jpg", "wren"), ("0000.jpg", "rook")], "0000.jpg is listed twice"),
    ],
)
def test_a_truth_that_cannot_be_meant_is_refused(made, tmp_path, cells, cause):
    truth = written(tmp_path / "truth.csv", ["file", "label"], cells)
    assert cause in command("audit", made.run, "--truth", truth, "--out", tmp_path).refusal()
    assert not (tmp_path / "audit.json").exists()


def test_swapped_labels_are_suspected_and_the_card_reads_the_columns(tmp_path):
    made = toy_run(tmp_path)
    truth = made.truth | {"0000.jpg": "rook", "0015.jpg": "wren"}
    header = ["file", "label", "split", "sex", "observation", "xmin", "ymin", "xmax", "ymax"]
    cells = [
        (file, kind, "test" if n % 2 else "train", "fm"[n % 3 == 0], max(n, 1), 2, 2, 30, 30)
        for n, (file, kind) in enumerate(truth.items())
    ]
    figures = audit(made.run, "--truth", written(tmp_path / "rich.csv", header, cells))
    suspects = {each["file"]: each["looks_like"] for each in figures["wrong_labels"]["suspects"]}
    assert suspects == {"0000.jpg": "wren", "0015.jpg": "robin"}
    assert figures["leaks"]["groups_across_splits"] == [["0000.jpg", "0001.jpg"]]
    ratings = [each["rating"] for each in figures["trust_card"].values()]
    assert ratings == ["High", "Medium", "not known", "Low", "High"]
    json.dumps(figures, allow_nan=False)


def test_merged_and_renamed_classes_with_a_spot_check_of_one_photo(tmp_path):
    made = toy_run(tmp_path)
    with open_run(made.run, Progress()) as opened:
        curator = Curator(opened.run, "ann")
        check = draw_spot_check(opened, 1, seed=0)
        curator.label(check.waiting, [int(check.draw.ranked[0, 0])], "spot check")
        curator.merge([5], 4)
        curator.rename(2, "dodo", in_use=[])
    (made.photos / "0000.jpg").unlink()
    figures = audit(made.run, "--truth", made.truth_table)
    assert figures["spot_check"]["accuracy"]["value"] == 1
    assert not figures["spot_check"]["prediction_sets"]["reachable"]
    assert (figures["cacc"], figures["top1"]) == (0.9, 0.65)
