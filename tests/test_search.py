"""`finename search`, and the measure behind its best shots."""

import errno
import shutil
from unittest.mock import patch

import numpy as np
import pytest
from as_a_user import command, contents, table
from PIL import Image, ImageEnhance, ImageFilter
from toy_runs import toy_run, toy_survey

import finename
from finename.embedding.shots import sharpness_of
from finename.samples import sample_photos

DESCRIBED = {
    "wren": {"lineage": ("bird", "wren"), "scientific_name": "Troglodytes troglodytes"},
    "sea crow": {"lineage": ("bird", "cormorant")},
    "rook": {"lineage": ("bird", "crow"), "scientific_name": "Corvus frugilegus"},
    "jay": {"lineage": ("bird", "crows, jays, and magpies"), "scientific_name": "Garrulus lidthi"},
    "Wood-Rail": {"lineage": ("bird", "cranes, rails, and allies")},
}


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    kinds = dict.fromkeys(DESCRIBED, 4)
    return toy_run(tmp_path_factory.mktemp("toy"), kinds, described=DESCRIBED)


@pytest.fixture
def found(tmp_path):
    def rows(*arguments):
        command("search", *arguments, "--output", tmp_path / "found.csv").succeeded()
        return table(tmp_path / "found.csv")

    return rows


def test_words_rank_every_photo_and_leave_the_run_as_it_was(sample_run, found):
    before = contents(sample_run.run)
    rows = found(sample_run.run, "motorcycles")
    shown = command("search", sample_run.run, "a", "cup", "of", "espresso", "--top", 1).succeeded()

    assert {row["file"] for row in rows[:2]} == {"motorcycle_left.png", "motorcycle_right.png"}
    scores = [float(row["score"]) for row in rows]
    assert len(scores) == 10
    assert scores == sorted(scores, reverse=True)
    assert [line.split()[1] for line in shown.out.splitlines()] == ["coffee.png"]
    assert contents(sample_run.run) == before


def test_an_example_may_be_from_outside_the_run(sample_run, samples, tmp_path, found):
    with Image.open(samples / "chelsea.png") as cat:
        cat.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "other cat.jpg")

    assert found(sample_run.run, "--like", tmp_path / "other cat.jpg")[0]["file"] == "chelsea.png"


def test_an_example_finds_its_own_kind_by_either_of_its_paths(toy, found):
    own = toy.files_of("rook")
    rows = found(toy.run, "--like", own[1], "--top", 4)

    assert (rows[0]["file"], rows[0]["score"]) == (own[1], "1.0")
    assert {row["file"] for row in rows} == set(own)
    assert found(toy.run, "--like", toy.photos / own[1], "--top", 4) == rows
    assert {row["label"] for row in found(toy.run, "--like", own[1], "--within", "jay")} == {"jay"}


@pytest.mark.parametrize(
    ("typed", "classes"),
    [
        (" Birds ", set(DESCRIBED)),
        ("crows", {"rook"}),
        ("corvidae", {"rook", "jay"}),
        ("Corvus", {"rook"}),
        ("Troglodytes troglodytes", {"wren"}),
        ("rails", {"Wood-Rail"}),
        ("2", {"sea crow"}),
    ],
)
def test_a_group_holds_its_classes_and_no_namesake(toy, found, typed, classes):
    files = {row["file"] for row in found(toy.run, "--within", typed)}

    assert files == {file for kind in classes for file in toy.files_of(kind)}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Say what to search for"),
        ([""], "has no words"),
        ([" ?! "], "has no words"),
        (["wren " * 100], "up to 300 characters"),
        (["wren", "--like", "0001.jpg"], "not by both"),
        (["wren", "--top", 0], "at least 1"),
        (["--best", 0], "at least 1"),
        (["wren", "--best", 1], "--best goes with --within"),
        (["--within", " "], "is empty"),
        (["--within", "cranes"], 'no class or group "cranes"'),
        (["--like", "gone.jpg"], "neither a file nor a photo"),
        (["--like", "broken.jpg"], "broken.jpg cannot be read"),
        (["wren", "--output", "broken.jpg"], "ends in .csv"),
    ],
)
def test_bad_input_is_refused_with_its_cause(toy, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.jpg").write_bytes(b"no photo")

    assert cause in command("search", toy.run, *arguments).refusal()


def test_neither_a_full_disk_nor_a_slip_costs_a_file(toy, tmp_path):
    asked, earlier = ["search", toy.run, "--within", "birds", "--output"], tmp_path / "found.csv"
    earlier.write_text("earlier")

    with patch("csv.writer", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert "The disk is full" in command(*asked, earlier).refusal()
    assert contents(tmp_path) == {earlier: b"earlier"}
    assert "belongs to the run" in command(*asked, toy.run / "labels.csv").refusal()
    assert "among the photos" in command(*asked, toy.photos / "found.csv").refusal()


def test_a_photo_is_listed_once_and_a_track_gives_one_best_shot(tmp_path, found):
    survey = toy_survey(tmp_path)
    deer = [row["file"] for row in found(survey.run, "--within", "deer")]
    best = found(survey.run, "--best", 9)

    assert sorted(deer) == [*(f"ridge/0{n}.jpg" for n in (4, 5, 6)), "river/05.jpg", "river/06.jpg"]
    foxes = [row for row in best if row["label"] == "fox"]
    assert len(foxes) == 3
    assert (foxes[0]["file"], foxes[0]["size"]) == ("ridge/09.jpg", "0.175")
    assert "empty frame" not in {row["label"] for row in best}


def test_photos_that_are_away_are_still_found_but_not_measured(tmp_path, found):
    away = toy_run(tmp_path, seed=18)
    shutil.rmtree(away.photos)

    assert len(found(away.run, "--like", "0000.jpg")) == len(away.truth)
    assert "no longer in" in command("search", away.run, "--best", 1).refusal()


def test_the_best_shot_is_the_one_in_focus(samples, tmp_path, found):
    (photos := tmp_path / "photos").mkdir()
    with Image.open(samples / "chelsea.png") as cat:
        for name, radius in {"a": 1.0, "b": 0.0, "c": 1.4}.items():
            cat.filter(ImageFilter.GaussianBlur(radius)).save(photos / f"{name}.png")
    (names := tmp_path / "names.txt").write_text("cat")
    finename.discover(photos, tmp_path / "run", names=names)

    assert [row["file"] for row in found(tmp_path / "run", "--best", 1)] == ["b.png"]


@pytest.mark.parametrize("path", sample_photos(), ids=lambda path: path.name)
def test_sharpness_falls_with_blur_and_neither_noise_nor_contrast_restores_it(path):
    with Image.open(path) as opened:
        photo = opened.convert("L").resize((320, 320))
    soft, blurred = (photo.filter(ImageFilter.GaussianBlur(radius)) for radius in (1, 2.5))
    noise = np.random.default_rng(0).normal(0, 3, photo.size)
    noisy = Image.fromarray(np.clip(blurred + noise, 0, 255).astype(np.uint8))
    harsh = ImageEnhance.Contrast(blurred).enhance(1.5)

    assert 1 > sharpness_of(photo) > sharpness_of(soft) > sharpness_of(blurred) >= 0
    assert sharpness_of(photo) > max(sharpness_of(noisy), sharpness_of(harsh))
