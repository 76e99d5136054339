"""The contract that scripts depend on, and the small commands."""

import json
import shutil
from pathlib import Path

from as_a_user import Process, command, contents, imports_of, rows, summary, table
from scripted_expert import flags

import finename
from finename.models import defaults

COLUMNS = ["file", "label", "class_id", "confidence", "status"]


def test_the_demo_labels_the_sample_photos_where_there_are_no_others(
    sample_run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)

    shown = command("demo").succeeded().out

    labels = rows(tmp_path / "finename-demo" / "run")
    assert labels == rows(sample_run.run)
    assert "cat" in labels["chelsea.png"]["label"].lower()
    assert labels["page.png"]["label"] == "document"
    assert labels["motorcycle_left.png"]["class_id"] == labels["motorcycle_right.png"]["class_id"]
    assert all(row["label"] in shown for row in labels.values())
    assert "index.html" in shown


def test_labels_have_a_row_for_each_file_and_the_columns_of_the_contract(samples, sample_run):
    labels = table(sample_run.run / "labels.csv")

    assert [row["file"] for row in labels] == sorted(path.name for path in samples.iterdir())
    assert list(labels[0])[:5] == COLUMNS
    for row, label in zip(labels, sample_run.labels, strict=True):
        assert [row[column] for column in COLUMNS] == [str(getattr(label, c)) for c in COLUMNS]
        assert label.label
        assert 0 <= label.confidence <= 1
        assert label.status in ("ok", "unsure", "unknown")


def test_the_summary_and_the_classes_agree_with_the_labels(sample_run):
    labels, totals = list(rows(sample_run.run).values()), summary(sample_run.run)
    classes = table(sample_run.run / "classes.csv")

    assert (totals["photos"], totals["failed"], totals["lmm_calls"]) == (10, 0, 0)
    assert totals["classes"] == len({row["class_id"] for row in labels}) == len(classes)
    for each in classes:
        members = [row["label"] for row in labels if row["class_id"] == each["class_id"]]
        assert members == [each["name"]] * int(each["photos"])


def test_a_run_goes_to_finename_run_and_nothing_goes_among_the_photos(
    photos, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    before = contents(photos)

    command("discover", "photos").succeeded()

    assert len(rows(tmp_path / "finename-run")) == 10
    assert contents(photos) == before


def test_a_run_inside_the_photo_folder_is_not_taken_for_photos(photos, monkeypatch):
    monkeypatch.chdir(photos)
    command("discover", ".").succeeded()

    assert "nothing changed" in command("discover", ".").succeeded().out
    assert len(rows(photos / "finename-run")) == 10


def test_help_imports_no_numpy():
    imported = imports_of("--help")
    assert "finename" in imported
    assert not imported & {"numpy", "PIL", "torch", "transformers"}


def test_a_dry_run_tells_the_cost_and_spends_and_writes_nothing(
    photos, run, server, tmp_path, monkeypatch
):
    monkeypatch.setenv("FINENAME_CACHE", str(tmp_path / "cache"))
    before = contents(tmp_path)

    outcome = command(
        "discover", photos, "--out", run, "--dry-run", "--max-calls", 7, *flags(server)
    )

    assert "10 files, of which 10 must be read" in outcome.succeeded().out
    assert "LMM calls: at most 7" in outcome.out
    assert not server.requests
    assert contents(tmp_path) == before


def test_a_dry_run_counts_only_what_the_run_has_not_read(photos, finished_run):
    (photos / "more.jpg").write_bytes((photos / "rocket.jpg").read_bytes())
    before = contents(finished_run)

    shown = command("discover", photos, "--out", finished_run, "--dry-run").succeeded().out

    assert "11 files, of which 1 must be read" in shown
    assert "Downloads: none" in shown
    assert contents(finished_run) == before


def test_a_dry_run_names_the_downloads_ahead(samples, run, tmp_path, dead_url):
    outcome = Process(
        *("discover", samples, "--out", run, "--dry-run"),
        HF_HUB_CACHE=tmp_path / "hub",
        HF_ENDPOINT=dead_url,
    ).finish()

    assert f"{defaults.ENCODER} (1,540 MB)" in outcome.succeeded().out
    assert defaults.SECOND_ENCODER in outcome.out


def test_fetch_says_where_each_model_is():
    lines = command("fetch").succeeded().out.splitlines()

    places = dict(line.removesuffix(".").split(" is in ") for line in lines)
    assert list(places) == [defaults.ENCODER, defaults.SECOND_ENCODER, defaults.DETECTOR]
    for folder in places.values():
        assert json.loads((Path(folder) / "config.json").read_bytes())["model_type"]


def test_a_run_needs_no_network_once_the_models_are_here(samples, sample_run, run, own_cache):
    forbid_the_network = (
        "import os, sys\n"
        "network = ('socket.connect', 'socket.getaddrinfo')\n"
        "sys.addaudithook(lambda event, _: event in network and os._exit(3))"
    )

    Process(
        "discover", samples, "--out", run, prelude=forbid_the_network, HF_HUB_OFFLINE=0
    ).finish().succeeded()

    assert rows(run) == rows(sample_run.run)


def test_clearing_the_cache_breaks_no_run_and_changes_no_label(
    samples, sample_run, finished_run, own_cache, shared_cache
):
    finename.predict(finished_run, samples)
    (own_cache / "notes.txt").write_text("not finename's", encoding="utf-8")
    assert str(own_cache) in command("cache").succeeded().out
    assert "vectors: 0.0 MB" not in command("cache", "show").succeeded().out

    command("cache", "clear").succeeded()

    assert [path.name for path in own_cache.iterdir()] == ["notes.txt"]
    assert "vectors: 0.0 MB" in command("cache", "show").succeeded().out
    if (shared_cache / "int8").exists():  # Converting again would take most of a minute.
        shutil.copytree(shared_cache / "int8", own_cache / "int8")
    assert finename.discover(samples, finished_run).labels == sample_run.labels
    assert finename.discover(samples, finished_run, refit=True).labels == sample_run.labels
