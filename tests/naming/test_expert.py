"""The expert and its prompts, through a real caller and endpoint."""

from types import SimpleNamespace

import pytest
from scripted_endpoint import (
    DROP,
    HANG,
    SERVER_ERROR,
    ScriptedEndpoint,
    answer,
    error,
    named,
    one_image_only,
    profiled,
    rate_limited,
)

from finename.models.lmms.caller import Caller
from finename.models.lmms.endpoint import Endpoint
from finename.models.lmms.lmm import CallFailed, LmmUnusable
from finename.naming.namers.asking import NamingLmm, Profile
from finename.naming.namers.from_lists import LexiconNamer
from finename.naming.namers.from_photos import LmmNamer
from finename.progress import Progress

PHOTOS = [b"Barn owl", b"Mute swan", b"Common eider"]
BIRDS = Profile("bird", "species", "ornithologist")


class Store(dict):
    put = dict.__setitem__


class Notes(Progress):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def hire(notes, monkeypatch):
    monkeypatch.setenv("FINENAME_API_KEY", "test")
    store = Store()

    def hire(server, max_calls=99, **options):
        return NamingLmm(Caller(Endpoint("model", server.url), store, max_calls), notes, **options)

    return hire


def birder(request):
    if request.asks_for_profile:
        return profiled("bird", "species", "ornithologist")
    (photo,) = request.images
    return error(400, "Invalid image") if photo == b"broken" else named(photo.decode())


def test_one_call_for_the_profile_and_one_for_each_photo(hire, notes):
    with ScriptedEndpoint(birder) as server:
        expert = hire(server)
        assert expert.profile(PHOTOS) == BIRDS
        namings = dict(expert.name(BIRDS, [*PHOTOS, b"broken"]))
    assert [namings[n].names for n in range(3)] == [(photo.decode(),) for photo in PHOTOS]
    assert isinstance(namings[3], CallFailed)
    assert (server.requests[0].images, len(server.requests), notes.said) == (PHOTOS, 5, [])


@pytest.mark.parametrize(
    ("style", "words"),
    [
        ("bare", []),
        ("category", ["bird", "species"]),
        ("expert", ["bird", "species", "ornithologist"]),
    ],
)
def test_each_style_uses_its_share_of_the_profile(hire, style, words):
    with ScriptedEndpoint(birder) as server:
        expert = hire(server, style=style)
        expert.profile(PHOTOS)
        list(expert.name(BIRDS, PHOTOS[:1]))
    assert len(server.requests) == (1 if style == "bare" else 2)
    prompt = server.requests[-1].prompt
    assert [word for word in ("bird", "species", "ornithologist") if word in prompt] == words


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("This is a **Barn Owl**, perched on a post.", ("Barn Owl",)),
        ('{"colour": "white", "confidence": "high"}', ()),
    ],
)
def test_a_reply_that_ignores_the_schema_is_checked_here(hire, content, names):
    with ScriptedEndpoint(answer(content)) as server:
        ((_, naming),) = hire(server).name(BIRDS, PHOTOS[:1])
    (request,) = server.requests
    assert "response_format" in request.body
    assert (naming.names, naming.reply) == (names, content)


def test_a_partial_profile_is_noted_and_used(hire, notes):
    with ScriptedEndpoint([answer('{"category": "bird"}'), birder]) as server:
        expert = hire(server)
        list(expert.name(expert.profile(PHOTOS), PHOTOS[:1]))
    assert "no unit or expert" in notes.said[0]
    assert server.requests[-1].prompt.startswith("Exactly which kind of bird")


def test_a_server_that_takes_one_image_still_gives_a_profile_once(hire):
    with ScriptedEndpoint(one_image_only(birder)) as server:
        assert hire(server).profile(PHOTOS) == hire(server).profile(PHOTOS) == BIRDS
    assert [len(request.images) for request in server.requests] == [3, 1]


def test_a_server_that_takes_nothing_ends_the_run_at_the_profile(hire):
    with ScriptedEndpoint(error(400, "Invalid image")) as server, pytest.raises(LmmUnusable):
        hire(server).profile(PHOTOS)


def test_a_refused_photo_spoils_only_its_profile(hire, notes):
    def squeamish(request):
        return error(400, "Invalid image") if b"broken" in request.images else named("Smew")

    with ScriptedEndpoint(squeamish) as server:
        expert = hire(server)
        assert expert.profile([b"broken"]) == Profile()
        namings = dict(expert.name(Profile(), [b"broken", *PHOTOS]))
    assert [namings[n].names for n in (1, 2, 3)] == [("Smew",)] * 3
    assert "Invalid image" in notes.said[0]


def test_nothing_is_asked_past_the_budget(hire):
    with ScriptedEndpoint(birder) as server:
        expert = hire(server, max_calls=0)
        assert (expert.profile(PHOTOS), list(expert.name(BIRDS, PHOTOS))) == (Profile(), [])
    assert not server.requests


def test_the_hint_and_the_checklist_are_quoted_as_data(hire):
    with ScriptedEndpoint(birder) as server:
        expert = hire(server, about='birds of\n"Rømø"', checklist=["Barn owl", "Smew"])
        list(expert.name(expert.profile(PHOTOS), PHOTOS[:1]))
    assert all(r'"birds of \"Rømø\""' in request.prompt for request in server.requests)
    assert '["Barn owl", "Smew"]' in server.requests[-1].prompt


def test_a_long_checklist_is_left_out_with_a_note(hire, notes):
    with ScriptedEndpoint(birder) as server:
        list(hire(server, checklist=[f"Gull {n}" for n in range(2000)]).name(BIRDS, PHOTOS[:1]))
    assert "Gull" not in server.requests[0].prompt
    assert "2,000 names is too long" in notes.said[0]


@pytest.mark.parametrize(
    ("fault", "failed_calls"),
    [
        (SERVER_ERROR, 1),
        (HANG, 1),
        (DROP, 1),
        (rate_limited(1), 1),
        (error(400, "Invalid image"), 0),
        (error(403, "The input was flagged"), 0),
        (answer(""), 0),
        (answer("{?"), 0),
    ],
)
def test_a_photo_counts_as_failed_while_asking_again_may_mend_it(notes, fault, failed_calls):
    faults = {PHOTOS[1]: fault}
    with ScriptedEndpoint(lambda request: faults.get(request.images[0], birder)) as server:
        timeout = 3 if fault is HANG else 30
        endpoint = Endpoint("model", server.url, timeout=timeout, sleep=lambda _: None)
        caller, album = Caller(endpoint, Store(), 4), SimpleNamespace(jpeg=PHOTOS.__getitem__)
        expert = NamingLmm(caller, notes, style="bare")
        namer = LmmNamer(LexiconNamer(None, None, notes), album, expert, caller, notes)

        namer.name([0, 1], [])
        assert namer.failed_calls == failed_calls
        faults.clear()
        assert list(namer.name([1, 0, 2], [])) in ([1, 0], [0, 1])  # The budget ends before 2.
        assert namer.failed_calls == 0
