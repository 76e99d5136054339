"""An LMM behind a chat-completions endpoint: OpenAI, Gemini, Ollama, vLLM and the rest."""

import json
import random
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import openai
from pydantic import ValidationError

from finename.models.lmms.endpoint_access import Access
from finename.models.lmms.endpoint_faults import Fault, diagnose
from finename.models.lmms.endpoint_format import Completion, Quirk, request_body
from finename.models.lmms.lmm import CallFailed, LmmUnusable, OutOfTokens, Question, Reply

_CONNECT_SECONDS = 10.0


class Endpoint:
    """Asks `model` at the base `url`, such as `http://localhost:11434/v1`.

    The key comes from the environment. `timeout` is the most seconds to wait for one response,
    and `sleep` makes the pause before a retry. Nothing is sent until the first `ask`.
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
    ) -> None:
        if concurrency < 1:
            raise LmmUnusable(f"The number of calls at once must be at least 1, not {concurrency}.")
        self._access = Access.from_url(url)
        self._model = model
        self._temperature = float(temperature)
        self._timeout = timeout
        self._sleep = sleep
        self._lock = threading.Lock()
        self._quirks: frozenset[Quirk] = frozenset()
        self._has_answered = False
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
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, question: Question) -> Reply:
        """Answer, or raise `CallFailed` or `LmmUnusable`."""
        access = self._access
        if access.needs_key and not access.key:
            raise LmmUnusable(
                f"The endpoint {access.url} needs a key: put it in {access.key_variable}."
            )
        quirks = self._quirks
        completions = [self._complete(question, quirks)]
        first = completions[0]
        # With fewer characters than it was allowed tokens, the rest went on reasoning.
        starved = first.truncated and len(first.text) < question.max_tokens
        if starved and Quirk.THINKS_FIRST not in quirks:
            try:
                completions.append(self._complete(question, self._quirks | {Quirk.THINKS_FIRST}))
            except CallFailed:
                if not first.text:
                    raise

        last = completions[-1]
        if not last.text and not last.truncated:
            cause = f"its reply was empty (finish reason: {access.redact(str(last.finish_reason))})"
            raise CallFailed(f"The model {self._model} gave no answer: {cause}.")
        usages = [completion.usage for completion in completions if completion.usage]
        reply = Reply(
            text=access.redact_reply(last.text),
            truncated=last.truncated,
            prompt_tokens=_total(usage.prompt_tokens for usage in usages),
            completion_tokens=_total(usage.completion_tokens for usage in usages),
        )
        if not last.text:
            raise OutOfTokens(self._model, reply)
        return reply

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
                    self._quirks |= quirks
                    self._has_answered = True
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
                if completion.finish_reason != "error":
                    return completion
        raise diagnose(
            response.status_code,
            response.headers,
            response.text,
            body,
            self._access,
            has_answered=self._has_answered,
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
