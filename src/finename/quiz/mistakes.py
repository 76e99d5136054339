"""Where the mistakes fall: on which classes, between which pairs, and on which letters."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from finename.metrics.intervals import Estimate, share
from finename.metrics.significance import holm, mcnemar
from finename.quiz.marking import Mark, Sheet
from finename.quiz.questions import QuizQuestion


class ClassScore(NamedTuple):
    right: int
    asked: int

    @property
    def accuracy(self) -> Estimate:
        return share(self.right, self.asked)


class Confusion(NamedTuple):
    """Photos of the class `label` that were taken for `said`, and how often by each model."""

    label: str
    said: str
    questions: list[QuizQuestion]
    models: Counter[str]


class LetterBias(NamedTuple):
    """Among the replies that chose. `p` is for choosing each letter as often as it is right."""

    chosen: dict[str, Estimate]
    p: float


def class_scores(sheet: Sheet) -> dict[str, ClassScore]:
    results = defaultdict(list)
    for index, outcome in sheet.outcomes.items():
        results[sheet.by_question[index][0].question.label].append(outcome == "right")
    return {label: ClassScore(sum(right), len(right)) for label, right in sorted(results.items())}


def confusions(sheets: Sequence[Sheet]) -> list[Confusion]:
    """The commonest first. A photo counts once for a model, in however many modes it erred."""
    found: defaultdict[tuple[str, str], dict[tuple[str, str], Mark]] = defaultdict(dict)
    for sheet in sheets:
        for mark in sheet.marks:
            if mark.outcome == "wrong" and mark.said and sheet.mode != "blind":
                found[mark.question.label, mark.said][sheet.model, mark.question.index] = mark
    pairs = [
        Confusion(
            label,
            said,
            list({index: mark.question for (_, index), mark in marks.items()}.values()),
            Counter(model for model, _ in marks),
        )
        for (label, said), marks in sorted(found.items())
    ]
    return sorted(pairs, key=lambda pair: -pair.models.total())


def letter_bias(sheet: Sheet) -> LetterBias | None:
    """None where no letter was chosen, and for rotations, which are not independent."""
    marks = [mark for mark in sheet.marks if mark.letter]
    if not marks or sheet.mode == "circular":
        return None
    chosen = np.array([mark.letter for mark in marks])
    right = np.array([mark.question.answer for mark in marks])
    letters = sorted({letter for each in sheet.quiz.questions for letter in each.options})
    return LetterBias(
        {letter: share(int((chosen == letter).sum()), len(marks)) for letter in letters},
        min(holm([mcnemar(chosen == letter, right == letter) for letter in letters])),
    )
