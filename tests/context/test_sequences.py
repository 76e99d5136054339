import numpy as np
import pytest

from finename.context.bursts import ALONE, burst_numbers
from finename.context.stations import station_of
from finename.methods.context.sequences import may_share, pool, trusted
from finename.methods.verdicts import Verdicts
from finename.run.files import FileRecord


def shot(second, camera="a", path="0.jpg", **others):
    time = None if second is None else f"2021-05-03T10:{second // 60:02d}:{second % 60:02d}"
    return FileRecord(path, 1, 1, digest="d", taken_at=time, camera=camera, **others)


def test_a_burst_is_one_cameras_photos_in_quick_succession():
    seconds = [59, 0, 61, 1, 0, 64, 5, 5, None]
    cameras = ["a", "a", "a", "a", "b", "a", "b", "b", "a"]
    numbers = burst_numbers(list(map(shot, seconds, cameras)))
    assert numbers.tolist() == [1, 0, 1, 0, ALONE, ALONE, 2, 2, ALONE]


def test_a_camera_with_no_name_has_bursts_too():
    assert burst_numbers([shot(0, None), shot(1, None)]).tolist() == [0, 0]


def test_two_stations_never_share_a_burst():
    by_folder = [shot(0, path="north/0.jpg"), shot(0, path="south/0.jpg")]
    by_serial = [shot(0, serial="H1"), shot(0, serial="H2")]
    assert set(burst_numbers(by_folder)) == set(burst_numbers(by_serial)) == {ALONE}


@pytest.mark.parametrize(
    ("path", "station"),
    [
        ("0.jpg", "."),
        ("DCIM/100RECNX/0.jpg", "."),
        ("north/DCIM/101EK113/0.jpg", "north"),
        ("north/100MEDIA/0.jpg", "north"),
        ("2024/north/0.jpg", "2024/north"),
        ("20240501/0.jpg", "20240501"),
    ],
)
def test_the_folders_on_a_cameras_card_are_no_stations(path, station):
    assert station_of(shot(0, path=path)) == station


def test_frames_that_the_camera_numbered_may_be_further_apart():
    photos = [shot(10 * place, sequence=number) for place, number in enumerate([1, 2, 3, 1])]
    assert burst_numbers(photos).tolist() == [0, 0, 0, ALONE]


def test_a_scanner_and_a_time_lapse_make_no_burst():
    assert set(burst_numbers([shot(0, "scanner")] * 200)) == {ALONE}
    assert set(burst_numbers(list(map(shot, range(90))))) == {ALONE}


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
