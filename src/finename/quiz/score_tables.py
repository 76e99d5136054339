"""The CSV files of `quiz score`. Accuracies are fractions."""

from collections.abc import Iterator
from pathlib import Path

from finename.quiz.comparison import Comparison
from finename.quiz.marking import OUTCOMES, Sheet
from finename.quiz.mistakes import class_scores
from finename.tables.writer import write_csv

_Rows = Iterator[tuple[object, ...]]
_WHO = ("quiz", "model", "mode")
_COUNTS = ("questions", "asked", *OUTCOMES, "prompt_tokens", "completion_tokens")
_ASKED = ("index", "rotation", "file", "label", "answer")


def write_tables(folder: Path, comparison: Comparison) -> None:
    sheets = [sheet for each in comparison.results for sheet in each.sheets]
    write_csv(
        folder / "quiz-scores.csv",
        [*_WHO, *_bounded("exact"), *_bounded("lenient"), *_COUNTS],
        _scores(sheets, comparison),
    )
    write_csv(
        folder / "quiz-tests.csv",
        [*_WHO, "other_model", "other_mode", "questions", *_bounded("gap"), "p"],
        (
            (*_who(t.better), t.worse.model, t.worse.mode, t.questions, *t.gap, t.p)
            for each in comparison.results
            for t in each.tests
        ),
    )
    write_csv(
        folder / "quiz-classes.csv",
        [*_WHO, "label", "right", "asked", *_bounded("lenient")],
        (
            (*_who(sheet), label, *score, *score.accuracy)
            for sheet in sheets
            for label, score in class_scores(sheet).items()
        ),
    )
    write_csv(
        folder / "quiz-replies.csv",
        [*_WHO, *_ASKED, "said", "letter", "outcome", "reply", "failure"],
        (row for sheet in sheets for row in _replies(sheet)),
        path_columns=["file"],
    )


def _scores(sheets: list[Sheet], comparison: Comparison) -> _Rows:
    for sheet in sheets:
        counts = (len(sheet.quiz.questions), sheet.asked, *map(sheet.count, OUTCOMES))
        yield *_who(sheet), *sheet.exact, *sheet.lenient, *counts, *(sheet.tokens or (None, None))
    no_counts = [None] * len(_COUNTS)
    for summary in comparison.summaries:
        for each in summary.standings if len(summary.results) > 1 else ():
            yield summary.title, each.model, each.mode, *each.exact, *each.lenient, *no_counts


def _replies(sheet: Sheet) -> _Rows:
    for mark in sheet.marks:
        question, reply = mark.question, mark.attempt.reply
        yield (
            *(*_who(sheet), question.index, mark.turn.rotation, question.file, question.label),
            *(question.answer, mark.said, mark.letter, mark.outcome),
            *((reply.text, None) if reply else (None, mark.attempt.failure)),
        )


def _who(sheet: Sheet) -> tuple[str, str, str]:
    return sheet.quiz.name, sheet.model, sheet.mode


def _bounded(column: str) -> tuple[str, str, str]:
    return column, f"{column}_low", f"{column}_high"
