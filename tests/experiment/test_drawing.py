from collections import Counter
from pathlib import Path

import pytest

from finename.datasets.labelled import LabelledPhoto, LabelledSet
from finename.errors import FinenameError
from finename.experiment.drawing import draw


def photos(split, label, count, group=None):
    return [
        LabelledPhoto(f"{split}/{label}/{n}.jpg", label, split, group=group) for n in range(count)
    ]


def labelled(*lists):
    return LabelledSet(Path("/set"), "toy", [photo for each in lists for photo in each])


BIRDS = labelled(
    photos("train", "wren", 20),
    photos("train", "rook", 2),
    photos("val", "wren", 9),
    photos("test", "wren", 4),
    photos("test", "rook", 1),
)


def test_three_training_photos_a_class_are_drawn_and_the_test_split_is_whole():
    drawn = draw(BIRDS, 3, seed=0)
    assert Counter((p.split, p.label) for p in set(drawn.discovery)) == {
        ("train", "wren"): 3,
        ("train", "rook"): 2,
    }
    assert drawn.test == BIRDS.select("test").photos
    assert drawn.notes == [
        '1 of the 2 tested classes had fewer than 3 photos to draw, such as "rook".'
    ]


def test_the_seed_alone_decides_the_draw():
    assert draw(labelled(BIRDS.photos[::-1]), 3, 5).discovery == draw(BIRDS, 3, 5).discovery
    assert draw(BIRDS, 3, 6).discovery != draw(BIRDS, 3, 5).discovery


def test_a_recording_decides_the_draw_where_it_covers_any_training_photo():
    recorded = {Path("/set/train/wren/7.jpg").resolve(), Path("/set/test/wren/0.jpg").resolve()}
    assert [p.file for p in draw(BIRDS, 3, 0, recorded).discovery] == ["train/wren/7.jpg"]


def test_no_photo_of_a_tested_lesion_is_drawn():
    apart = LabelledPhoto("other.jpg", "mole", "train", group="b")
    moles = labelled(photos("train", "mole", 5, "a"), [apart], photos("test", "mole", 1, "a"))
    assert draw(moles, 3, 0).discovery == [apart]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ([photos(None, "wren", 3)], "needs a train and a test split.* has none"),
        ([photos("train", "wren", 3)], "has only train"),
        ([photos("train", "1", 3), photos("test", "2", 3)], "No class .* has both"),
    ],
)
def test_a_set_that_does_not_suit_the_experiment_is_refused(lists, message):
    with pytest.raises(FinenameError, match=message):
        draw(labelled(*lists), 3, 0)
