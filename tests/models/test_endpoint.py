import socket
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
import scripted_endpoint as script
from scripted_endpoint import Response, ScriptedEndpoint, answer, error, gemini_error

from finename.models.lmms.endpoint import Endpoint
from finename.models.lmms.lmm import CallFailed, LmmUnusable, Question, Reply

KEY = "correct-horse-battery"
QUESTION = Question("Which breed?", (b"\xff\xd8photo",), {"type": "object"}, max_tokens=64)
BEAGLE = answer("Beagle")


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("FINENAME_API_KEY", KEY)


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def connect(pauses):
    return lambda url, **options: Endpoint("llava", url, sleep=pauses.append, **options)


def test_the_request_is_minimal_and_the_reply_carries_its_usage(connect):
    with ScriptedEndpoint(script.gemini(BEAGLE)) as server:
        reply = connect(server.url).ask(QUESTION)
    assert reply == Reply("Beagle", False, 100, 10)
    (request,) = server.requests
    assert set(request.body) == {
        "model",
        "messages",
        "max_tokens",
        "temperature",
        "response_format",
    }
    assert (request.body["temperature"], request.token_limit, request.key) == (0, 64, KEY)
    assert (request.prompt, request.images) == ("Which breed?", [b"\xff\xd8photo"])
    image_part = request.body["messages"][0]["content"][0]
    assert image_part["image_url"]["url"].startswith("data:image/jpeg;base64,")


def test_a_keyless_server_needs_no_key(connect, monkeypatch):
    monkeypatch.delenv("FINENAME_API_KEY")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ScriptedEndpoint([BEAGLE, script.wrong_key]) as server:
        endpoint = connect(server.url)
        assert endpoint.ask(QUESTION).text == "Beagle"
        with pytest.raises(LmmUnusable, match="needs a key: put it in FINENAME_API_KEY"):
            endpoint.ask(QUESTION)


def test_identity_follows_url_model_and_temperature_alone():
    url = "http://127.0.0.1:1/v1"
    identity = Endpoint("a", url).identity
    assert (
        Endpoint("a", f"{url}/chat/completions", concurrency=9, temperature=0).identity == identity
    )
    others = [Endpoint("b", url), Endpoint("a", f"{url}beta"), Endpoint("a", url, temperature=1)]
    assert identity not in [other.identity for other in others]
    assert KEY not in identity


def test_a_reasoning_models_quirks_are_learned_once(connect):
    with ScriptedEndpoint(script.reasoning_model(BEAGLE)) as server:
        endpoint = connect(server.url)
        assert endpoint.ask(QUESTION) == Reply("Beagle", False, 200, 20)  # both were paid for
        assert len(server.requests) == 4
        with ThreadPoolExecutor(4) as pool:
            assert {reply.text for reply in pool.map(endpoint.ask, [QUESTION] * 8)} == {"Beagle"}
    assert len(server.requests) == 4 + 8
    assert "response_format" in server.requests[-1].body


@pytest.mark.parametrize(
    "step",
    [
        script.only_fields("max_tokens", "temperature", then=BEAGLE),
        lambda request: (
            error(400, "Invalid argument") if "response_format" in request.body else BEAGLE
        ),
    ],
)
def test_a_refused_schema_is_dropped_for_good(connect, step):
    with ScriptedEndpoint(step) as server:
        endpoint = connect(server.url)
        assert [endpoint.ask(QUESTION).text for _ in range(2)] == ["Beagle"] * 2
    assert ["response_format" in request.body for request in server.requests] == [
        True,
        False,
        False,
    ]


def test_a_guess_that_did_not_help_is_forgotten(connect):
    with ScriptedEndpoint([error(400, "Bad request")] * 2 + [BEAGLE]) as server:
        endpoint = connect(server.url)
        with pytest.raises(CallFailed, match=r'error 400 \("Bad request"\)'):
            endpoint.ask(QUESTION)
        endpoint.ask(QUESTION)
    assert "response_format" in server.requests[-1].body


@pytest.mark.parametrize(
    "response",
    [
        answer("Beagle", reasoning="A pug?"),
        answer("Beagle", reasoning_content="A pug?"),
        answer("<think>A pug?\nNo.</think>\n\nBeagle"),
        answer("A pug? No.</think>Beagle"),
        answer([{"type": "thinking", "thinking": "A pug?"}, {"type": "text", "text": "Beagle"}]),
    ],
)
def test_reasoning_is_not_the_answer(connect, response):
    with ScriptedEndpoint(response) as server:
        assert connect(server.url).ask(QUESTION).text == "Beagle"


@pytest.mark.parametrize("content", [None, "", "<think>A pug, or"])
def test_truncation_with_no_answer_is_retried_with_room_and_then_fails(connect, content):
    with (
        ScriptedEndpoint(answer(content, finish_reason="length")) as server,
        pytest.raises(CallFailed, match="all its tokens on reasoning"),
    ):
        connect(server.url).ask(QUESTION)
    assert [request.token_limit > 8000 for request in server.requests] == [False, True]


def test_a_long_answer_that_was_cut_off_is_a_reply(connect):
    with ScriptedEndpoint(answer("It is a beagle. " * 20, finish_reason="length")) as server:
        assert connect(server.url).ask(QUESTION).truncated
    assert len(server.requests) == 1


