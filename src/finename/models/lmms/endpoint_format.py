"""The bodies of chat-completions requests and responses."""

import base64
from enum import Enum, auto
from typing import Any

from pydantic import BaseModel, Field

from finename.models.lmms.lmm import REASONING_TOKENS, Question, without_reasoning


class Quirk(Enum):
    """A way in which an endpoint needs the usual request changed."""

    WANTS_MAX_COMPLETION_TOKENS = auto()
    REFUSES_TEMPERATURE = auto()
    REFUSES_SCHEMA = auto()
    THINKS_FIRST = auto()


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
    body[limit] = question.max_tokens + (REASONING_TOKENS if Quirk.THINKS_FIRST in quirks else 0)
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
    # `reasoning` and `reasoning_content` are left out on purpose: they are not the answer.
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    """The parts of a response that matter. The SDK's own type checks nothing."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        """The answer, without reasoning. A refusal is an answer too."""
        message = self.choices[0].message
        content = message.content or message.refusal or ""
        if isinstance(content, list):
            content = "".join(part.text for part in content if part.type == "text")
        return without_reasoning(content)

    @property
    def finish_reason(self) -> str | None:
        return self.choices[0].finish_reason

    @property
    def truncated(self) -> bool:
        return self.finish_reason == "length"
