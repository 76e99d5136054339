"""What is asked of a large multimodal model (LMM), and what comes back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from finename.errors import FinenameError

# Added to a question's limit for a model that thinks first: one letter can take it thousands.
REASONING_TOKENS = 8192

# Most models' tags, then those of Gemma, Kimi and Magistral.
_OPENS = r"<think(?:ing)?>|<thought>|◁think▷|\[THINK\]"
_CLOSES = r"</think(?:ing)?>|</thought>|◁/think▷|\[/THINK\]"
# Some chat templates open the tag themselves, and a reply that is cut off never closes it.
_REASONING = re.compile(rf"\A.*(?:{_CLOSES})|(?:{_OPENS}).*\Z", re.DOTALL)


@dataclass(frozen=True)
class Question:
    """A prompt about JPEG `images`. The `json_schema` is a hint that a model may ignore."""

    prompt: str
    images: tuple[bytes, ...] = field(default=(), repr=False)
    json_schema: Mapping[str, Any] | None = None
    max_tokens: int = 256


@dataclass(frozen=True)
class Reply:
    """A model's answer, without its reasoning. Token counts are None where none are reported."""

    text: str
    truncated: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class CallFailed(FinenameError):  # noqa: N818 (it is also yielded, as an outcome)
    """One call failed, retries included. A failure is not a reply, and is never stored.

    It `is_passing` where the same call may work later, as after a timeout or a 5xx.
    """

    def __init__(self, message: str, *, is_passing: bool = False) -> None:
        super().__init__(message)
        self.is_passing = is_passing


class OutOfTokens(CallFailed):
    """The model was still reasoning at its limit. `reply` has no text, and says what was spent."""

    def __init__(self, model: str, reply: Reply) -> None:
        super().__init__(f"The model {model} gave no answer: it spent all its tokens on reasoning.")
        self.reply = reply


class LmmUnusable(FinenameError):  # noqa: N818
    """No further call can succeed until the user puts something right."""


class Lmm(Protocol):
    """A model that answers questions about photos."""

    @property
    def identity(self) -> str:
        """All that shapes a reply besides the question. It holds no credentials."""

    @property
    def concurrency(self) -> int:
        """How many threads may be in `ask` at once."""

    def ask(self, question: Question) -> Reply:
        """Answer, or raise `CallFailed` or `LmmUnusable`."""


def without_reasoning(text: str) -> str:
    """Remove what a model wrote inside `<think>` tags, or its own kind of them."""
    return _REASONING.sub("", text).strip()
