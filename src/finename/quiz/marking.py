"""Marks each stored reply, and each question."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from finename.metrics.intervals import Estimate, share
from finename.models.lmms.lmm import Reply
from finename.naming.lexicon import lexicon_index
from finename.naming.parsing import parse_naming
from finename.naming.spelling import name_key
from finename.quiz.choices import exact_choice, lenient_choice
from finename.quiz.formats.replies_file import Attempt, Respondent
from finename.quiz.questions import MODES, Mode, Quiz, QuizQuestion, Turn, turns_of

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
        finder = _ClassFinder(quiz.questions) if mode == "open" else None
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


class _ClassFinder:
    """Knows a quiz's classes by their own names, the quiz's aliases and the lexicon's."""

    def __init__(self, questions: Sequence[QuizQuestion]) -> None:
        names = sorted({name for each in questions for name in each.options.values()})
        self._by_own_name = {name_key(name): name for name in names}
        self._by_alias: defaultdict[str, set[str]] = defaultdict(set)
        self._by_entry: defaultdict[int, set[str]] = defaultdict(set)
        for each in questions:
            for alias in each.aliases:
                self._by_alias[name_key(alias)].add(each.label)
        for name in names:
            for entry in lexicon_index().find(name):
                self._by_entry[entry].add(name)

    def named_in(self, reply: Reply) -> str | None:
        """The class that `reply` names, or else the name that it gives, if it gives one."""
        if not reply.truncated and (whole := self._class_called(reply.text)):
            return whole
        said = parse_naming(reply.text, truncated=reply.truncated).names
        return (self._class_called(said[0]) or said[0]) if said else None

    def _class_called(self, name: str) -> str | None:
        key = name_key(name)
        if key in self._by_own_name:
            return self._by_own_name[key]
        found = lexicon_index().find(name)
        classes = self._by_alias.get(key) or {c for at in found for c in self._by_entry.get(at, ())}
        # A name that several classes share, as breeds do their Latin one, names none of them.
        return next(iter(classes)) if len(classes) == 1 else None


def _mark(
    turn: Turn, question: QuizQuestion, attempt: Attempt, finder: _ClassFinder | None
) -> Mark:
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
