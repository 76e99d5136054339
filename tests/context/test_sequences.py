import numpy as np
import pytest

from finename.methods.bursts import ALONE, burst_numbers
from finename.methods.sequences import pool
from finename.methods.subjects import may_share, trusted
from finename.methods.verdicts import Verdicts


def at(second):
    return f"2021-05-03T10:{second // 60:02d}:{second % 60:02d}"


def test_a_burst_is_one_cameras_photos_in_quick_succession():
    seconds = [59, 0, 61, 1, 0, 0, 0, 64, 5, 5]
    cameras = ["a", "a", "a", "a", "b", None, None, "a", "b", "b"]
    numbers = burst_numbers([*map(at, seconds), None], [*cameras, "a"])
    assert numbers.tolist() == [1, 0, 1, 0, ALONE, ALONE, ALONE, ALONE, 2, 2, ALONE]


def test_a_scanner_and_a_time_lapse_make_no_burst():
    assert set(burst_numbers([at(0)] * 200, ["scanner"] * 200)) == {ALONE}
    assert set(burst_numbers(list(map(at, range(90))), ["a"] * 90, 60)) == {ALONE}


def frames(*said):
    """Each is a class and its confidence, and perhaps a runner-up and its."""
    padded = np.array([(*each, -1, 0)[:4] for each in said])
    return Verdicts(padded[:, ::2].astype(int), padded[:, 1::2], np.zeros(len(said), bool))


def test_two_clear_frames_outweigh_thirty_vague_ones_that_agree():
    verdicts = frames(*[(1, 0.95)] * 30, (2, 0.8), (2, 0.9))
    verdict, decisive = pool(verdicts, np.array([0.0] * 30 + [9, 9]))
    assert (verdict.classes[0, 0], decisive.tolist()) == (2, [31, 30])
    assert verdict.confidence[0, 0] == pytest.approx(0.85, abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_order_does_not_matter_and_repeats_add_no_confidence(seed):
    random = np.random.default_rng(seed)
    verdicts = frames(*((random.integers(3), random.uniform(0, 1)) for _ in range(7)))
    clarity, again = random.normal(0, 3, 7), random.permutation(np.tile(np.arange(7), 3))
    once, thrice = pool(verdicts, clarity).verdict, pool(verdicts[again], clarity[again]).verdict
    assert np.array_equal(once.classes, thrice.classes)
    assert once.confidence == pytest.approx(thrice.confidence)
    assert once.confidence.max() <= verdicts.confidence.max()


def test_only_frames_of_one_subject_share_a_label():
    def sharing(said, clarity, views):
        return may_share(frames(*said), np.array(clarity, float), np.eye(9)[views]).tolist()

    assert sharing([(1, 0.9), (2, 0.9), (3, 0.9)], [9, 2, -3], [0, 1, 2]) == [True] * 3
    assert sharing([(1, 0.9), (2, 0.9), (3, 0.9)], [9, 8, -3], [0, 1, 2]) == [False] * 3
    assert sharing([(1, 0.9), (2, 0.9)], [3, 2], [0, 1]) == [False] * 2
    # Torn between two look-alikes: one subject if it is one view.
    assert sharing([(1, 0.9), (2, 0.6, 1, 0.2)], [9, 8], [0, 0]) == [True] * 2
    assert sharing([(1, 0.9), (2, 0.6, 1, 0.2)], [9, 8], [0, 1]) == [False] * 2
    assert sharing([*[(1, 0.9)] * 4, (2, 0.9)], [9] * 5, [0, 1, 2, 3, 4]) == [True] * 4 + [False]


def test_a_camera_whose_bursts_mostly_fall_apart_has_none():
    whole, broken = np.arange(3), np.arange(0)
    bursts, cameras = [whole, broken, broken, whole, broken], ["studio"] * 3 + ["trap"] * 2
    assert trusted(bursts, cameras) == [3]
