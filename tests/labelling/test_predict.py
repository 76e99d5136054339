"""Labelling new photos with the classifier of a run."""

import shutil

import pytest
from as_a_user import Watcher, command, contents, names_by_file, rows, table
from PIL import Image

import finename


def test_a_copied_classifier_needs_neither_its_run_nor_the_cache(
    samples, sample_run, finished_run, tmp_path, request
):
    before = contents(finished_run)
    command("predict", finished_run, samples, "--output", tmp_path / "from-run.csv").succeeded()
    assert contents(finished_run) == before
    copy = shutil.copy(finished_run / "classifier.safetensors", tmp_path / "copy.safetensors")
    shutil.rmtree(finished_run)
    request.getfixturevalue("own_cache")

    command("predict", copy, samples, "--output", tmp_path / "from-copy.csv").succeeded()

    predicted = {row["file"]: row for row in table(tmp_path / "from-copy.csv")}
    assert list(predicted.values()) == table(tmp_path / "from-run.csv")
    for file, row in rows(sample_run.run).items():
        assert predicted[file].keys() == row.keys()
        if float(row["confidence"]) > 0.7:
            assert predicted[file]["class_id"] == row["class_id"]


def test_a_broken_file_gets_its_own_row(photos, sample_run):
    whole = finename.predict(sample_run.run, photos)
    (photos / "coffee_2.jpg").write_bytes(b"")

    labels = finename.predict(sample_run.run, photos)

    assert [label.file for label in labels if label.status == "failed"] == ["coffee_2.jpg"]
    assert [label for label in labels if label.status != "failed"] == whole


def test_a_classifier_from_the_fast_path_labels_exact_vectors(samples, sample_run, tmp_path):
    (tmp_path / "few").mkdir()
    for file in ("chelsea.png", "flower.jpg", "page.png"):
        # As new photos, since the classifier remembers its labels of the run's own.
        Image.open(samples / file).convert("RGB").save(tmp_path / "few" / f"{file}.bmp")

    fast = finename.predict(sample_run.run, tmp_path / "few")
    exact = finename.predict(sample_run.run, tmp_path / "few", exact=True)

    assert names_by_file(exact) == names_by_file(fast)
    assert [label.confidence for label in exact] != [label.confidence for label in fast]


@pytest.mark.parametrize("output", ["flower.jpg", "."])
def test_the_output_replaces_no_photo_or_folder(photos, sample_run, output):
    before = contents(photos)

    refusal = command("predict", sample_run.run, photos, "--output", photos / output).refusal()

    assert "--output" in refusal
    assert contents(photos) == before


def test_a_folder_that_is_no_run_is_refused(samples, tmp_path):
    refusal = command("predict", samples, samples, "--output", tmp_path / "labels.csv").refusal()
    assert "neither a run folder nor a classifier" in refusal


def test_an_output_that_cannot_be_written_is_refused_before_the_photos_are_read(photos, sample_run):
    watcher = Watcher()

    with pytest.raises(finename.FinenameError, match="cannot be written"):
        finename.predict(sample_run.run, photos, photos / "page.png" / "a.csv", progress=watcher)

    assert not watcher.tasks
