"""A quiz and its questions, without their photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

# Stands in for the miner of a quiz whose wrong options were drawn by chance.
RANDOM = "random"


@dataclass(frozen=True, slots=True)
class QuizQuestion:
    index: str
    text: str
    options: Mapping[str, str]
    """By letter, in order."""
    answer: str
    """The letter of the right option."""
    hint: str = ""
    aliases: tuple[str, ...] = ()
    """The other names of the right option."""
    file: str = ""
    """Where the photo came from. No model is told."""

    @property
    def label(self) -> str:
        return self.options[self.answer]

    def rotated(self, steps: int) -> Self:
        """With every option moved that many letters on, and the last ones brought round."""
        letters = list(self.options)
        moved = {old: letters[(at + steps) % len(letters)] for at, old in enumerate(letters)}
        options = sorted((moved[letter], name) for letter, name in self.options.items())
        return replace(self, options=dict(options), answer=moved[self.answer])


@dataclass(frozen=True)
class Quiz:
    name: str
    digest: str
    """Equal for the same questions about the same photos, however their file was saved."""
    questions: Sequence[QuizQuestion]
    miner: str = ""
    """The encoder that chose the wrong options, or `RANDOM`. Empty for a quiz from elsewhere."""
    miner_revision: str = ""
