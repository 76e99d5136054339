"""Whatever goes wrong gives a result or one sentence, and loses nothing."""

import errno
import os
import shutil
import sys
from pathlib import Path

import pytest
from as_a_user import Process, Watcher, command, contents, rows, summary
from PIL import Image
from scripted_endpoint import NO_CREDIT, ScriptedEndpoint, answer, error, wrong_key
from scripted_expert import asking, expert, flags

import finename
from finename.labelling.fitters import namers
from finename.models import defaults

KEY = "correct-horse-battery-staple"


def test_an_empty_folder_is_refused_and_leaves_no_run(run, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no photos" in command("discover", tmp_path / "empty", "--out", run).refusal()
    assert not run.exists()


def test_a_missing_folder_is_refused_and_leaves_no_run(run, tmp_path):
    assert "nowhere" in Process("discover", tmp_path / "nowhere", "--out", run).finish().refusal()
    assert not run.exists()


def test_a_folder_that_went_missing_leaves_its_run_as_it_was(finished_run, tmp_path):
    before = contents(finished_run)
    with pytest.raises(finename.FinenameError, match="unplugged"):
        finename.discover(tmp_path / "unplugged", finished_run)
    assert contents(finished_run) == before


@pytest.mark.parametrize(
    ("photo", "method"),
    [("chelsea.png", "default"), ("page.png", "default"), ("chelsea.png", "findr")],
)
def test_one_photo_is_one_class(samples, run, tmp_path, photo, method):
    (tmp_path / "one").mkdir()
    shutil.copy(samples / photo, tmp_path / "one")

    shown = command("discover", tmp_path / "one", "--out", run, "--method", method).succeeded().out

    assert "1 photo in 1 class." in shown
    assert 0 <= float(rows(run)[photo]["confidence"]) <= 1
    predicted = finename.predict(run, samples)
    assert all(label.label and 0 <= label.confidence <= 1 for label in predicted)


def test_a_folder_with_no_readable_photo_is_refused_with_a_reason(run, tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "a.jpg").write_bytes(b"")
    (tmp_path / "broken" / "b.png").write_bytes(b"no photo")

    refusal = command("discover", tmp_path / "broken", "--out", run).refusal()

    assert "could be read" in refusal
    assert "a.jpg" in refusal


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--max-calls", "-1"], "--max-calls"),
        (["--rule", "mean"], "--method findr"),
        (["--names", "no-such-list.csv"], "no-such-list.csv"),
        (["--replies", "no-such-replies.jsonl"], "no-such-replies.jsonl"),
        (["--lmm", "model", "--lmm-url", "nonsense"], "URL"),
        (["--device", "abacus"], "abacus"),
        (["--encoder", "./no-such-model"], "no folder"),
        (["--lmm", "qwen2.5vl:7b"], "--lmm-url"),
        (["--lmm", "llava"], "--lmm-url"),
    ],
)
def test_a_bad_option_is_refused_by_name(samples, run, options, cause):
    outcome = command("discover", samples, "--out", run, *options)
    assert cause in outcome.refusal()
    assert "Reading photos" not in outcome.err


def test_a_recording_of_other_photos_is_refused_before_any_is_read(samples, run, tmp_path):
    recording = tmp_path / "replies.jsonl"
    recording.write_text('{"file": "elsewhere.jpg", "names": ["cat"]}', encoding="utf-8")

    outcome = command("discover", samples, "--out", run, "--replies", recording)

    assert "names none of these photos" in outcome.refusal()
    assert "Reading photos" not in outcome.err


def test_an_encoder_given_as_the_lmm_is_refused_before_any_photo_is_read(samples, run):
    outcome = command("discover", samples, "--out", run, "--lmm", defaults.SECOND_ENCODER)

    assert "answers questions about images" in outcome.refusal()
    assert "Reading photos" not in outcome.err


def test_a_local_lmm_is_downloaded_in_view_and_first(samples, run, tmp_path, empty_hub):
    outcome = Process(
        *("discover", samples, "--out", run, "--lmm", "owner/model"),
        HF_HUB_CACHE=tmp_path / "hub",
        HF_ENDPOINT=empty_hub,
    ).finish()

    assert "Downloading owner/model" in outcome.err
    assert "could not be downloaded" in outcome.refusal()
    assert "--lmm-url" in outcome.refusal()


def test_a_run_never_replaces_files_of_the_users_own(samples, run):
    run.mkdir()
    (run / "labels.csv").write_text("a week of work", encoding="utf-8")
    before = contents(run)

    assert "labels.csv" in command("discover", samples, "--out", run).refusal()
    assert contents(run) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on the size of files")
