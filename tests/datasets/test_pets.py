import pytest
from torchvision.datasets import OxfordIIITPet

from finename.datasets.reading import read_labelled
from finename.errors import FinenameError


@pytest.fixture
def root(tmp_path):
    return tmp_path / "oxford-iiit-pet"


@pytest.fixture(autouse=True)
def miniature(write):
    write("annotations/trainval.txt", text="Abyssinian_1 1 1 1\nbasset_hound_1 2 2 1\n")
    write("annotations/test.txt", text="Abyssinian_2 1 1 1\nbasset_hound_2 2 2 1\n")
    write(*(f"images/{breed}_{n}.jpg" for breed in ("Abyssinian", "basset_hound") for n in (1, 2)))
    write("images/Abyssinian_3.jpg", "images/Abyssinian_1.mat", "annotations/trimaps/pug_1.png")


@pytest.mark.parametrize("split", ["trainval", "test"])
def test_each_split_agrees_with_torchvision(root, split):
    theirs = OxfordIIITPet(root.parent, split)
    ours = read_labelled(root, split=split).photos
    assert [root / photo.file for photo in ours] == theirs._images
    assert [photo.label for photo in ours] == [theirs.classes[i] for i in theirs._labels]
    species = [theirs.bin_classes[i].lower() for i in theirs._bin_labels]
    assert [photo.columns["species"] for photo in ours] == species


def test_train_means_trainval(root):
    assert read_labelled(root, split="train").splits == ["trainval"]
    assert read_labelled(root).select("train").splits == ["trainval"]


def test_a_damaged_list_is_named(root, write):
    write("annotations/test.txt", text="Abyssinian_2 1")
    with pytest.raises(FinenameError, match=r"test\.txt is damaged"):
        read_labelled(root)


def test_head_boxes_are_read_where_there_are_any(root, write, voc):
    write("annotations/xmls/Abyssinian_1.xml", text=voc((333, 72, 425, 158)))
    labelled = read_labelled(root)
    assert [photo.box for photo in labelled.photos] == [(333, 72, 425, 158), None, None, None]
    assert labelled.lineages == {"Abyssinian": ("cat",), "Basset Hound": ("dog",)}


def test_a_damaged_box_is_named(root, write):
    write("annotations/xmls/Abyssinian_1.xml", text="<annotation><object>")
    with pytest.raises(FinenameError, match=r"Abyssinian_1\.xml is damaged"):
        read_labelled(root)
