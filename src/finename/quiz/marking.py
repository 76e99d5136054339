"""Marks each stored reply, and each question."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from finename.metrics.intervals import Estimate, share
from finename.models.lmm import Reply
from finename.naming.spelling import name_key
from finename.quiz.choices import exact_choice, lenient_choice
from finename.quiz.open_answers import ClassFinder
from finename.quiz.questions import Quiz, QuizQuestion
from finename.quiz.replies_file import Attempt, Respondent
from finename.quiz.turns import MODES, Mode, Turn, turns_of

# A question of several rotations has the first of these, after "right", that any of them has.
Outcome = Literal["right", "wrong", "unparsed", "truncated", "failed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


@dataclass(frozen=True, slots=True)
class Mark:
    """Of one turn. `question` is as it was shown, and `said` is the name that the reply chose."""

    turn: Turn
    question: QuizQuestion
    attempt: Attempt
    outcome: Outcome
    is_exact: bool = False
    letter: str | None = None
    said: str | None = None


@dataclass(frozen=True, eq=False)
class Sheet:
    """One model's marks on one quiz in one mode. `by_question` has those that were asked."""

    quiz: Quiz
    model: str
    respondent: Respondent
    mode: Mode
    by_question: Mapping[str, Sequence[Mark]]

    @property
    def title(self) -> str:
        return self.model if self.mode == "plain" else f"{self.model}, {self.mode}"

    @property
    def is_miner(self) -> bool:
        return self.respondent.identity == self.quiz.miner_revision

    @cached_property
    def marks(self) -> list[Mark]:
        return [mark for marks in self.by_question.values() for mark in marks]

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        return {
            index: min(
                (mark.outcome for mark in marks if mark.outcome != "right"),
                key=OUTCOMES.index,
                default="right",
            )
            for index, marks in self.by_question.items()
        }

    @property
    def asked(self) -> int:
        return len(self.by_question)

    def count(self, outcome: Outcome) -> int:
        return sum(each == outcome for each in self.outcomes.values())

    @cached_property
    def lenient(self) -> Estimate:
        return share(self.count("right"), self.asked)

    @cached_property
    def exact(self) -> Estimate:
        right = sum(all(mark.is_exact for mark in marks) for marks in self.by_question.values())
        return share(right, self.asked)

    @cached_property
    def tokens(self) -> tuple[int, int] | None:
        """In and out, where the model reported them. A reply that serves twice counts once."""
        replies = {mark.attempt.key: mark.attempt.reply for mark in self.marks}.values()
        spent_in = sum(reply.prompt_tokens or 0 for reply in replies if reply)
        spent_out = sum(reply.completion_tokens or 0 for reply in replies if reply)
        return (spent_in, spent_out) if spent_in or spent_out else None


def mark_sheets(
    quiz: Quiz, model: str, respondent: Respondent, attempts: Mapping[Turn, Attempt]
) -> Iterator[Sheet]:
    """A sheet for each mode in which some question has had all its turns."""
    ended = {turn: each for turn, each in attempts.items() if each.reply or each.failure}
    for mode in sorted({turn.mode for turn in ended}, key=MODES.index):
        finder = ClassFinder(quiz.questions) if mode == "open" else None
        by_question = {}
        for question in quiz.questions:
            turns = turns_of(question, mode)
            if all(turn in ended for turn in turns):
                by_question[question.index] = [
                    _mark(turn, question.rotated(turn.rotation), ended[turn], finder)
                    for turn in turns
                ]
        if by_question:
            yield Sheet(quiz, model, respondent, mode, by_question)


def _mark(turn: Turn, question: QuizQuestion, attempt: Attempt, finder: ClassFinder | None) -> Mark:
    if (reply := attempt.reply) is None:
        return Mark(turn, question, attempt, "failed")
    letter = None
    if finder:
        said = finder.named_in(reply)
        is_right = said == question.label
        is_exact = is_right and name_key(reply.text) == name_key(question.label)
    else:
        letter = lenient_choice(reply.text, question.options, truncated=reply.truncated)
        said = question.options.get(letter or "")
        is_right = letter == question.answer
        is_exact = exact_choice(reply.text, question.options) == question.answer
    return Mark(turn, question, attempt, _outcome(reply, said, is_right), is_exact, letter, said)


def _outcome(reply: Reply, said: str | None, is_right: bool) -> Outcome:
    if said is None:
        return "truncated" if reply.truncated else "unparsed"
    return "right" if is_right else "wrong"
