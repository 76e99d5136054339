"""What an endpoint's errors mean. Every provider's wording is known here, and only here."""

import json
import re
import textwrap
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from finename.models.lmms.endpoint_access import Access
from finename.models.lmms.endpoint_format import Quirk

LONGEST_WAIT_SECONDS = 120

# Gemini reports a bad key under 400.
_BAD_KEY = re.compile(r"api[ _]key[ _](not valid|invalid|expired)|(valid|incorrect) api.key", re.I)
# Not "exceeded your current quota": Gemini says that of a limit that lifts within the minute.
_NO_CREDIT = re.compile(r"insufficient[ _](quota|credit|balance)|credit balance|billing_", re.I)
_DAILY_QUOTA = re.compile(r"PerDay|per-day")
_MODERATED = re.compile(
    r"moderation|flagged|guardrail|content.(filter|policy|management)|inappropriate content", re.I
)
# GPT-5 reports as an error that its reasoning took all the tokens, or that it would.
_OUT_OF_TOKENS = re.compile(r"could not finish the message|tokens.{0,20}below minimum", re.I)
_LIMIT = re.compile(r"max_?\w*tokens|context (length|window|size)|max_model_len", re.I)
_TOO_LARGE = re.compile(r"too large|exceed|(greater|less) than|at most|range|maximum|<=| > ", re.I)
_UNKNOWN_MODEL = re.compile(
    r"model\b.{0,120}(not found|not exist)|model_not_found|not a valid model|server is pinned"
    r"|(unknown|invalid|no such) model",
    re.I,
)
_NO_IMAGES = re.compile(
    r"not support (image|vision|multimodal)|image_url is only supported|not a multi-?modal"
    r"|image inputs? (is|are) not supported|that support image|data required for image input"
    r"|unknown variant .image_url",
    re.I,
)
_REFUSED_FIELD = re.compile(
    r"support|unknown|unrecogni[sz]ed|unexpected|not permitted|instead", re.I
)
_SCHEMA = re.compile(r"response_format|schema|structured|json mode|grammar", re.I)
_NO_CHOICES = re.compile(r'\A(?!.*"choices"\s*:\s*\[\s*\{).*"chat\.completion"', re.DOTALL)
_GEMINI_DELAY = re.compile(r'retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s')


@dataclass(eq=False)
class Fault(Exception):  # noqa: N818
    """One request that brought no completion, and what to do about it.

    With a `quirk`, ask again with it. Otherwise retry up to `retries` times, after `wait` seconds
    if the server named a time, or else a pause that starts at `backoff` and doubles. When that is
    over, a `fatal` fault ends the run, and any other fails this call alone. One that
    is `lasting` refuses the request itself, so a later run would fare no better.
    """

    message: str
    fatal: bool = False
    lasting: bool = False
    quirk: Quirk | None = None
    retries: int = 0
    wait: float | None = None
    backoff: float = 0.5


def is_out_of_tokens(text: str) -> bool:
    """Whether an error's body says no more than a reply that was cut off would."""
    return bool(_OUT_OF_TOKENS.search(_wording(_error_in(text))))


