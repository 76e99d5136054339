"""An LMM behind a chat-completions endpoint: OpenAI, Gemini, Ollama, vLLM and the rest."""

import json
import random
import re
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import openai
from pydantic import ValidationError

from finename.models.lmms.endpoint_access import Access
from finename.models.lmms.endpoint_faults import Fault, diagnose, is_out_of_tokens
from finename.models.lmms.endpoint_format import Completion, Quirk, request_body
from finename.models.lmms.lmm import CallFailed, LmmUnusable, OutOfTokens, Question, Reply

_CONNECT_SECONDS = 10.0
# How a reply opens: with its answer, or with thoughts on the way to one.
_ANSWERING = re.compile(r"\{|```|\W*([A-Z][.)]|([Tt]he a|A)nswer\b)")
_THINKING_ALOUD = re.compile(
    r"(ok(ay)?|alright|hmm+|so|well|got it|first),|let(.s| me)\b|the user\b|(i|we) need\b"
    r"|thinking process",
    re.I,
)


class Endpoint:
    """Asks `model` at the base `url`, such as `http://localhost:11434/v1`.

    The key comes from the environment. `timeout` is the most seconds to wait for one response,
    and `sleep` makes the pause before a retry. Nothing is sent until the first `ask`, which tells
    `note` of a key that is about to leave this machine.
    """

    def __init__(
        self,
        model: str,
        url: str,
        *,
        concurrency: int = 4,
        temperature: float = 0.0,
        timeout: float = 180.0,
        sleep: Callable[[float], None] = time.sleep,
        note: Callable[[str], None] = lambda _: None,
    ) -> None:
        if concurrency < 1:
            raise LmmUnusable(f"The number of calls at once must be at least 1, not {concurrency}.")
        self._access = Access.from_url(url)
        self._model = model
        self._temperature = float(temperature)
        self._timeout = timeout
        self._sleep = sleep
        self._note, self._notice = note, self._access.notice
        self._lock = threading.Lock()
        self._quirks: frozenset[Quirk] = frozenset()
        # What a request needs besides, to leave room for reasoning.
        self._roomy = frozenset({Quirk.THINKS_FIRST})
        self._has_answered = False
        # What the model's replies have shown of it so far.
        self._thinks_first = self._shows_reasoning = self._is_wordy = False
        self.concurrency = concurrency
        self.identity = json.dumps([self._access.url, model, {"temperature": self._temperature}])
        self._client = openai.OpenAI(
            base_url=self._access.url,
            default_query=self._access.query,
            api_key=self._access.key or "none",  # the SDK insists on one
            timeout=openai.Timeout(timeout, connect=_CONNECT_SECONDS),
            # The SDK would retry an empty account's 429, and would not retry an error under 200.
            max_retries=0,
            # Photos go to the endpoint that the user named, and nowhere that it points to.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                event_hooks={"request": [] if self._access.is_openai else [self._bare_headers]},
            ),
        )

    def ask(self, question: Question) -> Reply:
        """Answer, or raise `CallFailed` or `LmmUnusable`."""
        access = self._access
        if access.needs_key and not access.key:
            raise LmmUnusable(
                f"The endpoint {access.url} needs a key: put it in {access.key_variable}."
            )
        with self._lock:
            if self._notice:
                self._note(self._notice)
                self._notice = None

        answering, paid_for = self._with_room_to_reason(question)
        if answering.filtered or not (answering.text or answering.truncated):
            cause = "a content filter stopped it" if answering.filtered else "its reply was empty"
            reason = access.redact(str(answering.finish_reason))
            raise CallFailed(
                f"The model {self._model} gave no answer: {cause} (finish reason: {reason})."
            )
        usages = [completion.usage for completion in paid_for if completion.usage]
        text = "" if self._is_all_reasoning(answering, question) else answering.text
        reply = Reply(
            text=access.redact_reply(text),
            truncated=answering.truncated,
            prompt_tokens=_total(usage.prompt_tokens for usage in usages),
            completion_tokens=_total(usage.completion_tokens for usage in usages),
        )
        if not reply.text:
            raise OutOfTokens(self._model, reply)
        return reply

    def _with_room_to_reason(self, question: Question) -> tuple[Completion, list[Completion]]:
        """The completion that answers, and all that were paid for.

        Where a chat template opens the tag, reasoning that is cut off looks like a long answer.
        Only asking again with room can tell them apart, and once is enough to know the model.
        """
        has_room = self._thinks_first
        first = self._complete(question, self._quirks | self._roomy if has_room else self._quirks)
        if has_room or not first.truncated:
            return first, [first]
        # With fewer characters than it was allowed tokens, the rest went on reasoning.
        has_reasoned = len(first.text) < question.max_tokens or self._shows_reasoning
        if not has_reasoned and (self._is_wordy or _ANSWERING.match(first.text)):
            return first, [first]
        try:
            second = self._complete(question, self._quirks | self._roomy)
        except CallFailed:
            if self._is_all_reasoning(first, question):
                raise
            self._is_wordy = True
            return first, [first]
        has_reasoned |= self._shows_reasoning or len(second.text) < len(first.text)
        if has_reasoned or self._is_all_reasoning(second, question):
            self._thinks_first = True
            return second, [first, second]
        self._is_wordy = True
        return first, [first, second]

    def _is_all_reasoning(self, completion: Completion, question: Question) -> bool:
        """Where no tag says so, a reply that was cut off is judged by its model and its manner."""
        text = completion.text
        if not text or not completion.truncated or completion.sets_reasoning_apart:
            return not text
        opens_so = not self._is_wordy and bool(_THINKING_ALOUD.match(text))
        # Only reasoning runs on far past the limit, without repeating itself.
        runs_on = len(text) > 10 * question.max_tokens and text.count(text[-80:]) == 1
        return self._shows_reasoning or opens_so or runs_on

    def _complete(self, question: Question, quirks: frozenset[Quirk]) -> Completion:
        """Send `question` until it brings a completion, adapting to refusals on the way."""
        retries = 0
        while True:
            try:
                completion = self._post(
                    request_body(self._model, question, self._temperature, quirks)
                )
            except Fault as fault:
                if fault.quirk:
                    quirks |= {fault.quirk}
                elif retries < fault.retries:
                    # The jitter keeps calls that failed together from returning together.
                    pause = fault.backoff * 2**retries * random.uniform(0.75, 1.0)
                    self._sleep(pause if fault.wait is None else fault.wait)
                    retries += 1
                elif fault.fatal:
                    raise LmmUnusable(fault.message) from None
                else:
                    raise CallFailed(fault.message, is_passing=not fault.lasting) from None
            else:
                # Only a request that worked proves its quirks, so a wrong guess is not kept.
                with self._lock:
                    self._quirks |= quirks - {Quirk.THINKS_FIRST, Quirk.HAS_LESS_ROOM}
                    self._has_answered = True
                    self._shows_reasoning |= completion.sets_reasoning_apart
                    if Quirk.THINKS_FIRST in quirks:
                        self._roomy |= quirks & {Quirk.HAS_LESS_ROOM}
                return completion

    def _post(self, body: dict[str, Any]) -> Completion:
        try:
            response = self._client.chat.completions.with_raw_response.create(**body).http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            raise self._connection_fault(error) from None
        if response.is_success:
            with suppress(ValidationError):
                completion = Completion.model_validate_json(response.content)
                if not completion.is_error:
                    return completion
        if is_out_of_tokens(response.text):
            return Completion.out_of_tokens()
        raise diagnose(
            response.status_code,
            response.headers,
            response.text,
            body,
            self._access,
            has_answered=self._has_answered,
        )

    def _bare_headers(self, request: Any) -> None:  # noqa: ANN401
        """The SDK adds OpenAI's organisation, project and custom headers from the environment."""
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": self._client.user_agent,
                "Authorization": f"Bearer {self._client.api_key}",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                # The SDK reads this back, to know that the response is wanted unparsed.
                "X-Stainless-Raw-Response": "true",
            }
        )

    def _connection_fault(self, error: openai.APIConnectionError) -> Fault:
        subject = f"The endpoint {self._access.url}"
        # By name, because the SDK's versions stand on different HTTP libraries.
        if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError"):
            cause = self._access.redact(str(error.__cause__)) or "timed out"
            return Fault(
                f"{subject} cannot be reached ({cause}): check the URL, and that it is running.",
                fatal=True,
                retries=5 if self._has_answered else 1,  # one that worked may be restarting
            )
        if isinstance(error, openai.APITimeoutError):
            message = f"{subject} did not answer within {self._timeout:g} seconds."
            return Fault(message, retries=1 if self._has_answered else 0)
        return Fault(f"{subject} dropped the connection.", retries=4)


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
