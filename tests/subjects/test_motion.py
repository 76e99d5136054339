"""Finding subjects by motion, in made-up woods and in real ones."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from as_a_user import table
from PIL import Image, ImageDraw
from real_photos import real_set
from scipy import ndimage
from toy_videos import write_video

from finename.methods.subjects.motion import like_together
from finename.photos.boxes import Box
from finename.photos.folder import LocalFolder
from finename.run.files import FileRecord
from finename.subjects import motion
from finename.subjects.motion import Motion, is_fixed
from finename.subjects.search import Finding

WIDTH, HEIGHT = 352, 256
HOUR = 3600
LEFT, MIDDLE, RIGHT = (Box(x, 0.5, 0.2, 0.2) for x in (0.0, 0.4, 0.8))


class Trap:
    """Writes frames with noise and an info bar into a folder, and keeps their records."""

    def __init__(self, path):
        self.path, self.folder, self.photos = path, LocalFolder(path), []
        self._random = np.random.default_rng(0)

    def frame(self, *animals, scene=0, light=1.0, shift=(0, 0), sway=0.0):
        leaves = np.random.default_rng(scene).normal(size=(HEIGHT, WIDTH))
        grey = 130 + 200 * ndimage.gaussian_filter(leaves, 2) + 8 * leaves
        if sway:
            gusts = ndimage.gaussian_filter(self._random.normal(size=(2, HEIGHT, WIDTH)), (0, 8, 8))
            gusts[:, HEIGHT // 3 :] = 0
            grey = ndimage.map_coordinates(grey, np.indices(grey.shape) + 28 * sway * gusts)
        image = Image.fromarray(np.roll(grey, shift, (0, 1)).clip(0, 255).astype(np.uint8))
        for animal in animals:
            edges = np.multiply(animal.edges, [WIDTH, HEIGHT] * 2).tolist()
            ImageDraw.Draw(image).ellipse(edges, fill=60)
        noisy = np.asarray(image) * light + self._random.normal(0, 2, grey.shape)
        image = Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
        draw = ImageDraw.Draw(image)
        draw.rectangle((0, HEIGHT - 28, WIDTH, HEIGHT), fill=0)
        draw.text((9, HEIGHT - 26), str(self._random.integers(10**9)), fill=255, font_size=20)
        return image.convert("RGB")

    def shoot(self, seconds, *animals, **how):
        return self.save(self.frame(*animals, **how), seconds)

    def save(self, image, seconds, quality=90):
        name = f"{len(self.photos)}.jpg"
        image.save(self.path / name, quality=quality)
        time = None if seconds is None else datetime(2024, 5, 1) + timedelta(seconds=seconds)
        self.photos.append(record(self.folder, name)._replace(taken_at=time and time.isoformat()))
        return self.photos[-1]

    def film(self, images):
        name = write_video(self.path / f"{len(self.photos)}.avi", images, rate=2).name
        self.photos.append(record(self.folder, name))
        return self.photos[-1]

    def findings(self, frames=None):
        frames = frames or self.photos
        found = list(Motion(self.folder, self.photos).find(frames))
        assert len(found) == len(frames)
        return list(map(dict(found).get, frames))


def record(folder, path):
    photo = folder.open(path)
    known = {key: getattr(photo, key) for key in ("digest", "width", "height", "taken_at")}
    size = (folder.local_path / path).stat().st_size
    return FileRecord(path, size, 0, frames=" ".join(map(str, photo.frames)) or None, **known)


def shows(finding, *animals):
    boxes = sorted(found.box for found in finding.found)
    return len(boxes) == len(animals) and all(
        box.overlap(animal) > 0.55 for box, animal in zip(boxes, animals, strict=True)
    )


def is_empty(finding):
    return finding.is_settled and not finding.found


@pytest.fixture
def trap(tmp_path):
    return Trap(tmp_path)


@pytest.mark.parametrize("is_timed", [True, False])
def test_a_passing_animal_is_boxed_and_leaves_no_ghost(trap, is_timed):
    for second, animals in enumerate([[MIDDLE], [RIGHT], []]):
        trap.shoot(second if is_timed else None, *animals)
    first, second, last = trap.findings()
    assert shows(first, MIDDLE)
    assert shows(second, RIGHT)
    assert first.is_settled
    assert is_empty(last)
    assert last.chance < 0.1 < 0.9 < first.chance


def test_of_two_frames_each_keeps_its_own_animal_and_neither_is_settled(trap):
    trap.shoot(0, LEFT)
    trap.shoot(1, RIGHT)
    first, second = trap.findings()
    assert shows(first, LEFT)
    assert shows(second, RIGHT)
    assert not first.is_settled
    assert not second.is_settled


def test_separate_animals_get_a_box_each(trap):
    for second, animals in enumerate([[LEFT, RIGHT], [], []]):
        trap.shoot(second, *animals)
    assert shows(trap.findings()[0], LEFT, RIGHT)


def test_light_shake_and_the_info_bar_are_not_animals(trap):
    for second, (light, shift) in enumerate([(1, (0, 0)), (0.6, (3, -2)), (1.2, (-1, 4))]):
        trap.shoot(second, light=light, shift=shift)
    findings = trap.findings()
    assert not any(finding.found for finding in findings)
    # With no other visit to compare with, an animal might stand in all three.
    assert not any(finding.is_settled for finding in findings)


def test_leaves_in_the_wind_seldom_get_a_box_and_never_a_sure_one(trap):
    for second in range(8):
        trap.shoot(second, *[MIDDLE] * (second == 0), sway=1.0)
    first, *rest = trap.findings()
    assert shows(first, MIDDLE)
    boxed = [finding for finding in rest if finding.found]
    assert len(boxed) < len(rest) / 2
    assert not any(finding.is_settled for finding in boxed)


def test_other_visits_reveal_a_still_animal_and_back_up_an_empty_burst(trap):
    for visit in range(4):
        for second in range(3):
            trap.shoot(visit * HOUR + second, *[MIDDLE] * (visit == 0))
    findings = trap.findings()
    assert all(shows(finding, MIDDLE) for finding in findings[:3])
    assert all(map(is_empty, findings[3:]))


def test_an_animal_that_stands_through_most_of_a_burst_is_not_taken_for_empty(trap):
    for second, animal in enumerate([MIDDLE] * 6 + [RIGHT] * 2):
        trap.shoot(second, animal)
    assert not any(map(is_empty, trap.findings()))


def test_a_camera_that_takes_single_shots_is_served(trap):
    for visit, animals in enumerate([[LEFT], [], [RIGHT], [], [], []]):
        trap.shoot(visit * HOUR, *animals)
    findings = trap.findings()
    assert shows(findings[0], LEFT)
    assert shows(findings[2], RIGHT)
    assert is_empty(findings[1])


def test_frames_that_cannot_be_judged_are_not_settled(trap):
    for second in range(4):
        trap.shoot(second, light=0.02)
        trap.shoot(HOUR + second)
    moved, lost, elsewhere, cut = (trap.shoot(HOUR + 4, scene=scene) for scene in (1, 0, 0, 0))
    (trap.path / lost.path).unlink()
    trap.photos[-2:] = elsewhere._replace(serial="another"), cut._replace(truncated=True)
    assert trap.findings([moved, lost, *trap.photos[-2:]]) == [Finding()] * 4
    assert not any(finding.is_settled for finding in trap.findings(trap.photos[:8:2]))


def test_the_frames_of_a_video_are_its_burst(trap):
    walk = [Box(0.1 * step, 0.5, 0.2, 0.2) for step in range(8)]
    video = trap.film([trap.frame(animal) for animal in walk])
    findings = trap.findings([video._replace(frame=time) for time in video.frame_times])
    assert all(shows(finding, animal) for finding, animal in zip(findings, walk, strict=True))


@pytest.mark.parametrize("is_timed", [True, False])
def test_a_large_station_is_searched_in_parts_whatever_the_order(trap, monkeypatch, is_timed):
    monkeypatch.setattr(motion, "STRETCH_FRAMES", 8)
    for scene in range(2):
        for second, animals in enumerate([[LEFT], [MIDDLE], [RIGHT], [], [], []]):
            trap.shoot(scene * HOUR + second if is_timed else None, *animals, scene=scene)
    frames, findings = list(trap.photos), trap.findings()
    assert [len(finding.found) for finding in findings] == [1, 1, 1, 0, 0, 0] * 2
    random.Random(0).shuffle(trap.photos)
    assert trap.findings(frames[::2]) == findings[::2]


@pytest.mark.parametrize("seed", range(5))
def test_parts_hold_each_frame_once_and_keep_to_their_size(seed):
    rng = np.random.default_rng(seed)
    count, most = int(rng.integers(1, 500)), int(rng.integers(5, 60))
    parts = like_together(rng.normal(size=(count, 16)).astype(np.float16), most)
    assert sorted(np.concatenate(parts)) == list(range(count))
    assert max(map(len, parts)) <= most


@pytest.mark.parametrize("is_timed", [True, False])
@pytest.mark.parametrize(("step", "expected"), [(0, True), (3, False)])
def test_bursts_are_fixed_unless_held_in_the_hand(trap, is_timed, step, expected):
    for scene in range(4):
        for second, animal in enumerate([LEFT, MIDDLE, RIGHT]):
            time = scene * HOUR + second if is_timed else None
            trap.shoot(time, animal, scene=scene, shift=(0, step * second))
    assert is_fixed(trap.folder, trap.photos) is expected


@pytest.mark.parametrize("is_timed", [True, False])
def test_copies_do_not_make_a_camera_fixed(trap, is_timed):
    for scene in range(4):
        image = trap.frame(MIDDLE, scene=scene)
        for quality in (95, 90, 50):
            trap.save(image, scene * HOUR if is_timed else None, quality)
    assert not is_fixed(trap.folder, trap.photos)
    assert not is_fixed(trap.folder, trap.photos[:1])
    assert not is_fixed(trap.folder, [])


@pytest.mark.parametrize(("step", "expected"), [(0, True), (2, False)])
def test_videos_are_fixed_unless_they_pan(trap, step, expected):
    for scene in range(2):
        trap.film([trap.frame(scene=scene, shift=(0, step * frame)) for frame in range(8)])
    assert is_fixed(trap.folder, trap.photos) is expected


def test_real_animals_are_found_in_a_rainforest():
    rainforest = real_set("rainforest")
    folder = LocalFolder(rainforest)
    rows = [r for r in table(rainforest / "labels.csv") if int(r["sequence"]) % 8 == 0]
    photos = [record(folder, row["file"]) for row in rows]
    assert is_fixed(folder, photos)
    assert is_fixed(folder, [photo._replace(taken_at=None) for photo in photos])
    findings = {frame.path: finding for frame, finding in Motion(folder, photos).find(photos)}
    animals = [findings[row["file"]] for row in rows if row["label"] != "empty"]
    empties = [findings[row["file"]] for row in rows if row["label"] == "empty"]
    assert np.mean([bool(finding.found) for finding in animals]) >= 0.9
    assert np.mean([is_empty(finding) for finding in animals]) <= 0.03
    assert np.mean([not finding.found for finding in empties]) >= 0.55
