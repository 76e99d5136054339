import json

import pytest
from torchvision.datasets import Food101

from finename.datasets.reading import read_labelled
from finename.errors import FinenameError

DISHES = ("apple_pie", "pho")


@pytest.fixture
def root(tmp_path):
    return tmp_path / "food-101"


@pytest.fixture(autouse=True)
def miniature(write):
    for split, number in (("train", 1), ("test", 2)):
        write(f"meta/{split}.json", text=json.dumps({d: [f"{d}/{number}"] for d in DISHES}))
        write(*(f"images/{dish}/{number}.jpg" for dish in DISHES))


@pytest.mark.parametrize("split", ["train", "test"])
def test_each_split_agrees_with_torchvision(root, split):
    theirs = Food101(root.parent, split, loader=str)
    assert [(str(root / p.file), p.label) for p in read_labelled(root, split=split).photos] == [
        (path, theirs.classes[index].replace("_", " ")) for path, index in theirs
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"pho": ["pho/2"', r"test\.json is damaged"),
        ('["pho/2"]', r"test\.json is damaged"),
        ('{"pho": ["pho/9"]}', r"none of the photos that Food-101 lists, such as images/pho/9"),
        ('{"pho": ["../images/pho/2"]}', r"none of the photos"),
    ],
)
def test_a_list_that_is_of_no_use_is_refused(root, write, text, message):
    write("meta/test.json", text=text)
    with pytest.raises(FinenameError, match=message):
        read_labelled(root, split="test")
