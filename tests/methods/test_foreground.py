import numpy as np
import pytest

from finename.arrays import unit
from finename.methods.subjects.foreground import bounds, subject_cells


def test_attention_on_one_part_finds_the_whole_subject_without_specks_or_holes():
    random = np.random.default_rng(0)
    body = np.zeros((12, 16), dtype=bool)
    body[3:9, 4:12] = True
    looks_like_it = body.copy()
    looks_like_it[6, 8], looks_like_it[0, 15] = False, True
    tokens = random.standard_normal((2, 32))[looks_like_it.astype(int)]
    attention = np.ones((2, 12, 16))
    attention[:, 3:5, 4:6] = 50

    cells = subject_cells(unit(tokens + 0.5 * random.standard_normal(tokens.shape)), attention)

    assert np.array_equal(cells, body)
    assert bounds(cells) == (0.25, 0.25, 0.75, 0.75)


@pytest.mark.parametrize("shape", [(8, 8), (1, 6), (2, 2)])
def test_a_blank_photo_is_all_subject(shape):
    assert subject_cells(np.ones((*shape, 4)), np.ones((1, *shape))).all()
