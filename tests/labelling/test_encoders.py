"""Encoders other than the default, and the default where its fast path cannot run."""

import shutil

import pytest
from as_a_user import Process, Watcher, command, names_by_file, rows, table
from tiny_models import save_tiny_clip

import finename
from finename.models import defaults, hub


@pytest.fixture
def clip(tmp_path):
    return save_tiny_clip(tmp_path / "clip", seed=0)


@pytest.fixture
def checklist(tmp_path):
    (tmp_path / "names.txt").write_text("cat\nrocket\nflower\n", encoding="utf-8")
    return tmp_path / "names.txt"


def test_another_encoder_embeds_its_part_of_the_lexicon_once(samples, run, clip, tmp_path):
    first, second = Watcher(), Watcher()
    # The default method may take every photo for an empty frame, since the weights are random.
    settings = {"encoder": str(clip), "method": "findr"}

    result = finename.discover(samples, run, progress=first, **settings)
    again = finename.discover(samples, tmp_path / "again", progress=second, **settings)

    assert first.tasks["Embedding names"] > 0
    assert "Embedding names" not in second.tasks
    assert again.labels == result.labels
    assert {each.source for each in result.classes} == {"lexicon"}


def test_another_encoder_serves_the_default_method(samples, run, clip):
    result = finename.discover(samples, run, encoder=str(clip))

    for labels in (result.labels, finename.predict(run, samples)):
        assert all(label.label and 0 <= label.confidence <= 1 for label in labels)


def test_predict_finds_a_moved_encoder_and_refuses_other_weights(
    samples, run, clip, checklist, tmp_path
):
    finename.discover(samples, run, encoder=str(clip), names=checklist, method="findr")
    moved = clip.rename(tmp_path / "moved")
    predict = ["predict", run, samples, "--output", tmp_path / "labels.csv"]

    assert "--encoder" in command(*predict).refusal()
    retrained = save_tiny_clip(tmp_path / "retrained", seed=1)
    assert "weights" in command(*predict, "--encoder", retrained).refusal()
    command(*predict, "--encoder", moved).succeeded()

    assert table(tmp_path / "labels.csv") == table(run / "labels.csv")


def test_a_damaged_checkpoint_is_refused(samples, run, clip):
    (clip / "model.safetensors").write_bytes(b"half a download")
    assert str(clip) in command("discover", samples, "--out", run, "--encoder", clip).refusal()


def test_a_model_that_knows_no_words_is_refused(samples, run):
    options = ["--encoder", hub.fetch(defaults.SECOND_ENCODER).model]
    outcome = command("discover", samples, "--out", run, *options)
    assert "not a CLIP-style" in outcome.refusal()
    assert "Reading photos" not in outcome.err


def test_without_openvino_torch_does_the_work_and_the_user_is_told(
    samples, sample_run, run, tmp_path
):
    (tmp_path / "few").mkdir()
    for file in ("flower.jpg", "page.png"):
        shutil.copy(samples / file, tmp_path / "few")

    outcome = Process(
        *("discover", tmp_path / "few", "--out", run, "--device", "cpu"),
        prelude="import sys; sys.modules['openvino'] = None",
    ).finish()

    assert outcome.succeeded().err.count("so torch is used") == 1
    fast = names_by_file(sample_run.labels)
    assert all(row["label"] == fast[file] for file, row in rows(run).items())
