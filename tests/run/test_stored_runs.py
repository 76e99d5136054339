"""A run of the sample photos in each released format. Never make these again: add the next one.

To keep them small, their classifiers hold only the plain sentences and rivals that the samples use.
"""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from as_a_user import command, rows, table

import finename
from finename.curation.spot_check import current_spot_check
from finename.models.int8 import FIRST_RECIPE, RECIPE
from finename.run.classifier import Classifier
from finename.run.folder import Run
from finename.run.schema import MIGRATIONS

STORED = Path(__file__).parent / "stored"


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def stored(request, run):
    return shutil.copytree(STORED / f"format-{request.param}", run)


def classes_in(run):
    return {file: (int(row["class_id"]), row["label"]) for file, row in rows(run).items()}


def classes_of(labels):
    return {label.file: (label.class_id, label.label) for label in labels}


@pytest.mark.parametrize("part", ["", "classifier.safetensors"])
def test_it_predicts_the_labels_that_it_gave(stored, samples, part):
    assert classes_of(finename.predict(stored / part, samples)) == classes_in(stored)


def test_it_opens_whole(stored, samples):
    before = rows(stored)
    (stored / "labels.csv").unlink()

    finename.discover(samples, stored)

    after = rows(stored)
    assert {file: {key: after[file][key] for key in row} for file, row in before.items()} == before


def test_it_keeps_its_classes_when_the_photos_change(stored, photos):
    before = classes_in(stored)
    del before["camera.png"]
    (photos / "camera.png").unlink()

    assert classes_of(finename.discover(photos, stored).labels) == before


def test_its_photos_are_embedded_as_they_were_until_it_is_fitted_afresh(stored, photos, tmp_path):
    def recipes(run):
        file = run / "classifier.safetensors"
        return {space.recipe for space in Classifier.from_bytes(file.read_bytes(), file).spaces}

    fresh = recipes(finename.discover(photos, tmp_path / "fresh", device="cpu").run)
    if fresh == {"fp32 reduced"}:
        pytest.skip("this processor has no int8 path")
    assert fresh == {RECIPE}
    (photos / "camera.png").unlink()

    assert recipes(finename.discover(photos, stored, device="cpu").run) == {FIRST_RECIPE}
    heir = finename.discover(photos, tmp_path / "heir", from_run=stored, device="cpu")
    assert recipes(heir.run) == {FIRST_RECIPE}
    assert recipes(finename.discover(photos, stored, refit=True, device="cpu").run) == {RECIPE}


def test_a_run_from_before_subjects_labels_whole_frames_until_asked(samples, run):
    shutil.copytree(STORED / "format-2", run)

    def finders(**asked):
        finename.discover(samples, run, **asked)
        return {row["found_by"] for row in table(run / "subjects.csv")}

    assert finders() == {"whole frame"}
    assert "google/owlvit-base-patch32" in finders(subjects="find")
    assert rows(run)["chelsea.png"]["reviewed_by"] == "second"


def test_a_reviewed_run_keeps_its_answers_spot_check_and_split(samples, run, tmp_path):
    shutil.copytree(STORED / "format-2", run)
    split = ["--format", "csv", "--test-share", "0.3", "--output", tmp_path / "split.csv"]

    command("export", run, "--photos", samples, *split).succeeded()

    exported = table(tmp_path / "split.csv")
    assert [row["file"] for row in exported if row["split"] == "test"] == ["page.png"]
    assert {row["file"]: row["reviewed_by"] for row in exported if row["reviewed_by"]} == {
        "chelsea.png": "second",
        "coffee.png": "first",
        "rocket.jpg": "first",
    }
    with closing(Run(run)) as opened:
        check = current_spot_check(opened)
    assert (check.size, len(check.answers)) == (4, 1)


def test_a_learned_classifier_gives_the_scores_that_it_gave():
    """Of made-up vectors, which are far narrower than real ones."""
    file = STORED / "learned-2.safetensors"
    model = Classifier.from_bytes(file.read_bytes(), file).model
    photos = np.sin(np.arange(2 * 144).reshape(2, 144)) / 8

    assert model.scores(photos) == pytest.approx(
        np.array([[-8.22, -7.134], [-6.808, -4.87]]), abs=1e-3
    )


def test_a_new_run_starts_from_it(stored, samples, tmp_path):
    finename.discover(samples, stored)

    new = finename.discover(samples, tmp_path / "new", from_run=stored).run

    named = ("chelsea.png", "coffee.png", "rocket.jpg")
    assert [classes_in(new)[file] for file in named] == [classes_in(stored)[file] for file in named]
