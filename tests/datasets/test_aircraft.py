from pathlib import Path

import pytest
from PIL import Image
from torchvision.datasets import FGVCAircraft

from finename.datasets.reading import read_labelled

LEVELS = {"variant": "variants", "family": "families", "manufacturer": "manufacturers"}
PLANES = {
    "train": ("0056978", "707-320", "Boeing 707", "Boeing"),
    "val": ("0100000", "Cessna 172", "Cessna 172", "Cessna"),
    "test": ("1514522", "F/A-18", "F/A-18", "McDonnell Douglas"),
}


@pytest.fixture
def root(tmp_path):
    return tmp_path / "fgvc-aircraft-2013b"


@pytest.fixture(autouse=True)
def miniature(root, write):
    for split, (key, *names) in PLANES.items():
        Image.new("RGB", (80, 60)).save(write(f"data/images/{key}.jpg"))
        for level, name in zip(LEVELS, names, strict=True):
            write(f"data/images_{level}_{split}.txt", text=f"{key} {name}\n")
    for place, plural in enumerate(LEVELS.values(), start=1):
        write(f"data/{plural}.txt", text="\n".join(plane[place] for plane in PLANES.values()))
    write("data/images_box.txt", text="0056978 1 11 70 30\n")


@pytest.mark.parametrize("split", PLANES)
@pytest.mark.parametrize("level", LEVELS)
def test_each_split_and_level_agrees_with_torchvision(root, split, level):
    theirs = FGVCAircraft(root.parent, split, level)
    [photo] = read_labelled(root, split=split).photos
    assert [root / photo.file] == list(map(Path, theirs._image_files))
    assert (photo.columns | {"variant": photo.label})[level] == theirs.classes[theirs._labels[0]]


@pytest.mark.parametrize("inner", ["", "data"])
def test_the_banner_is_cropped_and_boxes_count_from_zero(root, inner):
    labelled = read_labelled(root / inner)
    assert (labelled.photos[0].crop, labelled.photos[0].box) == ((0, 0, 80, 40), (0, 10, 70, 30))
    assert labelled.lineages == {
        "707-320": ("Boeing", "Boeing 707"),
        "Cessna 172": ("Cessna",),
        "F/A-18": ("McDonnell Douglas",),
    }
    assert labelled.aliases == {
        "707-320": ("Boeing 707-320",),
        "F/A-18": ("McDonnell Douglas F/A-18",),
    }


def test_a_broken_photo_is_listed_without_a_crop(root, write):
    write("data/images/0056978.jpg")
    assert read_labelled(root).photos[0].crop is None
