"""The quiz's page. It is one file, with its plots and photos inside."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from finename.metrics.intervals import Estimate
from finename.pages.plots import BLUE, DARK_GREY, ORANGE, WIDTH, styled, svg
from finename.pages.rendering import write_page
from finename.pages.thumbnails import SIDE, data_url
from finename.photos.loader import photo_from_bytes
from finename.quiz import wording
from finename.quiz.comparison import Comparison, QuizResults, Summary
from finename.quiz.formats.tsv_reader import QuizFile
from finename.quiz.marking import OUTCOMES, Sheet
from finename.quiz.mistakes import (
    ClassScore,
    Confusion,
    LetterBias,
    class_scores,
    confusions,
    letter_bias,
)
from finename.quiz.questions import RANDOM, Mode, QuizQuestion, turns_of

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
        summaries=[summary for summary in comparison.summaries if summary.model_scores],
        sections=[_section(each, files.get(each.quiz.digest)) for each in comparison.results],
        most_classes=_MOST_CLASSES,
        outcomes=OUTCOMES[1:],
        random=RANDOM,
        wording=wording,
        chance=_chance,
        accuracy_plot=_accuracy_plot,
        encoder_plot=_encoder_plot,
        general_plot=_general_plot,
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


def _chance(summary: Summary, mode: Mode) -> float | None:
    """What guessing at random scores. An open question has no options to guess among."""
    if mode == "open":
        return None
    return fmean(
        fmean(len(each.options) ** -len(turns_of(each, mode)) for each in results.quiz.questions)
        for results in summary.results
    )


@styled
def _accuracy_plot(summary: Summary) -> Markup:
    model_scores = summary.model_scores
    series = {
        "lenient": [s.lenient for s in model_scores],
        "exact": [s.exact for s in model_scores],
    }
    chances = [_chance(summary, each.mode) for each in model_scores]
    return _dots([each.title for each in model_scores], series, chances)


@styled
def _encoder_plot(summary: Summary) -> Markup:
    pairs = summary.beside_encoders
    series = {
        "the model": [model.lenient for model, _ in pairs],
        "its vision encoder": [encoder.lenient for _, encoder in pairs],
    }
    titles = [f"{model.title}\n{encoder.title}" for model, encoder in pairs]
    return _dots(titles, series, [_chance(summary, "plain")] * len(pairs), 0.5)


@styled
def _general_plot(summary: Summary) -> Markup:
    figure = Figure((WIDTH, 3.6), layout="constrained")
    axes = figure.subplots()
    for model_score, general in summary.against_general:
        accuracy = model_score.lenient
        margins = [[accuracy.below], [accuracy.above]]
        axes.errorbar(general, accuracy.value, margins, fmt="o", color=BLUE, elinewidth=1)
        title, place = model_score.title, (general, accuracy.value)
        axes.annotate(title, place, (0, 5), textcoords="offset points", ha="center")
    axes.margins(0.3, 0.1)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="General score", ylabel="Fine-grained accuracy")
    return svg(figure)


def _dots(
    titles: Sequence[str],
    series: Mapping[str, Sequence[Estimate]],
    chances: Sequence[float | None],
    row_height: float = 0.34,
) -> Markup:
    figure = Figure((WIDTH, 0.8 + row_height * len(titles)), layout="constrained")
    axes = figure.subplots()
    for (name, estimates), colour, shift in zip(
        series.items(), (BLUE, ORANGE), (-0.17, 0.17), strict=True
    ):
        axes.errorbar(
            [each.value for each in estimates],
            [row + shift for row in range(len(titles))],
            xerr=[[each.below for each in estimates], [each.above for each in estimates]],
            fmt="o",
            markersize=5,
            elinewidth=1.2,
            color=colour,
            label=name,
        )
    if rows := [(row, chance) for row, chance in enumerate(chances) if chance is not None]:
        places, levels = np.transpose(rows)
        axes.vlines(levels, places - 0.5, places + 0.5, DARK_GREY, "dashed", label="chance")
    axes.set_yticks(range(len(titles)), titles)
    axes.set(xlim=(-0.01, 1.01), ylim=(len(titles) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.grid(visible=False)
    figure.legend(loc="outside upper right", ncols=len(series) + 1)
    return svg(figure)
