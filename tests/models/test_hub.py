from finename.models import hub


def test_a_folder_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "~model"
    assert hub.find("~model") is None
    folder.mkdir()
    for file in ("config.json", "preprocessor_config.json", "model.safetensors"):
        (folder / file).write_text('{"model_type": "clip"}', encoding="utf-8")

    assert hub.find("~model").model == str(folder.resolve())
