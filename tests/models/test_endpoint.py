import socket
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from math import inf

import pytest
import scripted_endpoint as script
from scripted_endpoint import Response, ScriptedEndpoint, answer, error, gemini_error

from finename.models.lmms.caller import reply_key
from finename.models.lmms.endpoint import Endpoint
from finename.models.lmms.lmm import CallFailed, LmmUnusable, OutOfTokens, Question, Reply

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
        answer("◁think▷A pug?◁/think▷Beagle"),
        answer("[THINK]A pug?[/THINK]Beagle"),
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


UNFINISHED = error(
    400,
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens.",
)
MUSING = "The ears hang low, so this could be a basset hound, or perhaps it is a foxhound, or a"


@pytest.mark.parametrize("cut_off", [UNFINISHED, script.no_message("length")])
def test_a_model_that_reasons_in_private_is_given_room_and_keeps_its_schema(connect, cut_off):
    with ScriptedEndpoint(script.reasoning_model(BEAGLE, cut_off=cut_off)) as server:
        endpoint = connect(server.url)
        assert [endpoint.ask(QUESTION).text for _ in range(2)] == ["Beagle"] * 2
    assert len(server.requests) == 4 + 1
    assert all("response_format" in request.body for request in server.requests)
    with ScriptedEndpoint(cut_off) as server, pytest.raises(OutOfTokens):
        connect(server.url).ask(QUESTION)


@pytest.mark.parametrize(
    "whole",
    [answer(f"{MUSING}</think>Beagle"), answer("Beagle", reasoning_content=MUSING), BEAGLE],
)
def test_reasoning_that_is_cut_off_with_no_tag_is_not_the_answer(connect, whole):
    cut_off = answer(MUSING, finish_reason="length")
    with ScriptedEndpoint(lambda request: whole if request.token_limit > 64 else cut_off) as server:
        endpoint = connect(server.url)
        assert [endpoint.ask(QUESTION).text for _ in range(2)] == ["Beagle"] * 2
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "steps",
    [
        [answer(f"Okay, let me look. {MUSING}", finish_reason="length")],
        [answer(MUSING, finish_reason="length", reasoning_content=MUSING)],
        [answer(" ".join(f"Spot {n} is brown." for n in range(99)), finish_reason="length")],
        [answer("Hm.</think>Pug"), answer(MUSING, finish_reason="length")],
    ],
)
def test_reasoning_that_is_cut_off_though_it_had_room_is_no_answer(connect, steps):
    with ScriptedEndpoint(steps) as server:
        endpoint = connect(server.url)
        assert all(endpoint.ask(QUESTION).text == "Pug" for _ in steps[1:])
        with pytest.raises(OutOfTokens):
            endpoint.ask(QUESTION)


@pytest.mark.parametrize("opening", ["It is a beagle. ", "Okay, it is a beagle. "])
def test_a_model_that_is_only_wordy_is_given_room_once_and_keeps_its_limit(connect, opening):
    cut_off, whole = answer(opening * 20, finish_reason="length"), answer(opening * 30)
    with ScriptedEndpoint(lambda request: whole if request.token_limit > 64 else cut_off) as server:
        endpoint = connect(server.url)
        replies = [endpoint.ask(QUESTION) for _ in range(3)]
    assert {(each.text, each.truncated) for each in replies} == {((opening * 20).strip(), True)}
    assert [request.token_limit > 64 for request in server.requests] == [False, True, False, False]


def test_a_small_context_gives_a_reasoning_model_all_the_room_that_it_has(connect):
    def thinks(request):
        return BEAGLE if request.token_limit > 3900 else answer("", finish_reason="length")

    with ScriptedEndpoint(script.small_context(thinks)) as server:
        endpoint = connect(server.url)
        assert [endpoint.ask(QUESTION).text for _ in range(2)] == ["Beagle"] * 2
    assert [request.token_limit for request in server.requests] == [64, 8256, inf, inf]


@pytest.mark.parametrize(
    "said",
    [
        "max_tokens=64 cannot be greater than max_model_len=max_total_tokens=32.",
        "This model's maximum context length is 128 tokens. However, you requested 164 tokens.",
        "max_tokens is too large: 64. This model supports at most 32 completion tokens.",
        "Range of max_tokens should be [1, 32]",
        "`inputs` tokens + `max_new_tokens` must be <= 128.",
    ],
)
def test_a_limit_that_does_not_fit_is_left_out_of_that_call_alone(connect, said):
    with ScriptedEndpoint([error(400, said), BEAGLE]) as server:
        endpoint = connect(server.url)
        assert [endpoint.ask(QUESTION).text for _ in range(2)] == ["Beagle"] * 2
    assert [request.token_limit for request in server.requests] == [64, inf, 64]
    with ScriptedEndpoint(error(400, said)) as server, pytest.raises(CallFailed):
        connect(server.url).ask(QUESTION)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "fault",
    [
        script.no_message("content_filter: PROHIBITED_CONTENT"),
        script.no_message("SAFETY"),
        answer("It is a bea", finish_reason="content_filter"),
        Response(200, {"object": "chat.completion", "choices": []}),
        error(400, "The response was filtered due to Azure OpenAI's content management policy."),
        error(403, "Your input was flagged by moderation"),
    ],
)
def test_a_filtered_reply_fails_alone_with_its_cause(connect, fault):
    with ScriptedEndpoint(fault) as server, pytest.raises(CallFailed, match="content filter"):
        connect(server.url).ask(QUESTION)
    assert len(server.requests) == 1


def test_a_reply_keeps_the_key_under_which_the_release_stored_it():
    identity = Endpoint("llava", "http://127.0.0.1:1/v1").identity
    released = "211e295c7fea564146c12f9bf0e07c465ab28459a1687ab32fb7deb3198f4296"
    assert reply_key(identity, QUESTION) == released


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
    [error(400, "Invalid image"), answer(None)],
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
