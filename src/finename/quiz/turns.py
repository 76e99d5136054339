"""The ways of putting a question, and the prompt for each."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from finename.quiz.questions import QuizQuestion

Mode = Literal["plain", "circular", "blind", "open"]
MODES: tuple[Mode, ...] = get_args(Mode)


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
