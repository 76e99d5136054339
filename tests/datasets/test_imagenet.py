import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from torchvision.datasets import ImageNet
from torchvision.models import ResNet18_Weights

from finename.datasets.layouts import imagenet
from finename.datasets.reading import read_labelled
from finename.errors import FinenameError
from finename.naming.spelling import name_key
from finename.tables.reader import read_table

DEVKIT = "ILSVRC2012_devkit_t12"
# As in the real devkit, the ids are not in the order of the wnids, and the inner nodes come last.
SYNSETS = [
    (1, "n02119789", "kit fox, Vulpes macrotis", "", 0),
    (2, "n01440764", "tench, Tinca tinca", "", 0),
    (3, "n00001930", "physical entity", "", 2),
]
VAL = [f"ILSVRC2012_val_{number:08d}.JPEG" for number in (1, 2, 3)]
VAL_LABELS = ["kit fox", "tench", "kit fox"]


@pytest.fixture
def download(root, write):
    write("train/n01440764/n01440764_1.JPEG", "train/n02119789/n02119789_1.JPEG", "test/1.JPEG")
    write(*(f"val/{name}" for name in VAL))
    write(f"{DEVKIT}/data/ILSVRC2012_validation_ground_truth.txt", text="1\n2\n1\n")
    fields = ["ILSVRC2012_ID", "WNID", "words", "gloss", "num_children"]
    synsets = np.array(SYNSETS, dtype=[(field, object) for field in fields])
    savemat(root / DEVKIT / "data/meta.mat", {"synsets": synsets[:, None]})
    return root


@pytest.fixture
def archived(download):
    shutil.make_archive(download / DEVKIT, "gztar", download, DEVKIT)
    shutil.rmtree(download / DEVKIT)
    return download


def labels(labelled):
    return [photo.label for photo in labelled.photos]


def test_test_means_val_and_leaves_the_training_files_unlisted(download, monkeypatch):
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(str(path)) or scandir(path))
    labelled = read_labelled(download, split="test")
    assert (labelled.splits, labels(labelled)) == (["val"], VAL_LABELS)
    assert labelled.aliases == {"kit fox": ("Vulpes macrotis",), "tench": ("Tinca tinca",)}
    assert listed
    assert not any("n01440764" in path for path in listed)
    assert read_labelled(download).select("test").photos == labelled.photos


def test_val_agrees_with_torchvision_flat_and_sorted(archived, monkeypatch):
    flat = {Path(p.file).name: p.label for p in read_labelled(archived, split="val").photos}
    shutil.make_archive(archived / "ILSVRC2012_img_val", "tar", archived / "val")
    shutil.rmtree(archived / "val")
    monkeypatch.setattr("torchvision.datasets.imagenet._verify_archive", lambda *args: None)
    loader = ImageNet(archived, "val", loader=str)  # It unpacks val/ into class folders.
    theirs = {path: loader.classes[index][0] for path, index in loader}
    assert {Path(path).name: label for path, label in theirs.items()} == flat
    ours = read_labelled(archived, split="val").photos
    assert {str(archived / photo.file): photo.label for photo in ours} == theirs


def test_a_missing_photo_shifts_no_label(download):
    (download / "val" / VAL[0]).unlink()
    assert labels(read_labelled(download, split="val")) == VAL_LABELS[1:]


def test_one_split_may_be_given_as_the_folder(download):
    assert labels(read_labelled(download / "val", split="test")) == VAL_LABELS
    assert labels(read_labelled(download / "train")) == ["tench", "kit fox"]


def test_the_layout_from_kaggle_is_read(root, write):
    write(f"ILSVRC/Data/CLS-LOC/val/{VAL[0]}", "ILSVRC/Data/CLS-LOC/train/n02119789/1.JPEG")
    table = "ImageId,PredictionString\nILSVRC2012_val_00000001,n01440764 1 2 3 4 \n"
    write("LOC_val_solution.csv", text=table)
    assert labels(read_labelled(root)) == ["kit fox", "tench"]


def test_a_class_beyond_the_thousand_is_noted(root, write):
    write("n01440764/1.JPEG", "n00001930/2.JPEG")
    labelled = read_labelled(root)
    assert labels(labelled) == ["tench"]
    assert "n00001930/2.JPEG" in labelled.notes[0]


def test_a_damaged_or_missing_devkit_is_named(archived):
    archive = archived / f"{DEVKIT}.tar.gz"
    archive.write_bytes(archive.read_bytes()[:100])
    with pytest.raises(FinenameError, match=r"tar\.gz is damaged"):
        read_labelled(archived)
    archive.unlink()
    with pytest.raises(FinenameError, match="put it beside"):
        read_labelled(archived)
    assert read_labelled(archived, split="train").photos


def test_the_names_are_distinct_and_otherwise_those_of_torchvision():
    rows = [row.cells for row in read_table(imagenet._NAMES, ["wnid", "name"], ["aliases"])]
    names = [row["name"] for row in rows]
    theirs = ResNet18_Weights.DEFAULT.meta["categories"]
    assert {old: new for old, new in zip(theirs, names, strict=True) if old != new} == {
        "Cardigan": "Cardigan Welsh corgi",
        "crane": "construction crane",
        "maillot": "maillot tights",
        "maillot tank suit": "tank suit",
        "sunglass": "burning glass",
    }
    assert len(set(map(name_key, names))) == 1000  # Or a quiz would take two classes as one.
    distinct = {name.casefold() for name in names}
    assert distinct.isdisjoint(a.casefold() for row in rows for a in row["aliases"].split(";"))
