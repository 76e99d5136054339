import shutil
import sys
from importlib.metadata import version

import numpy as np
import pytest
from as_a_user import command, imports_of, rows, summary
from PIL import Image, ImageFilter
from toy_runs import toy_run
from toy_videos import write_video

import finename
from finename.arrays import unit
from finename.curation.curator import Curator
from finename.embedding.ray.worker import Assignment, ModelKind, Worker
from finename.labelling.opened import open_run
from finename.labelling.teaching import catch_up

BURST = ["burst/1.jpg", "burst/2.jpg", "burst/3.jpg"]


@pytest.fixture(scope="module")
def field(samples, sample_run, exif, tmp_path_factory):
    """A run with the real models, of the samples, a burst, a video, a Live Photo and junk."""
    folder = tmp_path_factory.mktemp("field")
    photos = shutil.copytree(samples, folder / "photos")
    (photos / "burst").mkdir()
    sharp, dark = Image.open(photos / "flower.jpg"), Image.new("RGB", (224, 224), (9, 9, 9))
    frames = [sharp.filter(ImageFilter.GaussianBlur(40)), sharp.rotate(180), dark]
    for second, (name, frame) in enumerate(zip(BURST, frames, strict=True)):
        frame.save(photos / name, exif=exif(f"2021:05:03 10:00:0{second}", "Trap"))
    cat = Image.open(next(photos.glob("chelsea.*"))).convert("RGB").resize(dark.size)
    write_video(photos / "clip.mp4", [dark, cat, dark, dark], rate=2)
    write_video(photos / "flower.MOV", [sharp.resize(dark.size)] * 3)
    (photos / "broken.avi").write_bytes(b"RIFF" + bytes(99))
    finename.discover(photos, folder / "run")
    return photos, folder / "run"


def test_a_burst_takes_the_label_of_its_one_sharp_frame(field):
    labels = rows(field[1])
    blurred, sharp, empty = (labels[file] for file in BURST)
    assert {row["label"] for row in (blurred, sharp, empty)} == {labels["flower.jpg"]["label"]}
    assert {(r["burst"], r["decisive_frames"]) for r in (blurred, sharp, empty)} == {
        ("1", BURST[1])
    }
    assert (empty["changed_from"], empty["changed_by"]) == ("empty frame", "the burst")
    assert sharp["changed_by"] == labels["flower.jpg"]["burst"] == ""


def test_a_video_is_one_row_and_shows_its_decisive_frame(field):
    labels = rows(field[1])
    cat = next(row for file, row in labels.items() if file.startswith("chelsea"))
    assert (labels["clip.mp4"]["label"], labels["clip.mp4"]["decisive_frames"]) == (
        cat["label"],
        "0m00.5s",
    )
    with open_run(field[1], finename.Progress()) as opened:
        paths = [record.path for record in opened.photos.records]
        video, still = paths.index("clip.mp4"), paths.index(cat["file"])
        assert np.asarray(opened.photos.pixels(video)).mean() > 50
        assert opened.photos.vectors[video] @ opened.photos.vectors[still] / 2 > 0.8


def test_a_live_photo_counts_once_and_a_broken_video_fails_alone(field):
    labels = rows(field[1])
    assert labels["flower.MOV"] == labels["flower.jpg"] | {"file": "flower.MOV"}
    assert labels["broken.avi"]["note"].startswith("not a video in a known format")
    assert (summary(field[1])["photos"], summary(field[1])["failed"]) == (14, 1)


def test_predict_pools_in_the_same_way(field):
    labels, fitted = {each.file: each for each in finename.predict(*field[::-1])}, rows(field[1])
    for file in (*BURST, "clip.mp4"):
        assert labels[file].label == fitted[file]["label"]
        assert labels[file].decisive_frames == (fitted[file]["decisive_frames"],)


def test_an_unchanged_run_opens_no_video_and_no_bursts_parts_the_frames(field, tmp_path):
    run = shutil.copytree(field[1], tmp_path / "run")
    assert not imports_of("discover", field[0], "--out", run) & {"av", "openvino", "torch"}
    assert rows(run) == rows(field[1])
    command("discover", field[0], "--out", run, "--no-bursts").succeeded()
    assert (rows(run)[BURST[2]]["label"], rows(run)[BURST[2]]["burst"]) == ("empty frame", "")
    assert rows(run)["clip.mp4"] == rows(field[1])["clip.mp4"]
    assert not any(label.burst for label in finename.predict(run, field[0]))


def test_without_the_extra_a_video_has_a_row_that_names_it(tmp_path, monkeypatch):
    toy = toy_run(tmp_path)
    (toy.photos / "clip.mp4").write_bytes(b"no film")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "av", None)
        finename.discover(toy.photos, toy.run, device="cpu")
    assert "pip install 'finename[video]'" in rows(toy.run)["clip.mp4"]["note"]
    finename.discover(toy.photos, toy.run, device="cpu")
    assert rows(toy.run)["clip.mp4"]["note"].startswith("not a video")


def test_a_catalogue_shot_quickly_keeps_its_labels(tmp_path, exif):
    def stamp(number):
        return exif(f"2021:05:03 10:{number % 10:02d}:0{number // 10}", "Studio")

    toy = toy_run(tmp_path, exif=stamp)
    labels = finename.discover(toy.photos, toy.run, device="cpu").labels
    assert {label.file: label.label for label in labels} == toy.truth
    assert not any(label.burst for label in labels)


def test_an_answer_carries_to_the_rest_of_its_burst_until_another_disputes_it(tmp_path, exif):
    toy = toy_run(tmp_path, exif=lambda n: exif("2021:05:03 10:00:00", "Trap" if n < 4 else None))
    with open_run(toy.run, finename.Progress(), device="cpu") as opened:

        def after_answer(file, class_id):
            Curator(opened.run, "Ann").label(
                [opened.photos.files[file].digest], [class_id], "chosen"
            )
            return [label.label for label in catch_up(opened).labels[:4]]

        assert after_answer(0, 3) == ["rook"] * 4
        assert after_answer(1, 1) == ["rook", "wren", "wren", "wren"]


def test_a_cluster_worker_embeds_every_frame(field):
    with open_run(field[1], finename.Progress()) as opened:
        (video,) = [record for record in opened.photos.records if record.frames]
        kind = ModelKind.of(opened.photos.embedder.encoders[1])
        here = opened.photos.embedder.vectors(video.contents)[:, -384:]
        files = [file for file in opened.photos.folder.scan() if file.path == video.path]
    worker = Worker(Assignment(str(field[0]), "cpu", False, 1, version("finename")))
    (there,) = worker.embed([kind], files, {}, with_thumbnails=False).vectors
    assert unit(np.stack([there[key] for key in video.contents])) == pytest.approx(here, abs=0.02)
