"""Chooses what the quiz's page shows. It is one file, with its plots and photos inside."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from finename.pages.rendering import write_page
from finename.pages.thumbnails import SIDE, data_url
from finename.photos.loader import photo_from_bytes
from finename.quiz import figures, plots
from finename.quiz.comparison import Comparison, QuizResults
from finename.quiz.marking import OUTCOMES, Sheet
from finename.quiz.mistakes import (
    ClassScore,
    Confusion,
    LetterBias,
    class_scores,
    confusions,
    letter_bias,
)
from finename.quiz.questions import RANDOM, QuizQuestion
from finename.quiz.tsv_reader import QuizFile

_MOST_CLASSES = 200
_MOST_PAIRS = 12
_MOST_PHOTOS = 3


class _Photo(NamedTuple):
    source: str
    question: QuizQuestion


class _Section(NamedTuple):
    results: QuizResults
    biases: list[tuple[Sheet, LetterBias]]
    # The hardest first, each with its score on the sheets that saw the photos.
    classes: list[tuple[str, dict[Sheet, ClassScore]]]
    # With the photos that were mistaken, and one of the class that they were taken for.
    pairs: list[tuple[Confusion, list[_Photo], list[_Photo]]]


def write_quiz_page(path: Path, comparison: Comparison, files: Mapping[str, QuizFile]) -> None:
    """`files` lends the photos of each quiz that it has, by digest."""
    write_page(
        path,
        "quiz.html",
        summaries=[summary for summary in comparison.summaries if summary.standings],
        sections=[_section(each, files.get(each.quiz.digest)) for each in comparison.results],
        most_classes=_MOST_CLASSES,
        outcomes=OUTCOMES[1:],
        random=RANDOM,
        figures=figures,
        plots=plots,
    )


def _section(results: QuizResults, file: QuizFile | None) -> _Section:
    example = {question.label: [question] for question in results.quiz.questions}
    pairs = [
        (pair, _photos(file, pair.questions), _photos(file, example.get(pair.said, [])))
        for pair in confusions(results.sheets)[:_MOST_PAIRS]
    ]
    biases = [(sheet, bias) for sheet in results.sheets if (bias := letter_bias(sheet))]
    return _Section(results, biases, _hardest_first(results.sheets), pairs)


def _hardest_first(sheets: Sequence[Sheet]) -> list[tuple[str, dict[Sheet, ClassScore]]]:
    scores: defaultdict[str, dict[Sheet, ClassScore]] = defaultdict(dict)
    for sheet in sheets:
        for label, score in class_scores(sheet).items() if sheet.mode != "blind" else ():
            scores[label][sheet] = score

    def accuracy(label: str) -> float:
        right, asked = map(sum, zip(*scores[label].values(), strict=True))
        return float(right / asked)

    return [(label, scores[label]) for label in sorted(scores, key=accuracy)]


def _photos(file: QuizFile | None, questions: Sequence[QuizQuestion]) -> list[_Photo]:
    if file is None:
        return []
    return [
        _Photo(data_url(photo_from_bytes(file.jpeg(question), ".jpg").pixels(SIDE)), question)
        for question in questions[:_MOST_PHOTOS]
    ]
