"""The bodies of chat-completions requests and responses."""

import base64
import re
from enum import Enum, auto
from typing import Any

from pydantic import BaseModel, Field

from finename.models.lmms.lmm import REASONING_TOKENS, Question, without_reasoning

# Gemini adds its own reason to OpenAI's word, and gateways pass that reason on alone.
_FILTERED = re.compile(r"content_filter|safety|prohibited|blocklist|recitation|spii", re.I)


class Quirk(Enum):
    """A way in which an endpoint needs the usual request changed."""

    WANTS_MAX_COMPLETION_TOKENS = auto()
    REFUSES_TEMPERATURE = auto()
    REFUSES_SCHEMA = auto()
    THINKS_FIRST = auto()
    HAS_LESS_ROOM = auto()


def request_body(
    model: str, question: Question, temperature: float, quirks: frozenset[Quirk]
) -> dict[str, Any]:
    """Build the smallest body that asks `question`: several servers refuse any unknown field."""
    # Ollama takes images as data URLs only.
    urls = [f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" for jpeg in question.images]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    content = [*images, {"type": "text", "text": question.prompt}] if images else question.prompt
    body: dict[str, Any] = {"model": model, "messages": [{"role": "user", "content": content}]}

    # Ollama knows only `max_tokens`, and OpenAI's reasoning models only the other.
    limit = "max_completion_tokens" if Quirk.WANTS_MAX_COMPLETION_TOKENS in quirks else "max_tokens"
    # Given no limit, a server allows what is left of its context, which only it can count.
    if Quirk.HAS_LESS_ROOM not in quirks:
        body[limit] = question.max_tokens + REASONING_TOKENS * (Quirk.THINKS_FIRST in quirks)
    if Quirk.REFUSES_TEMPERATURE not in quirks:
        body["temperature"] = temperature
    if question.json_schema is not None and Quirk.REFUSES_SCHEMA not in quirks:
        schema = {"name": "answer", "strict": True, "schema": dict(question.json_schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None


class _Choice(BaseModel):
    # Gemini sends none where it filtered the reply, or was still reasoning.
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    """The parts of a response that matter. The SDK's own type checks nothing."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @classmethod
    def out_of_tokens(cls) -> "Completion":
        return cls(choices=[_Choice(finish_reason="length")])

    @property
    def is_error(self) -> bool:
        return self.finish_reason == "error" or not (self.choices[0].message or self.finish_reason)

    @property
    def text(self) -> str:
        """The answer, without reasoning. A refusal is an answer too."""
        # Some servers repeat unfinished reasoning as the content.
        is_repeated = self.truncated and self._content == self._reasoning
        return "" if is_repeated else without_reasoning(self._content)

    @property
    def sets_reasoning_apart(self) -> bool:
        return bool(self._reasoning) or self.text != self._content

    @property
    def finish_reason(self) -> str | None:
        return self.choices[0].finish_reason

    @property
    def truncated(self) -> bool:
        return (self.finish_reason or "").lower() in ("length", "model_length", "max_tokens")

    @property
    def filtered(self) -> bool:
        return bool(_FILTERED.search(self.finish_reason or ""))

    @property
    def _content(self) -> str:
        message = self.choices[0].message or _Message()
        content = message.content or message.refusal or ""
        if isinstance(content, list):
            content = "".join(part.text for part in content if part.type == "text")
        return content.strip()

    @property
    def _reasoning(self) -> str:
        message = self.choices[0].message or _Message()
        return str(message.reasoning or message.reasoning_content or "").strip()
