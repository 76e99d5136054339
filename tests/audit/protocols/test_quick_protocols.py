import numpy as np
import pytest
from audit.protocols.scenes import audited, worries
from toy_runs import toy_run

from finename.tables.writer import write_csv


def test_distinct_classes_score_full_marks_and_shuffled_ones_score_chance(tmp_path):
    toy = toy_run(tmp_path, dict.fromkeys(("wren", "robin", "rook", "jay", "tit"), 20))
    shuffled = zip(
        toy.truth, np.random.default_rng(0).permutation([*toy.truth.values()]), strict=True
    )
    write_csv(tmp_path / "shuffled.csv", ["file", "label"], shuffled)

    real = audited(toy.run, "--truth", toy.truth_table)
    chance = audited(toy.run, "--truth", tmp_path / "shuffled.csv")

    open_set = [each["value"] for each in real["open_set"]["class_means"].values()]
    assert open_set == pytest.approx([1, 0, 1])
    assert [task["accuracy"]["value"] for task in real["few_shot"]["tasks"]] == [1, 1]
    assert real["retrieval"]["map"]["value"] == real["retrieval"]["recall_at"]["1"]["value"] == 1
    assert not worries(real, "open_set")
    # A classifier that had seen the scored photos would know them from the strangers.
    auroc = chance["open_set"]["class_means"]["auroc"]
    assert auroc["low"] < 0.5 < auroc["high"]
    assert chance["few_shot"]["tasks"][0]["accuracy"]["value"] == pytest.approx(0.2, abs=0.04)
    assert chance["retrieval"]["map"]["value"] < 0.3
    assert worries(chance, "open_set")


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        ({"wren": 1, "jay": 1}, set()),
        ({"wren": 8}, set()),
        ({"wren": 2, "jay": 2, "tit": 1}, {"few_shot", "retrieval"}),
        ({"wren": 3, "jay": 3, "tit": 3}, {"few_shot", "retrieval", "open_set"}),
    ],
)
def test_a_protocol_is_left_out_where_the_truth_is_too_small_for_it(kinds, expected, tmp_path):
    toy = toy_run(tmp_path, kinds)

    figures = audited(toy.run, "--truth", toy.truth_table)

    assert figures.keys() & {"few_shot", "retrieval", "open_set", "attacks"} == expected


def test_discovery_is_fitted_afresh_without_the_held_out_classes(finished_run, samples, tmp_path):
    files = sorted(path.name for path in samples.iterdir())
    write_csv(tmp_path / "truth.csv", ["file", "label"], zip(files, "aaabbbcccc", strict=True))

    found = audited(finished_run, "--truth", tmp_path / "truth.csv")["open_set"]

    assert (found["photos"], found["classes"], found["folds"]) == (10, 3, 3)
    # No two samples show the same kind, so a photo that the fit has not seen is never known.
    assert found["discover"]["auroc"]["value"] < 0.9
