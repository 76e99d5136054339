from collections import Counter, defaultdict

import numpy as np
import pytest
from as_a_user import table
from scipy.sparse.csgraph import connected_components

from finename.arrays import unit
from finename.methods.diagnostics.duplicates import SAME_SCENE, duplicate_groups
from finename.methods.diagnostics.train_test import deal


def sides(export, *options, share=0.25):
    export("csv", "--test-share", share, *options).succeeded()
    return {row["file"]: row["split"] for row in table(export.out)}


def take_at(export, file, second):
    time = f"2024-05-01T06:{second // 60:02d}:{second % 60:02d}"
    export.save(export.record(file)._replace(taken_at=time, camera="trap"))


def test_each_class_gets_its_share_whatever_the_filters(export):
    first = sides(export)
    tested = Counter(export.truth[file] for file, side in first.items() if side == "test")
    assert tested == {"wren": 3, "robin": 3, "rook": 2, "jay": 2, "magpie": 1}
    assert sides(export, "--seed", 1) != first
    export.answer("0000.jpg", "magpie")
    assert sides(export, "--seed", 0) == first
    assert sides(export, "--reviewed-only") == {"0000.jpg": first["0000.jpg"]}


def test_bursts_copies_and_near_duplicates_stay_together(export):
    for number in range(12):
        take_at(export, f"{number:04d}.jpg", 60 * (number // 4) + number % 4)
    export.copy("0012.jpg", "copy.jpg")
    with export.opened() as opened:
        # Turned by its orientation tag, a photo has a vector of its own.
        edited = [export.record(f"00{n}.jpg")._replace(orientation=2) for n in (13, 14, 15)]
        original = opened.photos.embedder.vectors([export.record("0012.jpg").content])[0]
        noise = 0.003 * np.random.default_rng(0).standard_normal((3, len(original)))
        halves = np.split(original + noise, [768], axis=1)
        contents = [record.content for record in edited]
        opened.photos.embedder.store([dict(zip(contents, h, strict=True)) for h in halves])
    export.save(*edited)
    for seed in range(4):
        dealt = sides(export, "--seed", seed, share=0.5)
        for start in (0, 4, 8, 12):
            assert len({dealt[f"{number:04d}.jpg"] for number in range(start, start + 4)}) == 1
        assert dealt["copy.jpg"] == dealt["0012.jpg"]


def test_new_photos_move_no_old_one_even_where_they_join_two_sides(export):
    later = export.lose("0009.jpg", "0010.jpg", "0011.jpg", "0039.jpg")
    before = sides(export)
    train, test = ([file for file in before if before[file] == side] for side in ("train", "test"))
    export.save(*later)
    times = {train[0]: 0, "0009.jpg": 2, test[0]: 4, test[1]: 60, "0010.jpg": 61}
    for file, second in times.items():
        take_at(export, file, second)
    after = sides(export)
    assert before.items() < after.items()
    assert (after["0009.jpg"], after["0010.jpg"]) == ("set-aside", "test")
    gone = export.lose(*test)
    sides(export)
    export.save(*gone)
    assert sides(export) == after


@pytest.mark.parametrize("seed", range(10))
def test_a_growing_collection_keeps_its_sides_and_its_share(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(400, size=600)
    classes, dealt = groups % 7, []
    for count in (60, 61, 300, 600):
        before = [*dealt, *[None] * (count - len(dealt))]
        grown = deal(groups[:count], classes[:count], before, 0.2, seed)
        assert grown[: len(dealt)] == dealt
        dealt = grown
    held = defaultdict(set)
    for group, side in zip(groups, dealt, strict=True):
        held[group].add(side)
    assert all(each in ({"train"}, {"test"}) for each in held.values())
    for own in range(7):
        assert np.mean(np.array(dealt)[classes == own] == "test") == pytest.approx(0.2, abs=0.07)


@pytest.mark.parametrize("share", [0.01, 0.99])
def test_two_groups_of_a_class_part_and_a_lone_one_trains(share):
    dealt = deal(np.arange(3), np.array([1, 1, 2]), [None] * 3, share, 0)
    assert (sorted(dealt[:2]), dealt[2]) == (["test", "train"], "train")


def test_groups_are_those_of_close_photos_and_of_each_others_nearest():
    random = np.random.default_rng(0)
    centres = unit(random.standard_normal((200, 300)))[random.integers(200, size=600)]
    noise = random.uniform(0.15, 0.5, (600, 1)) * unit(random.standard_normal(centres.shape))
    vectors = unit(centres + noise).astype("f")
    likeness = vectors @ vectors.T - np.eye(600)
    is_nearest = (likeness == likeness.max(axis=1, keepdims=True)) & (likeness > 0.85)
    is_close = likeness >= SAME_SCENE
    count, expected = connected_components(is_close | (is_nearest & is_nearest.T))
    assert 200 < count < connected_components(is_close)[0] < 600
    found = duplicate_groups(3 * vectors)
    assert np.array_equal(found[:, None] == found, expected[:, None] == expected)


def test_a_crowd_of_look_alikes_is_not_one_group_but_its_duplicates_are():
    random = np.random.default_rng(0)
    crowd = unit(unit(np.ones(300)) + 0.22 * unit(random.standard_normal((60, 300))))
    groups = duplicate_groups(np.vstack([crowd, np.tile(crowd[7], (30, 1))]).astype("f"))
    assert set(groups[60:]) == {groups[7]}
    assert np.bincount(groups[:60]).max() == 2
