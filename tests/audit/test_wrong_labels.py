"""Finding the wrong labels of a labelled set."""

import re
import shlex
import shutil

import numpy as np
import pytest
from as_a_user import command, table
from audit.audits import audit, written
from toy_runs import toy_run

from finename.arrays import unit
from finename.methods.diagnostics.suspects import suspicion
from finename.models.engine import Engine


def blobs(seed, classes=12, size=15):
    random, true = np.random.default_rng(seed), np.arange(classes * size) % classes
    centres = random.standard_normal((classes, 64))
    return unit(centres[true] + random.standard_normal((len(true), 64))), true


@pytest.mark.parametrize("seed", range(3))
def test_flipped_labels_are_listed_with_their_true_class_and_clean_ones_are_not(seed):
    looks, true = blobs(seed)
    assert not len(suspicion(looks, true).suspects)
    flipped, labels = np.arange(0, len(true), 11), true.copy()
    labels[flipped] = (true[flipped] + 1) % 12
    found = suspicion(looks, labels)
    assert sorted(found.suspects) == flipped.tolist()
    assert (found.suggested[flipped] == true[flipped]).all()


def test_the_only_photo_of_a_class_is_not_judged():
    looks, labels = blobs(0)
    labels[0] = 12
    assert np.flatnonzero(np.isnan(suspicion(looks, labels).chance)).tolist() == [0]
    for few in ([0], [0, 0], [0, 1]):
        assert not len(suspicion(looks[: len(few)], np.array(few)).suspects)


@pytest.fixture
def noisy(tmp_path, monkeypatch):
    """A table with two wrong labels. The scripted encoders' vectors are those of `--exact`."""
    made = toy_run(tmp_path)
    plain = Engine.__init__
    monkeypatch.setattr(
        Engine, "__init__", lambda *given, **how: plain(*given, **how | {"exact": True})
    )
    monkeypatch.chdir(tmp_path)
    labels = made.truth | {"0000.jpg": "rook", "0015.jpg": "wren"}
    return made, labels, written(tmp_path / "noisy labels.csv", ["file", "label"], labels.items())


@pytest.mark.slow
def test_one_command_lists_the_suspects_and_the_way_to_review(noisy, tmp_path):
    made, _, labels = noisy
    said = command("audit", labels, "--photos", made.photos).succeeded().out
    assert "2 of 40 labels look wrong." in said
    assert "0000.jpg: rook -> wren" in said
    photos = table(tmp_path / "finename-audit" / "audit.csv")
    suggested = {row["file"]: row["suggested_label"] for row in photos if row["suggested_label"]}
    assert suggested == {"0000.jpg": "wren", "0015.jpg": "robin"}

    learn, review = (shlex.split(each)[1:] for each in re.findall(r"`(finename .*?)`", said))
    command(*learn).succeeded()
    assert review[0] == "review"
    suspects = audit(tmp_path / review[1])["wrong_labels"]["suspects"]
    assert {each["file"]: each["looks_like"] for each in suspects} == suggested


def test_class_folders_need_no_table(noisy, tmp_path):
    made, labels, _ = noisy
    for file, label in labels.items():
        (folder := tmp_path / "dataset" / label).mkdir(parents=True, exist_ok=True)
        shutil.copy(made.photos / file, folder)
    suspects = audit(tmp_path / "dataset", out=tmp_path / "out")["wrong_labels"]["suspects"]
    assert {each["file"] for each in suspects} == {"rook/0000.jpg", "wren/0015.jpg"}


def test_labels_that_looks_say_nothing_of_get_no_clean_bill(noisy, tmp_path):
    made, _, _ = noisy
    cells = [(file, "ab"[number % 2]) for number, file in enumerate(made.truth)]
    labels = written(tmp_path / "blind.csv", ["file", "label"], cells)
    said = command("audit", labels, "--photos", made.photos).succeeded().out
    assert "There may be many more" in said
