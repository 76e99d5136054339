"""What a run remembers from one command to the next."""

import os
import shutil

from as_a_user import Watcher, command, imports_of, names_by_file, rows, summary
from PIL import Image

import finename


def test_an_unchanged_rerun_reads_no_file_and_loads_no_model(photos, sample_run, finished_run):
    finename.discover(photos, finished_run)
    for path in photos.iterdir():  # Any file that is read again will fail.
        before = path.stat()
        path.write_bytes(bytes(before.st_size))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    imported = imports_of("discover", photos, "--out", finished_run)

    assert rows(finished_run) == rows(sample_run.run)
    assert "numpy" in imported
    assert not imported & {"torch", "openvino", "transformers"}


def test_a_moved_folder_with_renamed_files_keeps_its_labels(
    photos, sample_run, finished_run, tmp_path
):
    (tmp_path / "moved" / "2024").mkdir(parents=True)
    for path in photos.iterdir():
        shutil.copy(path, tmp_path / "moved" / "2024" / f"x-{path.name}")
    watcher = Watcher()

    result = finename.discover(tmp_path / "moved", finished_run, progress=watcher)

    before = names_by_file(sample_run.labels)
    assert names_by_file(result.labels) == {f"2024/x-{file}": before[file] for file in before}
    assert list(watcher.tasks) == ["Listing photos", "Reading photos"]
    assert result.changes == finename.Changes(
        new_photos=0, missing_photos=0, moved_photos=0, new_classes=()
    )
    assert summary(finished_run)["photo_folder"] == str((tmp_path / "moved").resolve())


def test_deleted_views_are_written_again(samples, sample_run, finished_run):
    views = ["labels.csv", "classes.csv", "classifier.safetensors", "index.html"]
    for view in views:
        (finished_run / view).unlink()
    shutil.rmtree(finished_run / "thumbnails")

    finename.discover(samples, finished_run)

    for view in views:
        assert (finished_run / view).read_bytes() == (sample_run.run / view).read_bytes()
    assert len(list((finished_run / "thumbnails").iterdir())) == 10


def test_a_photo_that_goes_and_comes_back_has_its_old_class(photos, finished_run, tmp_path):
    before = rows(finished_run)["flower.jpg"]
    (photos / "flower.jpg").rename(tmp_path / "flower.jpg")

    assert "1 gone" in command("discover", photos, "--out", finished_run).succeeded().out
    assert "flower.jpg" not in rows(finished_run)

    (tmp_path / "flower.jpg").rename(photos / "flower.jpg")
    finename.discover(photos, finished_run)
    assert rows(finished_run)["flower.jpg"]["class_id"] == before["class_id"]


def test_new_pixels_at_an_old_path_are_a_new_photo(photos, finished_run):
    with Image.open(photos / "chelsea.png") as cat:
        cat.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(photos / "coffee.png")

    result = finename.discover(photos, finished_run)

    labels = rows(finished_run)
    assert labels["coffee.png"]["class_id"] == labels["chelsea.png"]["class_id"]
    assert (result.changes.new_photos, result.changes.missing_photos) == (1, 1)


def test_a_rerun_keeps_the_settings_and_refit_drops_them(photos, run, sample_run, tmp_path):
    (tmp_path / "names.txt").write_text("moggy\nmotorbike\ncup of coffee\n", encoding="utf-8")
    (photos / "motorcycle_right.png").rename(tmp_path / "later.png")
    finename.discover(photos, run, names=tmp_path / "names.txt", seed=7)
    first, settings = rows(run), summary(run)["settings"]
    (tmp_path / "later.png").rename(photos / "motorcycle_right.png")

    shown = command("discover", photos, "--out", run).succeeded().out

    assert "Since the last run: 1 new photo" in shown
    assert summary(run)["settings"] == settings
    assert rows(run)["motorcycle_right.png"]["label"] == "motorbike"
    assert rows(run)["motorcycle_right.png"]["class_id"] == first["motorcycle_left.png"]["class_id"]

    command("discover", photos, "--out", run, "--refit").succeeded()

    assert summary(run)["settings"] == summary(sample_run.run)["settings"]
    afresh = rows(run)["motorcycle_left.png"]
    assert afresh["label"] == rows(sample_run.run)["motorcycle_left.png"]["label"]
    assert afresh["class_id"] not in {row["class_id"] for row in first.values()}


def test_a_run_is_not_given_over_to_other_photos_unasked(samples, finished_run, tmp_path):
    (tmp_path / "other").mkdir()
    with Image.open(samples / "chelsea.png") as cat:
        cat.save(tmp_path / "other" / "cat.jpg")
    before = rows(finished_run)

    refusal = command("discover", tmp_path / "other", "--out", finished_run).refusal()

    assert "--refit" in refusal
    assert rows(finished_run) == before
    finename.discover(tmp_path / "other", finished_run, refit=True)
    assert list(rows(finished_run)) == ["cat.jpg"]


def test_other_photos_in_files_of_the_same_size_are_still_other_photos(
    samples, finished_run, tmp_path
):
    (tmp_path / "other").mkdir()
    for shade, path in enumerate(samples.iterdir()):
        Image.new("L", (32, 32), shade).save(other := tmp_path / "other" / f"{shade}.png")
        os.truncate(other, path.stat().st_size)

    assert "--refit" in command("discover", tmp_path / "other", "--out", finished_run).refusal()


def test_a_moved_folder_whose_metadata_was_edited_is_the_same_photos(
    samples, finished_run, tmp_path
):
    (tmp_path / "moved").mkdir()
    for file in ("china.jpg", "flower.jpg"):
        jpeg = (samples / file).read_bytes()
        (tmp_path / "moved" / file).write_bytes(jpeg[:2] + b"\xff\xfe\x00\x06note" + jpeg[2:])

    assert finename.discover(tmp_path / "moved", finished_run).changes.new_photos == 0


def test_settings_for_an_lmm_change_nothing_in_a_run_without_one(samples, finished_run):
    watcher = Watcher()

    finename.discover(
        samples, finished_run, max_calls=5, prompt="bare", temperature=1, progress=watcher
    )

    assert (watcher.notes, watcher.tasks) == ([], {})
