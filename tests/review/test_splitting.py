import numpy as np
import pytest

from finename import FinenameError
from finename.arrays import unit
from finename.curation.suggestions import halves


@pytest.mark.parametrize("sizes", [(9, 4), (30, 29), (900, 400)])
def test_two_kinds_part_whatever_else_the_run_holds(sizes):
    random = np.random.default_rng(sizes)
    kinds = random.permutation(np.repeat([0, 1, 2], [*sizes, 50]))
    vectors = unit(np.eye(32)[kinds] + random.normal(0, 0.08, (len(kinds), 32)))

    larger, smaller = halves(vectors, np.flatnonzero(kinds < 2))

    assert (kinds[larger].tolist(), kinds[smaller].tolist()) == ([0] * sizes[0], [1] * sizes[1])


def test_the_clearest_photos_come_first():
    vectors = np.array([[0.0], [-3], [-1], [5], [4], [-2]])

    assert [half.tolist() for half in halves(vectors, np.arange(6))] == [[1, 5, 2, 0], [3, 4]]


def test_equal_photos_still_give_two_halves_and_one_photo_gives_none():
    assert sorted(map(len, halves(np.ones((4, 3)), np.arange(4)))) == [1, 3]
    with pytest.raises(FinenameError, match="two photos"):
        halves(np.ones((4, 3)), np.arange(1))
