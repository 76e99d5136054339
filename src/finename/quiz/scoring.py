"""The `quiz score` job: files of replies to a comparison, its tables and its page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from finename.errors import FinenameError
from finename.progress import Progress
from finename.quiz.comparison import Comparison, compare
from finename.quiz.formats.model_table import ModelTable, model_key, read_model_table
from finename.quiz.formats.replies_file import Attempt, Heading, RepliesFile
from finename.quiz.formats.tsv_reader import QuizFile
from finename.quiz.marking import OUTCOMES, Sheet, mark_sheets
from finename.quiz.mistakes import class_scores
from finename.quiz.page import write_quiz_page
from finename.quiz.questions import Turn
from finename.quiz.wording import short_name
from finename.tables.writer import write_csv

PAGE = "quiz.html"

_Rows = Iterator[tuple[object, ...]]
_WHO = ("quiz", "model", "mode")
_COUNTS = ("questions", "asked", *OUTCOMES, "prompt_tokens", "completion_tokens")
_ASKED = ("index", "rotation", "file", "label", "answer")


class _Stored(NamedTuple):
    path: Path
    heading: Heading
    attempts: dict[Turn, Attempt]


def score_files(
    files: Sequence[Path], model_table: Path | None, out: Path, progress: Progress
) -> Comparison:
    """`files` are replies. Any quizzes among them lend their photos, and must be those answered."""
    models = read_model_table(model_table) if model_table else ModelTable({}, {}, [])
    paths = {file.resolve(): file for file in files}.values()
    stored = [_read(path) for path in paths if path.suffix.lower() != ".tsv"]
    if not stored:
        raise FinenameError("Give the files of replies that `quiz run` wrote, not just the quiz.")
    given = [QuizFile(path) for path in paths if path.suffix.lower() == ".tsv"]
    _check_quizzes(stored, given)
    if not (sheets := _sheets(stored, progress)):
        raise FinenameError("There is nothing to score yet: finish `quiz run`.")
    if model_table:
        _note_use_of_table(models, sheets, model_table, progress)
    comparison = compare(sheets, models)
    _write_tables(out, comparison)
    write_quiz_page(out / PAGE, comparison, _quiz_files(stored, given, progress))
    return comparison


def _read(path: Path) -> _Stored:
    with closing(RepliesFile(path)) as replies:
        if (heading := replies.heading()) is None:
            raise FinenameError(f"{path} holds no replies yet: finish `quiz run`.")
        return _Stored(path, heading, replies.attempts())


def _check_quizzes(stored: Sequence[_Stored], given: Sequence[QuizFile]) -> None:
    """Only the quizzes that moved need be given, so replies to others may come with them."""
    answered = {each.heading.quiz.digest for each in stored}
    not_given = answered - {file.quiz.digest for file in given}
    unanswered = [str(file.path) for file in given if file.quiz.digest not in answered]
    first_of_name: dict[str, _Stored] = {}
    for each in stored:
        quiz = each.heading.quiz
        if unanswered and quiz.digest in not_given:
            names = " or ".join(unanswered)
            raise FinenameError(f"{each.path} holds replies to another quiz than {names}.")
        first = first_of_name.setdefault(quiz.name, each)
        if first.heading.quiz.digest != quiz.digest:
            raise FinenameError(
                f"{each.path} holds replies to another quiz than {first.path} does, "
                f"though both quizzes are called {quiz.name}: to score both, rename one "
                "TSV and repeat its `quiz run` with the same replies as --output."
            )


def _sheets(stored: Sequence[_Stored], progress: Progress) -> list[Sheet]:
    """A model goes by its short name, or by its file where two on one quiz would share that."""
    models = [short_name(each.heading.respondent.model) for each in stored]
    uses = Counter(zip((each.heading.quiz.digest for each in stored), models, strict=True))
    quizzes = {each.heading.quiz.digest: each.heading.quiz for each in reversed(stored)}
    sheets = []
    for (path, heading, attempts), model in zip(stored, models, strict=True):
        name = model if uses[heading.quiz.digest, model] == 1 else f"{model} ({path})"
        marked = list(mark_sheets(quizzes[heading.quiz.digest], name, heading.respondent, attempts))
        if not marked:
            progress.note(f"{path} holds no replies yet.")
        sheets += marked
    return sheets


def _note_use_of_table(
    models: ModelTable, sheets: Sequence[Sheet], path: Path, progress: Progress
) -> None:
    if len(models.benchmarks) > 1:
        progress.note(f"The general score is the mean of {', '.join(models.benchmarks)}.")
    scored = {model_key(sheet.model) for sheet in sheets}
    if not scored & {*models.encoders, *models.general}:
        progress.note(f"{path} gives no encoder or general score for any of these models.")
    for model, encoder in models.encoders.items():
        if model in scored and encoder not in scored:
            progress.note(f"There are no replies from {encoder}, the encoder of {model}.")


def _quiz_files(
    stored: Sequence[_Stored], given: Sequence[QuizFile], progress: Progress
) -> dict[str, QuizFile]:
    """By digest, those that were given or are still where they were answered."""
    found = {file.quiz.digest: file for file in given}
    for path, heading, _ in stored:
        if heading.quiz.digest not in found:
            with suppress(FinenameError):
                file = QuizFile(path.resolve().parent / heading.quiz_path)
                found[file.quiz.digest] = file
    for name in {
        each.heading.quiz.name for each in stored if each.heading.quiz.digest not in found
    }:
        progress.note(f"The quiz {name} has moved or changed: give its TSV too, to see its photos.")
    return found


def _write_tables(folder: Path, comparison: Comparison) -> None:
    sheets = [sheet for each in comparison.results for sheet in each.sheets]
    write_csv(folder / "quiz-scores.csv", *score_table(comparison))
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


def score_table(comparison: Comparison) -> tuple[list[str], _Rows]:
    """The header and the rows of `quiz-scores.csv`."""
    sheets = [sheet for each in comparison.results for sheet in each.sheets]
    return [*_WHO, *_bounded("exact"), *_bounded("lenient"), *_COUNTS], _scores(sheets, comparison)


def _scores(sheets: list[Sheet], comparison: Comparison) -> _Rows:
    for sheet in sheets:
        counts = (len(sheet.quiz.questions), sheet.asked, *map(sheet.count, OUTCOMES))
        yield *_who(sheet), *sheet.exact, *sheet.lenient, *counts, *(sheet.tokens or (None, None))
    no_counts = [None] * len(_COUNTS)
    for summary in comparison.summaries:
        for each in summary.model_scores if len(summary.results) > 1 else ():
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
