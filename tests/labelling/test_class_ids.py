"""An unnamed class is known again by its photos, when the classes are found afresh."""

import pytest

from finename import PhotoClass
from finename.labelling.fitters.class_ids import with_former_ids


def milk(number):
    return PhotoClass(id=number, name=f"milk {number}", source="unnamed")


@pytest.mark.parametrize(
    ("places", "last_ids", "expected"),
    [
        pytest.param([0, 0, 1, 1], [2, 2, 1, 1], [2, 1], id="the same photos"),
        pytest.param([0, 0, 0, 1], [1, 1, None, None], [1, 4], id="new photos"),
        pytest.param([0, 0, 0, 1], [1, 1, 1, 1], [1, 4], id="a small part split off"),
        pytest.param([0, 0, 1, 1], [1, 1, 1, 1], [3, 4], id="split in half"),
        pytest.param([0, 0, 0, 0], [1, 1, 2, 2], [3, 4], id="two merged"),
    ],
)
def test_an_id_returns_only_to_most_of_the_same_photos(places, last_ids, expected):
    classes = with_former_ids([milk(3), milk(4)], places, last_ids, {1: milk(1), 2: milk(2)})

    assert classes == list(map(milk, expected))


def test_a_named_class_does_not_give_its_id_to_an_unnamed_one():
    former = {1: PhotoClass(id=1, name="Beagle")}

    assert with_former_ids([milk(2)], [0, 0], [1, 1], former) == [milk(2)]
