import pytest
from torchvision.datasets import ImageFolder

from finename.datasets.reading import read_labelled
from finename.errors import FinenameError


def rows(labelled):
    return [(photo.file, photo.label, photo.split) for photo in labelled.photos]


def test_the_classes_agree_with_torchvision(root, write):
    write("owl/1.jpg", "owl/2024/2.png", "wren/1.JPG", "wren/notes.txt")
    theirs = ImageFolder(root)
    assert {(str(root / p.file), p.label) for p in read_labelled(root).photos} == {
        (path, theirs.classes[index]) for path, index in theirs.samples
    }


def test_junk_twins_and_loose_photos_are_left_out(root, write):
    write("barn_owl/1.jpg", "barn_owl/1.NEF", "wren/2.jpg", "wren/._2.jpg", ".git/3.jpg", "4.jpg")
    labelled = read_labelled(root)
    assert rows(labelled) == [("barn_owl/1.jpg", "barn owl", None), ("wren/2.jpg", "wren", None)]
    assert labelled.notes == ["Left out what is in no class folder: 4.jpg."]


def test_splits_may_stand_above_the_classes(root, write):
    write("Train/owl/1.jpg", "Train/wren/2.jpg", "valid/Owl/3.jpg", "valid/wren/4.jpg", "x/5.jpg")
    labelled = read_labelled(root)
    assert (labelled.splits, labelled.labels) == (["train", "val"], ["owl", "wren"])
    assert labelled.notes[0] == "Left out what is in no class folder: x."
    files = [photo.file for photo in read_labelled(root, split="validation").photos]
    assert files == ["valid/Owl/3.jpg", "valid/wren/4.jpg"]
    with pytest.raises(FinenameError, match='no "test" split, only train, val'):
        read_labelled(root, split="test")


def test_a_train_may_be_a_class(root, write):
    write("bus/1.jpg", "train/2.jpg")
    assert read_labelled(root).labels == ["bus", "train"]
    with pytest.raises(FinenameError, match='no "train" split, nor any other'):
        read_labelled(root, split="train")


def test_an_unlabelled_test_folder_is_no_class(root, write):
    write("train/owl/1.jpg", "train/wren/2.jpg", "train/loose.jpg", "test/3.jpg")
    assert read_labelled(root).splits == ["train"]
    with pytest.raises(FinenameError, match="test holds neither class folders"):
        read_labelled(root, split="test")


@pytest.mark.parametrize(
    "files", [["notes.txt"], ["1.jpg"], ["images/1.jpg"], ["train/1.jpg", "test/2.jpg"]]
)
def test_a_folder_without_labels_asks_for_a_truth(root, write, files):
    write(*files)
    with pytest.raises(FinenameError, match="--truth"):
        read_labelled(root)


def test_what_is_no_folder_is_refused(root, write):
    with pytest.raises(FinenameError, match="does not exist"):
        read_labelled(root / "absent")
    with pytest.raises(FinenameError, match="is a file"):
        read_labelled(write("1.jpg"))
