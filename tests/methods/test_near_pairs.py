import numpy as np

from finename.arrays import unit
from finename.methods.diagnostics.duplicates import near_pairs


def test_close_pairs_are_found_among_more_photos_than_can_be_compared_whole():
    random = np.random.default_rng(0)
    looks = unit(random.standard_normal((6000, 64)))
    looks[-200:] = unit(looks[:200] + 0.2 * unit(random.standard_normal((200, 64))))
    pairs = near_pairs(looks, 0.9)
    assert len(pairs) >= 196
    assert (pairs[:, 1] - pairs[:, 0] == 5800).all()
