import numpy as np

from finename.arrays import unit
from finename.methods.diagnostics.duplicates import duplicate_groups, near_pairs


def test_close_pairs_are_found_among_more_photos_than_can_be_compared_whole():
    random = np.random.default_rng(0)
    looks = unit(random.standard_normal((12_000, 64)))
    looks[-200:] = unit(looks[:200] + 0.2 * unit(random.standard_normal((200, 64))))
    pairs = near_pairs(looks, 0.9)
    assert len(pairs) >= 196
    assert (pairs[:, 1] - pairs[:, 0] == 11_800).all()


def test_so_are_the_groups_of_a_split_and_a_crowd_of_copies_is_one():
    random = np.random.default_rng(0)
    looks = unit(random.standard_normal((14_000, 128))).astype("f")
    looks[200:400] = unit(looks[:200] + 0.3 * unit(random.standard_normal((200, 128))))
    looks[-2500:] = looks[-1]
    groups = duplicate_groups(looks)
    assert (groups[:200] == groups[200:400]).sum() >= 192
    assert set(groups[-2500:]) == {groups[-1]}
    assert len(set(groups[400:])) == 14_000 - 400 - 2499
