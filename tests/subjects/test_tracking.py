import numpy as np
import pytest

from finename.arrays import unit
from finename.methods.subjects.tracking import follow
from finename.photos.boxes import Box
from finename.run.files import FileRecord
from finename.run.subjects import Subject
from finename.subjects.tracks import Tracks


@pytest.mark.parametrize("seed", range(20))
def test_individuals_are_followed_whatever_order_their_boxes_come_in(seed):
    random = np.random.default_rng(seed)
    frames, true = np.nonzero(random.random((8, 4)) < 0.6)
    looks = np.eye(64)[true] + 0.3 * unit(random.normal(size=(len(true), 64)))
    order = random.permutation(len(true))
    boxes, weights = random.random((len(true), 4)) / 2, np.full(len(true), 0.3)

    tracks = follow(frames[order], boxes, looks[order], weights)

    assert np.array_equal(tracks[:, None] == tracks, true[order, None] == true[order])


def test_look_alikes_in_one_frame_are_told_apart_by_place():
    boxes = np.array([[0, 0, 0.1, 0.1], [0.8, 0, 0.1, 0.1], [0.7, 0, 0.1, 0.1], [0.1, 0, 0.1, 0.1]])

    tracks = follow(np.array([0, 0, 1, 1]), boxes, np.ones((4, 8)), np.full(4, 0.3))

    assert tracks.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(("weight", "tracks"), [(0.05, [0, 0]), (0.6, [0, 1])])
def test_a_glimpse_joins_the_animal_and_a_good_view_of_another_does_not(weight, tracks):
    looks = np.array([[1, 0], [0.6, 0.8]])

    assert follow(np.arange(2), np.zeros((2, 4)), looks, np.array([0.7, weight])).tolist() == tracks


def test_a_person_never_shares_a_track_with_an_animal():
    def subject(second, category):
        photo = FileRecord(
            f"{second}.jpg", 1, 1, digest=str(second), taken_at=f"2024-05-01T10:00:0{second}"
        )
        return Subject(
            f"box {second}", photo, "boxes", Box(0.1, 0.1, 0.3, 0.3), "md", 0.9, category
        )

    subjects = [subject(0, "animal"), subject(1, "person"), subject(2, "animal")]

    tracks = Tracks.of(subjects, lambda contents: np.ones((len(contents), 4)), joins_bursts=True)

    assert [tracks.categories[track] for track in tracks.of_row] == ["animal", "person", "animal"]
    assert len(tracks) == 2
