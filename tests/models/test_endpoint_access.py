"""These only parse URLs: nothing is sent."""

import os

import pytest

from finename.models.lmms.endpoint_access import Access
from finename.models.lmms.lmm import LmmUnusable

LOCAL = "http://localhost:11434/v1"
GEMINI = "https://generativelanguage.googleapis.com/v1beta/openai"


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    "typed",
    [f"{LOCAL}/", f" {LOCAL}\n", f"{LOCAL}/chat/completions/", "HTTP://LocalHost:11434/v1"],
)
def test_a_url_is_tidied(typed):
    assert Access.from_url(typed).url == LOCAL


def test_an_api_version_is_kept_apart():
    access = Access.from_url(f"{LOCAL}/chat/completions?api-version=2024-10-21")
    assert (access.url, access.query) == (LOCAL, {"api-version": "2024-10-21"})


@pytest.mark.parametrize(
    "typed", ["", "localhost:11434/v1", "ftp://localhost", "http://", "http://localhost:port/v1"]
)
def test_a_malformed_url_gets_an_example(typed):
    with pytest.raises(LmmUnusable, match="must look like"):
        Access.from_url(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "http://me:secret@localhost/v1",
        f"{LOCAL}?key=secret",
        "http://localhost/sk-secret0123456789abcdef/v1",
        "http://localhost/my-own-secret/v1",
    ],
)
def test_a_key_in_the_url_is_refused_and_not_repeated(typed, monkeypatch):
    monkeypatch.setenv("FINENAME_API_KEY", "my-own-secret")
    with pytest.raises(LmmUnusable, match="put the key in FINENAME_API_KEY") as raised:
        Access.from_url(typed)
    assert "secret" not in str(raised.value)


def test_each_key_goes_only_where_it_belongs(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    without = Access.from_url(GEMINI)
    assert (without.key, without.needs_key, without.key_variable) == (None, True, "GEMINI_API_KEY")

    monkeypatch.setenv("GEMINI_API_KEY", "for-gemini\n")
    assert Access.from_url(GEMINI).key == "for-gemini"
    assert Access.from_url(LOCAL).key == "for-openai"
    assert Access.from_url("https://generativelanguage.googleapis.com.example").key != "for-gemini"

    monkeypatch.setenv("FINENAME_API_KEY", "for-any")
    assert Access.from_url(GEMINI).key == Access.from_url(LOCAL).key == "for-any"
    assert "for-any" not in repr(Access.from_url(LOCAL))


def test_a_key_that_no_header_can_carry_is_refused(monkeypatch):
    monkeypatch.setenv("FINENAME_API_KEY", "abc…def")
    with pytest.raises(LmmUnusable, match="copy it again"):
        Access.from_url(LOCAL)
