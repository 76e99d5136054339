"""Folders as people have them: with broken files, copies and odd names."""

import os
import shutil
import sys

import pytest
from as_a_user import Process, Watcher, command, rows, summary, table
from photos.sample_photos import encoded
from photos.sample_raws import dng
from PIL import Image

import finename


def test_broken_files_in_a_batch_get_their_own_rows_and_shift_no_other(
    photos, run, sample_run, own_cache
):
    broken = {"chelsea_2.jpg": b"", "coffee_2.jpg": b"no photo", "flower_2.png": b"\x89PNG\r\n"}
    for name, data in broken.items():
        (photos / name).write_bytes(data)
    for junk in ("._flower.jpg", ".DS_Store", "Thumbs.db"):
        (photos / junk).write_bytes(b"junk")

    shown = command("discover", photos, "--out", run).succeeded().out

    labels = rows(run)
    for name in broken:
        row = labels.pop(name)
        assert (row["status"], row["label"], row["class_id"]) == ("failed", "", "")
        assert row["note"]
        assert f"{name}: {row['note']}" in shown
    assert labels == rows(sample_run.run)
    assert (summary(run)["photos"], summary(run)["failed"]) == (10, 3)


def test_a_mended_file_is_labelled_by_the_next_run(photos, run):
    whole = (photos / "flower.jpg").read_bytes()
    (photos / "flower.jpg").write_bytes(b"")
    finename.discover(photos, run)
    assert summary(run)["failed"] == 1

    (photos / "flower.jpg").write_bytes(whole)
    finename.discover(photos, run)

    assert (summary(run)["photos"], summary(run)["failed"]) == (10, 0)


def test_a_truncated_photo_is_labelled_from_what_is_there_and_flagged(photos, run):
    whole = (photos / "flower.jpg").read_bytes()
    (photos / "half.jpg").write_bytes(whole[: len(whole) * 9 // 10])

    finename.discover(photos, run)

    labels = rows(run)
    assert labels["half.jpg"]["class_id"] == labels["flower.jpg"]["class_id"]
    assert [file for file, row in labels.items() if "truncated" in row["note"]] == ["half.jpg"]


def test_copies_get_a_row_each_but_are_embedded_and_counted_once(
    photos, run, sample_run, own_cache, monkeypatch
):
    encoders = pytest.importorskip("finename.models.int8.encoders")
    embed, embedded = encoders.Int8Encoder.embed, []

    def counting(encoder, prepared):
        embedded.extend([encoder.checkpoint.model] * len(prepared))
        return embed(encoder, prepared)

    monkeypatch.setattr(encoders.Int8Encoder, "embed", counting)
    (photos / "backup").mkdir()
    for copy in ("backup/flower.jpg", "flower copy.JPG"):
        shutil.copy(photos / "flower.jpg", photos / copy)

    finename.discover(photos, run, device="cpu")

    labels = rows(run)
    for copy in ("backup/flower.jpg", "flower copy.JPG"):
        assert labels[copy] == labels["flower.jpg"] | {"file": copy}
    assert (summary(run)["photos"], summary(run)["files"]) == (10, 12)
    assert [embedded.count(model) for model in set(embedded)] == [10, 10]


def test_a_raw_file_is_the_photo_beside_it_until_that_is_gone(photos, run):
    with Image.open(photos / "flower.jpg") as flower:
        (photos / "flower.dng").write_bytes(dng(preview=encoded(flower)))

    finename.discover(photos, run)
    beside = rows(run)
    assert beside["flower.dng"] == beside["flower.jpg"] | {"file": "flower.dng"}
    assert summary(run)["photos"] == 10

    (photos / "flower.jpg").unlink()
    watcher = Watcher()
    finename.discover(photos, run, progress=watcher)
    assert watcher.tasks["Reading photos"] == 1
    assert rows(run)["flower.dng"]["label"] == beside["flower.jpg"]["label"]
    assert summary(run)["photos"] == 10


def test_a_raw_file_beside_a_broken_twin_is_read_once(photos, run):
    with Image.open(photos / "flower.jpg") as flower:
        (photos / "flower.dng").write_bytes(dng(preview=encoded(flower)))
    (photos / "flower.jpg").write_bytes(b"broken")
    finename.discover(photos, run)
    watcher = Watcher()

    finename.discover(photos, run, progress=watcher)

    assert rows(run)["flower.dng"]["status"] != "failed"
    assert not watcher.tasks


def test_a_tilde_that_is_nobodys_home_is_part_of_the_name(photos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photos.rename("~photos")

    command("discover", "~photos", "--out", "~run").succeeded()
    command("predict", "~run", "~photos", "--output", "~labels.csv").succeeded()

    assert (tmp_path / "~labels.csv").is_file()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no quotes in file names")
def test_odd_names_survive_output_that_is_redirected_in_an_ascii_locale(
    photos, sample_run, tmp_path
):
    renamed = {
        "chelsea.png": "猫/été, 2024.png",
        "coffee.png": 'a "quoted" [bold]name.png',
        "rocket.jpg": "two\nlines.jpg",
    }
    (photos / "猫").mkdir()
    for old, new in renamed.items():
        (photos / old).rename(photos / new)
    (photos / "壊れた\x1b[2J.jpg").write_bytes(b"")
    run = tmp_path / "résultat 結果"

    outcome = Process("discover", photos, "--out", run, PYTHONIOENCODING="ascii").finish()

    assert "壊れた" in outcome.succeeded().out
    assert "\x1b" not in outcome.out
    for old, new in renamed.items():
        assert rows(run)[new] == rows(sample_run.run)[old] | {"file": new}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names must be Unicode")
def test_names_that_are_not_utf_8_stop_no_run(photos, run):
    (photos / "rocket.jpg").rename(photos / os.fsdecode(b"fus\xe9e.jpg"))
    folder = photos.rename(photos.with_name(os.fsdecode(b"\xe9t\xe9")))

    command("discover", folder, "--out", run).succeeded()

    assert len(rows(run)) == 10
    assert "nothing changed" in command("discover", folder, "--out", run).succeeded().out


def test_no_name_becomes_a_formula_in_a_spreadsheet(photos, run, tmp_path):
    (photos / "rocket.jpg").rename(photos / "=SUM(A1).jpg")
    checklist = tmp_path / "names.txt"
    checklist.write_text("=1+1 cat\n@SUM(A1) rocket\n+cup of coffee\n", encoding="utf-8")

    finename.discover(photos, run, names=checklist)
    finename.predict(run, photos, tmp_path / "predicted.csv")

    for path in (run / "labels.csv", run / "classes.csv", tmp_path / "predicted.csv"):
        cells = [cell for row in table(path) for cell in row.values()]
        assert any("=1+1" in cell for cell in cells)
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert all((photos / file).is_file() for file in rows(run))
