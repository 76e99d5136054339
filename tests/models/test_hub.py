import pytest

from finename.errors import FinenameError
from finename.models import defaults, hub


def test_a_folder_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "~model"
    assert hub.find("~model") is None
    folder.mkdir()
    for file in ("config.json", "preprocessor_config.json", "model.safetensors"):
        (folder / file).write_text('{"model_type": "clip"}', encoding="utf-8")

    assert hub.find("~model").model == str(folder.resolve())


def write(folder, files):
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")


OPEN_CLIP = {"open_clip_config.json": "{}", "open_clip_model.safetensors": ""}


@pytest.mark.parametrize("more", [{}, {"config.json": '{"architecture": "vit_base"}'}])
def test_an_open_clip_folder_that_states_no_towers_is_refused(tmp_path, more):
    write(tmp_path, OPEN_CLIP | more)
    with pytest.raises(FinenameError, match="not a whole open_clip model"):
        hub.fetch(str(tmp_path))


def test_a_folder_in_both_formats_goes_to_transformers(tmp_path):
    config = {"config.json": '{"model_type": "clip"}', "preprocessor_config.json": "{}"}
    towers = {"open_clip_config.json": '{"model_cfg": {"vision_cfg": {}}}'}
    write(tmp_path, OPEN_CLIP | towers | config | {"model.safetensors": ""})
    checkpoint = hub.fetch(str(tmp_path))
    assert checkpoint.folder == tmp_path
    assert not checkpoint.needs_open_clip


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (OPEN_CLIP, "not an image"),
        ({"config.json": '{"model_type": "gpt2"}'}, "not an image"),
    ],
)
def test_no_weights_are_fetched_for_a_model_that_cannot_load(tmp_path, monkeypatch, files, cause):
    patterns = []

    def download(model, *, revision, allow_patterns, local_files_only):
        patterns.extend(allow_patterns)
        return tmp_path

    write(tmp_path, files)
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    with pytest.raises(FinenameError, match=cause):
        hub.fetch("owner/model")
    assert "*.json" in patterns
    assert not [pattern for pattern in patterns if pattern.endswith((".safetensors", ".bin"))]


def test_the_default_detector_needs_no_listing_and_is_found_only_when_whole(tmp_path, monkeypatch):
    revision = defaults.REVISIONS[defaults.DETECTOR]
    repository = tmp_path / f"models--{defaults.DETECTOR.replace('/', '--')}"
    folder = repository / "snapshots" / revision
    folder.mkdir(parents=True)
    unreachable = {"model.safetensors"}

    def download(model, file, *, revision):
        if file in unreachable:
            raise ConnectionError("The line dropped. Try again.")
        write(folder, {file: '{"model_type": "owlvit"}'})
        return str(folder / file)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    with pytest.raises(FinenameError, match=rf"{defaults.DETECTOR} .* \(The line dropped\)\.$"):
        hub.fetch(defaults.DETECTOR)
    assert hub.find(defaults.DETECTOR) is None

    unreachable.clear()
    assert hub.fetch(defaults.DETECTOR) == hub.Checkpoint(defaults.DETECTOR, folder, revision)
    assert hub.find(defaults.DETECTOR).folder == folder
    (folder / "merges.txt").unlink()
    assert hub.find(defaults.DETECTOR) is None
