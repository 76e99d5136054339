"""A real chat-completions server on 127.0.0.1 that answers, or fails, as a test tells it to.

    with ScriptedEndpoint([rate_limited(1), answer("Beagle")]) as server:
        Endpoint("model", server.url).ask(question)

A script is a response, a function from a `Request` to a response, or a list of those, which is
played in order with its last step repeating.
"""

import base64
import json
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict

    @property
    def key(self) -> str:
        return self.headers.get("authorization", "").removeprefix("Bearer ")

    @property
    def prompt(self) -> str:
        return "".join(part.get("text", "") for part in self._parts)

    @property
    def images(self) -> list[bytes]:
        urls = [part["image_url"]["url"] for part in self._parts if "image_url" in part]
        return [base64.b64decode(url.removeprefix("data:image/jpeg;base64,")) for url in urls]

    @property
    def token_limit(self) -> float:
        return self.body.get("max_tokens") or self.body.get("max_completion_tokens", math.inf)

    @property
    def asks_for_profile(self) -> bool:
        return '"category"' in self.prompt

    @property
    def _parts(self) -> list[dict]:
        content = self.body["messages"][-1]["content"]
        return [{"text": content}] if isinstance(content, str) else content


@dataclass(frozen=True)
class Response:
    status: int
    body: object  # bytes are sent as they are, and anything else as JSON
    headers: dict[str, str] = field(default_factory=dict)


Step = Response | Callable[[Request], "Step"]


def answer(content, *, finish_reason="stop", **message) -> Response:
    """A completion. Keywords such as `reasoning` become fields of its message."""
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    return Response(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def named(common_name: str, scientific_name: str = "") -> Response:
    return answer(json.dumps({"common_name": common_name, "scientific_name": scientific_name}))


def profiled(category: str, unit: str, expert: str) -> Response:
    return answer(json.dumps({"category": category, "unit": unit, "expert": expert}))


def error(status: int, message: str, **fields) -> Response:
    return Response(status, {"error": {"message": message, **fields}})


def gemini_error(status: int, message: str, **fields) -> Response:
    return Response(status, [{"error": {"code": status, "message": message, **fields}}])


def error_under_200(code: int, message: str) -> Response:
    return error(200, message, code=code)


def rate_limited(retry_after: object) -> Response:
    body = {"error": {"message": "Rate limit reached.", "code": "rate_limit_exceeded"}}
    return Response(429, body, {"Retry-After": str(retry_after)})


def wrong_key(request: Request) -> Response:
    return error(401, f"Incorrect API key provided: {request.key}.", code="invalid_api_key")


HANG = Response(0, "send nothing until the server is closed")
DROP = Response(0, "close the connection")
NOT_JSON = Response(200, b"<html><h1>Welcome</h1></html>", {"Content-Type": "text/html"})
BAD_GATEWAY = Response(502, b"<html>502 Bad Gateway</html>", {"Content-Type": "text/html"})
SERVER_ERROR = error(500, "The server had an error while processing your request.")
NO_CREDIT = error(429, "You exceeded your current quota.", code="insufficient_quota")
UNKNOWN_MODEL = error(404, 'model "llava" not found, try pulling it first')
NO_IMAGES = error(400, "this model does not support image input")


def gemini(then: Step) -> Step:
    """Answers 400 to `seed`, with an array for the error body."""
    refusal = gemini_error(400, 'Invalid JSON payload received. Unknown name "seed".')
    return lambda request: refusal if "seed" in request.body else then


def only_fields(*known: str, then: Step) -> Step:
    """Answers 422 to any other field, as `transformers serve` does."""

    def step(request):
        unknown = request.body.keys() - {"model", "messages", *known}
        refusal = Response(422, {"detail": f"Unexpected fields in the request: {unknown}"})
        return refusal if unknown else then

    return step


def reasoning_model(then: Step, *, thinks_for: int = 2000, cut_off: Step | None = None) -> Step:
    """Refuses `max_tokens` and any temperature, and says nothing until it has had its think."""

    def step(request):
        if "max_tokens" in request.body:
            return error(
                400,
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead.",
            )
        if "temperature" in request.body:
            return error(
                400, "Unsupported value: 'temperature' does not support 0 with this model."
            )
        has_room = request.token_limit > thinks_for
        return then if has_room else cut_off or answer("", finish_reason="length")

    return step


def small_context(then: Step, *, tokens: int = 4096) -> Step:
    """Refuses a limit that does not fit beside the prompt, and needs none, as vLLM does."""

    def step(request):
        if (limit := request.body.get("max_tokens", 0)) <= tokens - 100:
            return then
        return error(
            400,
            f"'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum "
            f"context length is {tokens} tokens and your request has 100 input tokens.",
        )

    return step


def no_message(finish_reason: str) -> Response:
    """As Gemini sends where it has nothing to say."""
    return Response(200, {"choices": [{"finish_reason": finish_reason, "index": 0}]})


def one_image_only(then: Step) -> Step:
    refusal = error(400, "At most 1 image(s) may be provided in one request.")
    return lambda request: refusal if len(request.images) > 1 else then


class ScriptedEndpoint:
    """Serves `script` at `url` inside a `with` block, and keeps the `requests` that came."""

    def __init__(self, script: Step | list[Step]) -> None:
        self._steps = script if isinstance(script, list) else [script]
        self._lock = threading.Lock()
        self.closing = threading.Event()
        self.requests: list[Request] = []

    def __enter__(self) -> "ScriptedEndpoint":
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_) -> None:
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request: Request) -> Response:
        with self._lock:
            step = self._steps[min(len(self.requests), len(self._steps) - 1)]
            self.requests.append(request)
        if request.path.partition("?")[0] != "/v1/chat/completions":
            return Response(404, b"404 page not found", {"Content-Type": "text/plain"})
        while callable(step):
            step = step(request)
        return step


class _Server(ThreadingHTTPServer):
    request_queue_size = 64
    endpoint: ScriptedEndpoint


class _Handler(BaseHTTPRequestHandler):
    def handle(self) -> None:
        # A client that timed out, or was killed, is part of many scripts.
        with suppress(ConnectionError, json.JSONDecodeError):
            super().handle()

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.endpoint.respond(Request(self.path, headers, body))
        if response is HANG:
            self.server.endpoint.closing.wait()
        if response is HANG or response is DROP:
            return
        sent = response.body
        payload = sent if isinstance(sent, bytes) else json.dumps(sent).encode()
        self.send_response(response.status)
        defaults = {"Content-Type": "application/json", "Content-Length": str(len(payload))}
        for name, value in (defaults | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_) -> None:
        """Keep the tests' output clean."""