def test_a_larger_limit_that_is_refused_is_not_kept(connect):
    too_large = error(400, "'max_tokens' or 'max_completion_tokens' is too large: 8256.")
    with ScriptedEndpoint([answer("Bea", finish_reason="length"), too_large, BEAGLE]) as server:
        endpoint = connect(server.url)
        assert [endpoint.ask(QUESTION).text for _ in range(2)] == ["Bea", "Beagle"]
    assert server.requests[-1].body["max_tokens"] == 64


@pytest.mark.parametrize(
    "fault",
    [
        script.SERVER_ERROR,
        script.BAD_GATEWAY,
        script.NOT_JSON,
        script.DROP,
        script.error_under_200(502, "Provider returned error"),
        Response(200, {"choices": []}),
        Response(200, b'{"choices": [{"mess'),
        answer("Bea", finish_reason="error"),
        gemini_error(429, "You exceeded your current quota, check your plan and billing details."),
    ],
)
def test_a_passing_fault_is_retried_and_a_lasting_one_fails_the_call(connect, pauses, fault):
    with ScriptedEndpoint([fault, fault, BEAGLE, fault]) as server:
        endpoint = connect(server.url)
        assert endpoint.ask(QUESTION).text == "Beagle"
        assert 0 < pauses[0] < pauses[1]
        with pytest.raises(CallFailed):
            endpoint.ask(QUESTION)


def test_the_wait_that_a_server_asks_for_is_honoured(connect, pauses):
    steps = [
        script.rate_limited(7),
        lambda _: script.rate_limited(formatdate(time.time() + 100, usegmt=True)),
        gemini_error(429, "Quota exceeded.", details=[{"retryDelay": "37s"}]),
        BEAGLE,
    ]
    with ScriptedEndpoint(steps) as server:
        connect(server.url).ask(QUESTION)
    assert pauses == [7, pytest.approx(100, abs=30), 38]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (script.wrong_key, "refused the key in FINENAME_API_KEY"),
        (gemini_error(400, "API key not valid. Please pass a valid API key."), "refused the key"),
        (script.NO_CREDIT, "no credit"),
        (error(402, "Add funds"), "no credit"),
        (script.error_under_200(402, "Add funds"), "no credit"),
        (error(400, "Your credit balance is too low to access the API."), "no credit"),
        (error(403, "Country not supported"), "denied access"),
        (script.UNKNOWN_MODEL, "does not serve the model llava"),
        (script.NO_IMAGES, "takes no images"),
        (error(404, "No endpoints found that support image input"), "takes no images"),
        (script.rate_limited(3600), "run again later"),
        (gemini_error(429, "Quota", details=[{"quotaId": "RequestsPerDay"}]), "run again later"),
        (Response(307, b"", {"Location": "/v1/chat/completions"}), "HTTP 307"),
    ],
)
def test_a_fault_that_no_retry_can_mend_stops_at_once(connect, fault, message):
    with ScriptedEndpoint(fault) as server, pytest.raises(LmmUnusable, match=message):
        connect(server.url).ask(QUESTION)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        error(403, "Your input was flagged by moderation"),
        error(400, "Invalid image"),
        answer(None, finish_reason="content_filter"),
    ],
)
def test_a_refused_photo_fails_alone_with_no_retry(connect, fault):
    with ScriptedEndpoint(fault) as server, pytest.raises(CallFailed):
        connect(server.url).ask(QUESTION)
    assert len(server.requests) == 1


def test_a_hang_ends_at_the_timeout(connect):
    with ScriptedEndpoint(script.HANG) as server, pytest.raises(CallFailed, match="did not answer"):
        connect(server.url, timeout=0.2).ask(QUESTION)


def test_a_dead_endpoint_is_unusable(connect):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(LmmUnusable, match="cannot be reached"):
            connect(f"http://127.0.0.1:{reserved.getsockname()[1]}/v1").ask(QUESTION)


def test_a_missing_v1_is_suggested(connect):
    with ScriptedEndpoint(BEAGLE) as server, pytest.raises(LmmUnusable, match=f"try {server.url}"):
        connect(server.url.removesuffix("/v1")).ask(QUESTION)


@pytest.mark.parametrize("status", [200, 400, 401, 403, 404, 429, 500])
@pytest.mark.parametrize("secret", [KEY, "hunter2"])
def test_an_echoed_key_is_never_shown(connect, monkeypatch, status, secret):
    monkeypatch.setenv("FINENAME_API_KEY", secret)
    with (
        ScriptedEndpoint(error(status, f"Bad header:\nBearer {secret}")) as server,
        pytest.raises((CallFailed, LmmUnusable)) as raised,
    ):
        connect(server.url).ask(QUESTION)
    assert secret not in "".join(traceback.format_exception(raised.value))
    assert "\n" not in str(raised.value)


def test_a_key_echoed_in_a_reply_is_not_returned(connect):
    with ScriptedEndpoint(answer(f"You sent {KEY}")) as server:
        assert connect(server.url).ask(QUESTION).text == "You sent [key]"
