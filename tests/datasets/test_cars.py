from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from torchvision.datasets import StanfordCars

from finename.datasets.reading import read_labelled
from finename.errors import FinenameError

NAMES = ["AM General Hummer SUV 2000", "Ram C/V Cargo Van Minivan 2012", "smart fortwo 2012"]
FIELDS = [(name, object) for name in ["bbox_x1", "bbox_y1", "bbox_x2", "bbox_y2", "class", "fname"]]


@pytest.fixture
def root(tmp_path):
    return tmp_path / "stanford_cars"


@pytest.fixture(autouse=True)
def miniature(root, write):
    write(*(f"cars_{split}/0000{n}.jpg" for split in ("train", "test") for n in (1, 2)))
    (root / "devkit").mkdir()
    savemat(root / "devkit/cars_meta.mat", {"class_names": np.array(NAMES, dtype=object)})
    lists = {"devkit/cars_train_annos.mat": (1, 2), "cars_test_annos_withlabels.mat": (3, 1)}
    for file, classes in lists.items():
        cars = [(39, 116, 569, 375, n, f"0000{i}.jpg") for i, n in enumerate(classes, start=1)]
        savemat(root / file, {"annotations": np.array(cars, dtype=FIELDS)})


@pytest.mark.parametrize("split", ["train", "test"])
def test_each_split_agrees_with_torchvision(root, split):
    theirs = StanfordCars(root.parent, split)
    ours = read_labelled(root, split=split).photos
    assert [(root / photo.file, photo.label) for photo in ours] == [
        (Path(file), theirs.classes[index]) for file, index in theirs._samples
    ]


def test_namesakes_stay_apart_and_a_slash_stays_in_its_label(root):
    photos = {photo.file: photo for photo in read_labelled(root).photos}
    assert photos["cars_train/00002.jpg"].label == NAMES[1]
    assert photos["cars_test/00002.jpg"].label == NAMES[0]
    assert photos["cars_test/00002.jpg"].box == (39, 116, 569, 375)


def test_a_folder_may_lie_in_another_of_its_name(root):
    (root / "cars_test").rename(root / "inner")
    (root / "cars_test").mkdir()
    (root / "inner").rename(root / "cars_test/cars_test")
    assert read_labelled(root, split="test").photos[0].file == "cars_test/cars_test/00001.jpg"


def test_the_training_photos_serve_without_the_labels_of_the_test_photos(root):
    (root / "cars_test_annos_withlabels.mat").unlink()
    labelled = read_labelled(root)
    assert labelled.splits == ["train"]
    assert "cars_test_annos_withlabels.mat" in labelled.notes[0]
    with pytest.raises(FinenameError, match=r"withlabels\.mat is missing"):
        read_labelled(root, split="test")
