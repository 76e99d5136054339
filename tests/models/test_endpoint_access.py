"""Nothing here leaves the process: requests end in a transport that only keeps them."""

import os
import socket
import sys
from functools import partial

import openai
import pytest
from as_a_user import command
from quiz.toy_quiz import build, write_class_folders
from scripted_endpoint import answer

from finename.models.lmms.endpoint import Endpoint
from finename.models.lmms.endpoint_access import Access
from finename.models.lmms.lmm import LmmUnusable, Question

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


@pytest.fixture
def sent(monkeypatch):
    """Every request, each answered with "A"."""
    # The SDK's versions stand on different HTTP libraries.
    libraries = (kind.__module__.partition(".")[0] for kind in openai.DefaultHttpxClient.__mro__)
    requests, http = [], sys.modules[next(name for name in libraries if name != "openai")]

    def keep(request):
        requests.append(request)
        return http.Response(200, json=answer("A").body)

    client = partial(openai.DefaultHttpxClient, transport=http.MockTransport(keep), trust_env=False)
    monkeypatch.setattr(openai, "DefaultHttpxClient", client)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("Used the network."))
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    return requests


@pytest.mark.parametrize(
    ("host", "variable"),
    [
        ("api.together.ai", "TOGETHER_API_KEY"),
        ("ollama.com", "OLLAMA_API_KEY"),
        ("mine.openai.azure.com", "AZURE_OPENAI_API_KEY"),
        ("mine.services.ai.azure.com", "AZURE_OPENAI_API_KEY"),
        ("dashscope-intl.aliyuncs.com", "DASHSCOPE_API_KEY"),
        ("mine.cn-beijing.maas.aliyuncs.com", "DASHSCOPE_API_KEY"),
    ],
)
def test_a_services_own_variable_comes_first_and_goes_to_it_alone(host, variable, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    access = Access.from_url(f"https://{host}/v1")
    assert access.key == "for-openai"
    assert access.notice.endswith(
        f"OPENAI_API_KEY is sent to {host}: to send another, set {variable}."
    )

    monkeypatch.setenv(variable, "its-own")
    assert Access.from_url(f"https://{host}/v1").key == "its-own"
    for other in (f"{host}.example", "notollama.com", "mine.oss-cn-beijing.aliyuncs.com"):
        assert Access.from_url(f"https://{other}/v1").key == "for-openai"


@pytest.mark.parametrize(
    ("url", "is_openai", "notices"),
    [
        ("https://api.openai.com/v1", True, 0),
        ("https://eu.api.openai.com/v1", True, 0),
        ("https://api.openai.com.example/v1", False, 1),
        ("https://mine.openai.azure.com/openai/v1", False, 1),
        ("http://[::1]:8000/v1", False, 0),
        (LOCAL, False, 0),
    ],
)
def test_openais_headers_go_to_openai_alone(sent, monkeypatch, url, is_openai, notices):
    monkeypatch.setenv("OPENAI_ORG_ID", "private-org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private-project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: Bearer private")
    sent_before_each_note = []
    endpoint = Endpoint("any", url, note=lambda _: sent_before_each_note.append(len(sent)))

    assert [endpoint.ask(Question("Which?")).text for _ in range(2)] == ["A", "A"]

    assert sent_before_each_note == [0] * notices
    for headers in (request.headers for request in sent):
        assert headers["host"] == url.split("/")[2]
        if is_openai:
            assert headers["openai-organization"] == "private-org"
        else:
            assert "private" not in " ".join(headers.values())
            assert headers["authorization"] == "Bearer for-openai"


def test_a_command_says_once_which_key_it_sends_where(sent, tmp_path):
    quiz = build(write_class_folders(tmp_path / "breeds", each=1), tmp_path / "pets.tsv")

    said = command("quiz", "run", quiz, "--lmm", "any", "--lmm-url", "http://lab.example/v1").err

    assert said.count("The key in OPENAI_API_KEY is sent to lab.example, unencrypted") == 1
    assert "for-openai" not in said
    assert len(sent) == 7