def diagnose(
    status: int,
    headers: Mapping[str, str],
    text: str,
    sent: Mapping[str, Any],
    access: Access,
    *,
    has_answered: bool,
) -> Fault:
    """Explain a response that holds no completion, given the body that was `sent`."""
    error = _error_in(text)
    # OpenRouter sends an error under 200, with the real status inside.
    if status == 200 and isinstance(error, dict) and str(error.get("code")).isdecimal():
        status = int(error["code"])
    said = access.redact(_wording(error))
    quote = f' ("{textwrap.shorten(said, 200, placeholder="...").rstrip(".")}")' if said else ""
    subject, model = f"The endpoint {access.url}", sent["model"]

    if status == 401 or _BAD_KEY.search(said):
        # Not quoted, because servers echo parts of the key here.
        problem = "refused the key in" if access.key else "needs a key: put it in"
        return Fault(f"{subject} {problem} {access.key_variable}.", fatal=True)
    wait = _wait_asked_for(headers, text)
    if (status == 402 and wait is None) or _NO_CREDIT.search(text):
        return Fault(f"{subject} says that the account has no credit{quote}.", fatal=True)
    if status in (400, 403) and _MODERATED.search(said):
        return Fault(f"{subject} refused the question by its content filter{quote}.", lasting=True)
    if status == 403:
        return Fault(f"{subject} denied access{quote}: check {access.key_variable}.", fatal=True)
    if _NO_IMAGES.search(said):
        return Fault(f"The model {model} takes no images{quote}: choose one that does.", fatal=True)
    if _UNKNOWN_MODEL.search(said) or (status == 404 and "model" in said.lower()):
        return Fault(f"{subject} does not serve the model {model}{quote}.", fatal=True)

    has_version = re.search(r"/v\d\w*(/|$)", access.url)
    advice = "check the URL" if has_version else f"try {access.url}/v1"
    if status in (404, 405) or 300 <= status < 400:
        return Fault(f"{subject} has no chat completions (HTTP {status}): {advice}.", fatal=True)
    if status == 200 and not error and _NO_CHOICES.search(text):
        return Fault(f"{subject} sent no answer, as a content filter may do.")
    if status == 200 and not error:
        return Fault(f"{subject} sent something other than a chat completion: {advice}.", retries=2)

    if (status == 429 and _DAILY_QUOTA.search(text)) or (wait or 0) > LONGEST_WAIT_SECONDS:
        return Fault(f"{subject} takes no more calls for now{quote}: run again later.", fatal=True)
    message = f"{subject} answered with error {status}{quote}."
    if status == 200:
        message = f"{subject} reported an error{quote}{'' if has_version else f': {advice}'}."
    if status in (402, 429):
        # The pauses add up to more than a minute, the span of most rate limits.
        return Fault(message, retries=6, wait=wait, backoff=1.5)
    quirk = _quirk_behind(status, said, sent, has_answered)
    passing = status in (200, 408, 409) or status >= 500
    return Fault(message, lasting=not passing, quirk=quirk, retries=4 if passing else 0, wait=wait)


def _quirk_behind(
    status: int, said: str, sent: Mapping[str, Any], has_answered: bool
) -> Quirk | None:
    if _LIMIT.search(said) and _TOO_LARGE.search(said):
        return (
            Quirk.HAS_LESS_ROOM if sent.keys() & {"max_tokens", "max_completion_tokens"} else None
        )
    if "max_tokens" in sent and "max_tokens" in said and _REFUSED_FIELD.search(said):
        return Quirk.WANTS_MAX_COMPLETION_TOKENS
    if "temperature" in sent and "temperature" in said.lower():
        return Quirk.REFUSES_TEMPERATURE
    # Some servers name no field. Until one call works, the schema is the likeliest cause.
    unexplained = status in (400, 422) and not has_answered and "image" not in said.lower()
    if "response_format" in sent and (_SCHEMA.search(said) or unexplained):
        return Quirk.REFUSES_SCHEMA
    return None


def _error_in(text: str) -> object:
    """Find the error in a body, wherever this provider puts it."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    if not isinstance(body, dict):
        return None
    with suppress(LookupError, TypeError):  # OpenRouter, when a model fails midway
        return body["choices"][0]["error"]
    return body.get("error") or body.get("detail") or (body if "message" in body else None)


def _wording(error: object) -> str:
    if isinstance(error, list):  # FastAPI's list of invalid fields, which also echoes the request
        return "; ".join(map(_wording, error))
    if isinstance(error, dict):
        # OpenRouter keeps the words of the provider behind it in `metadata.raw`.
        fields = ("message", "loc", "msg", "metadata", "raw")
        return " ".join(filter(None, (_wording(error.get(name)) for name in fields)))
    return "".join(c if c.isprintable() else " " for c in str(error or ""))


def _wait_asked_for(headers: Mapping[str, str], text: str) -> float | None:
    header = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    delay = _GEMINI_DELAY.search(text)
    return float(delay[1]) + 1 if delay else None  # Gemini rounds it down