@pytest.mark.parametrize("room", [4_000, 100_000])
def test_a_run_that_cannot_be_written_goes_on_once_there_is_room(samples, sample_run, run, room):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"

    refusal = Process("discover", samples, "--out", run, prelude=limit).finish().refusal()

    assert str(run) in refusal
    assert "disk" in refusal
    assert finename.discover(samples, run).labels == sample_run.labels


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full here")
def test_a_full_disk_is_called_one(samples, sample_run):
    refusal = command("predict", sample_run.run, samples, "--output", "/dev/full").refusal()
    assert refusal.startswith("The disk is full")


def test_labels_held_open_by_a_spreadsheet_fail_no_run(photos, finished_run, monkeypatch):
    def replace_as_windows_does(source, target, replace=os.replace):
        if Path(target).name == "labels.csv":
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        replace(source, target)

    shutil.copy(photos / "rocket.jpg", photos / "more.jpg")
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_as_windows_does)
        outcome = command("discover", photos, "--out", finished_run).succeeded()

    assert "labels.csv is open in another program" in outcome.err
    assert (len(rows(finished_run)), summary(finished_run)["files"]) == (10, 11)
    finename.discover(photos, finished_run)
    assert len(rows(finished_run)) == 11


def test_a_dead_endpoint_is_named_and_the_run_keeps_its_labels(
    samples, sample_run, finished_run, dead_url
):
    options = ["--lmm", "model", "--lmm-url", f"{dead_url}/v1"]

    assert dead_url in command("discover", samples, "--out", finished_run, *options).refusal()
    assert finename.discover(samples, finished_run).labels == sample_run.labels


def test_a_wrong_key_stops_the_run_at_once_and_is_not_shown(samples, run, monkeypatch):
    monkeypatch.setenv("FINENAME_API_KEY", KEY)

    with ScriptedEndpoint(wrong_key) as server:
        outcome = command("discover", samples, "--out", run, *flags(server))

    assert "FINENAME_API_KEY" in outcome.refusal()
    assert [request.key for request in server.requests] == [KEY]
    assert KEY not in outcome.out + outcome.err


def test_a_refused_first_photo_does_not_block_the_run(samples, run):
    with ScriptedEndpoint([error(400, "Invalid image"), expert]) as server:
        result = finename.discover(samples, run, prompt="bare", max_calls=4, **asking(server))

    assert "colour" in server.requests[1].prompt
    assert len(server.requests) == result.lmm_calls == 4


def test_the_endpoint_is_probed_again_only_before_long_work(photos, run, monkeypatch):
    monkeypatch.setattr(namers, "PROBE_ABOVE_FILES", 2)
    step = [answer("grey")]
    with ScriptedEndpoint(lambda request: step[0]) as server:
        finename.discover(photos, run, max_calls=3, **asking(server))
        step[0], paid = NO_CREDIT, len(server.requests)
        for photo in photos.iterdir():
            os.utime(photo, (1, 1))
        finename.discover(photos, run)
        finename.discover(photos, run, refit=True, max_calls=3, **asking(server))
        assert len(server.requests) == paid

        for number in range(3):
            Image.new("RGB", (40 + number, 40), "red").save(photos / f"{number}.png")
        watcher = Watcher()
        with pytest.raises(finename.FinenameError, match="credit"):
            finename.discover(photos, run, progress=watcher)

    assert "Reading photos" not in watcher.tasks


def test_replies_from_before_the_credit_ran_out_are_not_paid_for_again(samples, run):
    with ScriptedEndpoint([expert, expert, NO_CREDIT, expert]) as server:
        arguments = ["discover", samples, "--out", run, "--concurrency", 1, *flags(server)]
        assert "credit" in command(*arguments).refusal()
        command(*arguments).succeeded()

    assert len(server.requests) == summary(run)["lmm_calls"] + 1


@pytest.mark.parametrize("offline", ["1", "0"])
def test_a_model_that_cannot_be_downloaded_is_named(samples, run, tmp_path, empty_hub, offline):
    outcome = Process(
        *("discover", samples, "--out", run),
        HF_HUB_CACHE=tmp_path / "hub",
        HF_ENDPOINT=empty_hub,
        HF_HUB_OFFLINE=offline,
    ).finish()

    assert defaults.ENCODER in outcome.refusal()
    assert "could not be downloaded" in outcome.refusal()


def test_a_damaged_cache_says_how_to_mend_it(samples, finished_run, own_cache):
    finename.predict(finished_run, samples)
    for path in (own_cache / "vectors").iterdir():
        path.write_bytes(b"damaged" * 1000)

    refusal = command("discover", samples, "--out", finished_run, "--refit").refusal()

    assert "finename cache clear" in refusal
