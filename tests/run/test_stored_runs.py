"""A run of the sample photos in each released format. Never make these again: add the next one.

To keep them small, their classifiers hold only the plain sentences and rivals that the samples use.
"""

import shutil
from pathlib import Path

import pytest
from as_a_user import rows

import finename
from finename.run.schema import MIGRATIONS


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def stored(request, run):
    return shutil.copytree(Path(__file__).parent / "stored" / f"format-{request.param}", run)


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
