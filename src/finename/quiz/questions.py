"""A quiz's questions, and the ways of putting each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self, get_args

# Stands in for the miner of a quiz whose wrong options were drawn by chance.
RANDOM = "random"

LETTERS = "ABCDE"

Mode = Literal["plain", "circular", "blind", "open"]
MODES: tuple[Mode, ...] = get_args(Mode)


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


class Turn(NamedTuple):
    """One putting of the question with that index."""

    mode: Mode
    question: str
    rotation: int = 0


def turns_of(question: QuizQuestion, mode: Mode) -> list[Turn]:
    """The first rotation is the plain question, so those two modes share its reply."""
    if mode != "circular":
        return [Turn(mode, question.index)]
    others = (Turn(mode, question.index, steps) for steps in range(1, len(question.options)))
    return [Turn("plain", question.index), *others]


def all_turns(questions: Sequence[QuizQuestion], mode: Mode) -> Iterator[tuple[Turn, QuizQuestion]]:
    """Each turn, with the question as it is then shown."""
    for question in questions:
        for turn in turns_of(question, mode):
            yield turn, question.rotated(turn.rotation)


def prompt(question: QuizQuestion, mode: Mode) -> str:
    """With options, this is VLMEvalKit's default prompt to the letter, last space included."""
    lines = [f"Hint: {question.hint}"] if question.hint else []
    lines.append(f"Question: {question.text}")
    if mode == "open":
        lines.append("Answer with its most specific common name, and nothing else.")
    else:
        lines.append("Options:")
        lines += [f"{letter}. {name}" for letter, name in question.options.items()]
        lines.append("Please select the correct answer from the options above. ")
    return "\n".join(lines) + "\n"
