import numpy as np
import pytest
from scipy.io import savemat
from torchvision.datasets import Flowers102

from finename.datasets.reading import read_labelled
from finename.errors import FinenameError


@pytest.fixture
def flowers(root, write):
    """A photo of each class, in the reverse of the classes' order."""
    write(*(f"flowers-102/jpg/image_{number:05d}.jpg" for number in range(1, 103)))
    folder = root / "flowers-102"
    numbers = np.arange(1, 103, dtype=np.uint8)
    savemat(folder / "imagelabels.mat", {"labels": numbers[::-1]})
    splits = {"trnid": numbers[:2], "valid": numbers[2:4], "tstid": numbers[4:]}
    savemat(folder / "setid.mat", splits)
    return folder


@pytest.mark.parametrize("split", ["train", "val", "test"])
def test_each_split_agrees_with_torchvision(flowers, monkeypatch, split):
    monkeypatch.setattr(Flowers102, "_check_integrity", lambda self: True)
    theirs = Flowers102(flowers.parent, split, loader=str)
    ours = read_labelled(flowers).select(split)
    assert [(str(flowers / p.file), p.label) for p in ours.photos] == [
        (path, Flowers102.classes[index].rstrip("?")) for path, index in theirs
    ]


def test_a_missing_photo_is_noted_and_shifts_no_label(flowers):
    (flowers / "jpg/image_00001.jpg").unlink()
    labelled = read_labelled(flowers, split="train")
    assert (labelled.layout, labelled.labels) == ("Flowers-102", ["trumpet creeper"])
    assert labelled.notes == ["Left out listed photos that are missing: jpg/image_00001.jpg."]


def test_labels_from_zero_are_refused(flowers):
    savemat(flowers / "imagelabels.mat", {"labels": np.arange(102)})
    with pytest.raises(FinenameError, match=r"imagelabels\.mat is damaged"):
        read_labelled(flowers)


def test_a_damaged_or_missing_file_is_named(flowers):
    (flowers / "setid.mat").write_bytes(b"<html>Not found</html>")
    with pytest.raises(FinenameError, match=r"setid\.mat is damaged"):
        read_labelled(flowers)
    (flowers / "setid.mat").unlink()
    with pytest.raises(FinenameError, match=r"setid\.mat is missing"):
        read_labelled(flowers)
