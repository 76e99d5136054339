"""Several models on the same questions, and over several quizzes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.stats import pearsonr

from finename.metrics.intervals import Estimate, mean
from finename.metrics.significance import difference, holm, mcnemar
from finename.quiz.formats.model_table import ModelTable, model_key
from finename.quiz.marking import Sheet
from finename.quiz.questions import MODES, RANDOM, Mode, Quiz

_FEWEST_TO_CORRELATE = 4


class PairedTest(NamedTuple):
    """Lenient accuracy on the questions that both were asked. `p` is adjusted within the quiz."""

    better: Sheet
    worse: Sheet
    questions: int
    gap: Estimate
    p: float


class ModelScore(NamedTuple):
    """One model's accuracy in one mode, as the mean over one or more quizzes."""

    title: str
    model: str
    mode: Mode
    exact: Estimate
    lenient: Estimate


@dataclass(frozen=True)
class QuizResults:
    quiz: Quiz
    sheets: Sequence[Sheet]

    @cached_property
    def tests(self) -> list[PairedTest]:
        """Every two models in one mode, and each model's other modes against its plain one."""
        found = [
            test
            for one, other in combinations(self.sheets, 2)
            if one.mode == other.mode or (one.model == other.model and one.mode == "plain")
            for test in _test(one, other)
        ]
        adjusted = holm([test.p for test in found])
        return [test._replace(p=p) for test, p in zip(found, adjusted, strict=True)]


@dataclass(frozen=True)
class Summary:
    """Quizzes that can be averaged, and the score of each model that took them all."""

    results: Sequence[QuizResults]
    models: ModelTable

    @property
    def title(self) -> str:
        names = ", ".join(each.quiz.name for each in self.results)
        return names if len(self.results) == 1 else f"Mean of {names}"

    @cached_property
    def model_scores(self) -> list[ModelScore]:
        by_title = defaultdict(list)
        for sheet in (sheet for each in self.results for sheet in each.sheets):
            by_title[sheet.title].append(sheet)
        model_scores = [
            ModelScore(
                title,
                sheets[0].model,
                sheets[0].mode,
                mean([sheet.exact for sheet in sheets]),
                mean([sheet.lenient for sheet in sheets]),
            )
            for title, sheets in by_title.items()
            if len(sheets) == len(self.results)
        ]
        return sorted(model_scores, key=_rank)

    @property
    def left_out(self) -> list[str]:
        titles = {sheet.title for each in self.results for sheet in each.sheets}
        return sorted(titles - {each.title for each in self.model_scores})

    @property
    def beside_encoders(self) -> list[tuple[ModelScore, ModelScore]]:
        """Each LMM with its own vision encoder."""
        plain = self._plain
        own = ((model, self.models.encoders.get(model, "")) for model in plain)
        return [(plain[model], plain[encoder]) for model, encoder in own if encoder in plain]

    @property
    def against_general(self) -> list[tuple[ModelScore, float]]:
        general = self.models.general
        return [(each, general[model]) for model, each in self._plain.items() if model in general]

    @property
    def correlation(self) -> Estimate | None:
        """Pearson's, between general and fine-grained accuracy, where it has an interval."""
        points = np.array([(each.lenient.value, score) for each, score in self.against_general])
        if len(points) < _FEWEST_TO_CORRELATE or not np.ptp(points, axis=0).all():
            return None
        result = pearsonr(*points.T)
        return Estimate(result.statistic, *result.confidence_interval())

    @property
    def _plain(self) -> dict[str, ModelScore]:
        return {model_key(each.model): each for each in self.model_scores if each.mode == "plain"}


@dataclass(frozen=True)
class Comparison:
    results: Sequence[QuizResults]
    summaries: Sequence[Summary]


def compare(sheets: Sequence[Sheet], models: ModelTable) -> Comparison:
    by_quiz = defaultdict(list)
    for sheet in sheets:
        by_quiz[sheet.quiz.digest].append(sheet)
    results = [QuizResults(each[0].quiz, sorted(each, key=_rank)) for each in by_quiz.values()]
    results.sort(key=lambda each: (each.quiz.miner == RANDOM, each.quiz.name))
    # A control is never averaged with the quizzes that it is a control for.
    groups = defaultdict(list)
    for each in results:
        groups[each.quiz.miner == RANDOM].append(each)
    return Comparison(results, [Summary(group, models) for group in groups.values()])


def _rank(each: Sheet | ModelScore) -> tuple[int, float, str]:
    return MODES.index(each.mode), -each.lenient.value, each.model


def _test(one: Sheet, other: Sheet) -> Iterator[PairedTest]:
    if shared := [index for index in one.outcomes if index in other.outcomes]:
        right = {s: np.array([s.outcomes[i] == "right" for i in shared]) for s in (one, other)}
        better, worse = sorted(right, key=lambda sheet: -right[sheet].sum())
        pair = right[better], right[worse]
        yield PairedTest(better, worse, len(shared), difference(*pair), mcnemar(*pair))
