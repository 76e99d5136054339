import pytest

from finename.photos.folder import open_folder


@pytest.mark.parametrize(("typed", "meant"), [("~photos", "~photos"), ("~/photos", "home/photos")])
def test_a_tilde_is_expanded_only_where_it_names_a_home(tmp_path, monkeypatch, typed, meant):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert open_folder(typed).local_path == tmp_path.resolve() / meant
