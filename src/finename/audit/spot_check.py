"""What a person's check of a random sample says of the whole run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from finename.arrays import Floats, Mask
from finename.audit.audited import Audited
from finename.audit.checks.calibration import column_of, with_the_rest
from finename.audit.findings import (
    Block,
    Gallery,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    with_interval,
)
from finename.curation.spot_check import USUAL_SIZE, SpotCheck, spot_checks, unit_of
from finename.labelling.opened import OpenRun
from finename.metrics.calibration import (
    LEAST_PROBABILITY,
    conformal_threshold,
    fit_temperature,
    with_temperature,
)
from finename.plurals import counted

_KEY, _TITLE = "spot_check", "Spot check"
_HOW = f"`finename audit RUN --draw {USUAL_SIZE}`, or in `finename review`"
_STALE = (
    "The labels have been corrected or fitted again since the spot check, which speaks only of the "
    "earlier ones."
)
_OF_FOUND_SUBJECTS = (
    " It is of the subjects that were found, and a box that was rightly deleted counts as right. "
    "It says nothing of any that were missed: a check drawn with `--frames` does."
)

_COVERAGE = 0.9
# One photo in this many serves the temperature, and the others the threshold.
_TEMPERATURE_EVERY = 4


def spot_check(audited: Audited, opened: OpenRun) -> Section:
    if not (checks := spot_checks(opened.run)):
        text = f"Nobody has measured how many labels are wrong. Check a random sample with {_HOW}."
        if audited.truth:
            return Section(_KEY, _TITLE, {})
        worry = Worry(Severity.NOTE, text, is_headline=True)
        return Section(_KEY, _TITLE, {}, [worry], [f"None has been drawn. Start one with {_HOW}."])
    check, *earlier = checks
    rule, unit = fit_sets(check), _unit(opened, check)
    figures: dict[str, object] = {
        **_figures(check, unit),
        "stale": check.is_stale,
        "temperature": rule and rule.temperature,
        "prediction_sets": None,
        "earlier": [_figures(each, _unit(opened, each)) for each in earlier],
    }
    verdict = _verdict(check, unit, "were" if check.is_stale else "are")
    if check.waiting and earlier:
        last = earlier[0]
        verdict += f" The last finished one is of {_day(last)}. "
        verdict += _verdict(last, _unit(opened, last), "were")
    worries = [Worry(Severity.NOTE, verdict, is_headline=True)]
    if check.is_stale:
        worries.append(Worry(Severity.WARNING, f"{_STALE} Draw another with {_HOW}."))
    blocks: list[Block] = [
        f"{verdict} {_STALE if check.is_stale else ''}",
        f"The draw of {_day(check)} fixed the {unit}s and their labels. Only answers that were "
        "given through it count. Those become labels, so the figure allows for the "
        f"{check.marks.count(False):,} that they found wrong. The interval is exact, and lets any "
        f"{unit} that was passed over or left undecided ({check.marks.count(None):,} here) be "
        f"right or wrong.{_OF_FOUND_SUBJECTS if unit == 'subject' else ''}",
        Gallery("Labels that were found wrong", [Strip("", _wrong(opened, check))]),
    ]
    columns: dict[str, dict[int, object]] = {}
    if rule:
        figures["prediction_sets"], sentences, columns = _sets(audited, check, rule, unit)
        blocks.append(sentences)
        if rule.threshold == -np.inf and rule.undiscovered:
            worries.append(Worry(Severity.WARNING, _out_of_reach(rule)))
    if earlier:
        blocks.append(_earlier(opened, earlier))
    return Section(_KEY, _TITLE, figures, worries, blocks, columns)


def _unit(opened: OpenRun, check: SpotCheck) -> str:
    return unit_of(opened, of_frames=check.is_of_frames)


def _figures(check: SpotCheck, unit: str) -> dict[str, object]:
    return {
        "drawn_at": check.draw.made_at,
        "size": check.size,
        "unit": unit,
        "population": check.draw.population,
        "answered": len(check.answers),
        "labels_accuracy": check.accuracy,
        "labels_found_wrong": check.marks.count(False),
        "labels_undecided": check.marks.count(None),
        # These two are the machine's, as they were released.
        "accuracy": check.machine_accuracy,
        "undecided": check.machine_marks.count(None),
    }


def _day(check: SpotCheck) -> str:
    return check.draw.made_at[:10]


def _verdict(check: SpotCheck, unit: str, are: str) -> str:
    photos = counted(check.size, f"random {unit}")
    if check.accuracy is None:
        return f"The spot check of {photos} has no decided answer yet."
    labels = counted(check.draw.population, "label")
    estimate = f"{with_interval(check.accuracy)} of the {labels} {are} right"
    machine = ""
    if check.machine_accuracy:
        machine = f" The machine alone had {with_interval(check.machine_accuracy)} right."
    if check.waiting:
        left = f"{len(check.waiting):,} of {photos} still to check"
        return f"So far {estimate}, with {left}.{machine}"
    return f"By a spot check of {photos}, {estimate}, with people's corrections.{machine}"


def _earlier(opened: OpenRun, checks: Sequence[SpotCheck]) -> Table:
    def row(check: SpotCheck) -> list[str]:
        both = check.accuracy, check.machine_accuracy
        size = counted(check.size, _unit(opened, check))
        return [_day(check), size, *(with_interval(e) if e else "" for e in both)]

    headings = ["Drawn", "Size", "Labels that were right", "The machine alone"]
    return Table(headings, list(map(row, checks)), "Earlier spot checks")


def _wrong(opened: OpenRun, check: SpotCheck) -> list[Shown]:
    book, shown = opened.run.class_book(), []
    for digest, label, mark in zip(check.draw.digests, check.labels, check.marks, strict=False):
        if mark is False and digest in opened.photos.row_of:
            said = " or ".join(book[class_id].name for class_id in check.answers[digest])
            caption = f"Labelled {book[int(label)].name}, but truly {said}"
            shown.append(Shown(opened.photos.row_of[digest], caption))
    return shown


@dataclass(frozen=True)
class SetRule:
    # None where its answers hold no mistake, and so say nothing of how unsure to be.
    temperature: float | None
    temperature_answers: int
    # At 0 or under, only a set of every class is safe, and at -inf not even that.
    threshold: float
    threshold_answers: int
    # Those of the threshold's answers that name a class which the machine did not have.
    undiscovered: int

    def sets(self, probabilities: Floats) -> Mask:
        """Which of its ranked classes each photo's set holds. The label is always one."""
        sets = _scaled(probabilities, self.temperature)[:, :-1] >= self.threshold
        sets[:, 0] = True
        return sets


def fit_sets(check: SpotCheck) -> SetRule | None:
    """None while photos are waiting. A photo that nobody could tell has no part in it."""
    true_ids = np.array([-2 if each is None else each for each in check.true_ids])
    for_temperature = np.arange(check.size) % _TEMPERATURE_EVERY == 1
    for_threshold = ~for_temperature & (true_ids >= 0)
    if check.waiting or not for_threshold.any():
        return None
    draw = check.draw
    true, rest = column_of(draw.ranked == true_ids[:, np.newaxis]), draw.ranked.shape[1]
    rows = with_the_rest(draw.probabilities)
    # No temperature can raise a probability of 0.
    for_temperature &= (true_ids >= 0) & (rows[np.arange(check.size), true] > LEAST_PROBABILITY)
    temperature = None
    if true[for_temperature].any():
        temperature = fit_temperature(rows[for_temperature], true[for_temperature])

    # A class that the machine had, and did not rank, goes in a last column of zeros.
    scaled = np.pad(_scaled(draw.probabilities, temperature), ((0, 0), (0, 1)))
    true = np.where(np.isin(true_ids, draw.class_ids), true + (true == rest), -1)[for_threshold]
    threshold = conformal_threshold(scaled[for_threshold], true, _COVERAGE)
    return SetRule(
        temperature, int(for_temperature.sum()), threshold, len(true), int((true < 0).sum())
    )


def _scaled(probabilities: Floats, temperature: float | None) -> Floats:
    return with_temperature(with_the_rest(probabilities), temperature or 1)


def _sets(
    audited: Audited, check: SpotCheck, rule: SetRule, unit: str
) -> tuple[dict[str, object], str, dict[str, dict[int, object]]]:
    """The figures, the sentences, and the column of each photo's set."""
    sentences = (
        f"The temperature that fits {rule.temperature_answers:,} of the answers is "
        f"{rule.temperature:.2f}. Above 1 the machine is too sure, and below 1 too modest. "
        if rule.temperature
        else "The answers set aside for a temperature hold no mistake, so none is fitted. "
    )
    figures: dict[str, object] = {
        "coverage": _COVERAGE,
        "reachable": rule.threshold > -np.inf,
        "threshold": max(rule.threshold, 0),
        "mean_size": len(check.draw.class_ids),
    }
    if rule.threshold == -np.inf:
        return figures, sentences + _out_of_reach(rule), {}
    if rule.threshold <= 0:
        return figures, f"{sentences}Only a set of every class would cover {_COVERAGE:.0%}.", {}
    # A stale check has only its own photos' old probabilities to go by.
    predictions = audited.predictions
    is_current = not check.is_stale and predictions.probabilities is not None
    probabilities = predictions.probabilities if is_current else None
    sets = rule.sets(check.draw.probabilities if probabilities is None else probabilities)
    figures["mean_size"] = size = sets.sum(axis=1).mean()
    sentences += (
        f"Another {rule.threshold_answers:,} answers give conformal prediction sets. These hold "
        f"the true class of at least {_COVERAGE:.0%} of {unit}s, on average over draws, and their "
        f"mean size is {size:.2f}. A class that was never discovered counts as a miss."
    )
    if probabilities is None:
        return figures, sentences, {}
    cells: dict[int, object] = {
        row: "; ".join(predictions.names[place] for place in ranked[held] if place >= 0)
        for row, (ranked, held) in enumerate(zip(predictions.ranked, sets, strict=True))
    }
    return figures, f"{sentences} Each {unit}'s set is in audit.csv.", {"prediction_set": cells}


def _out_of_reach(rule: SetRule) -> str:
    cause = f"{counted(rule.threshold_answers, 'answer')} for the threshold are too few"
    if rule.undiscovered:
        cause = (
            f"{rule.undiscovered:,} of the {rule.threshold_answers:,} answers for the threshold "
            "name a class that was never discovered"
        )
    return f"By this check, prediction sets that cover {_COVERAGE:.0%} are out of reach: {cause}."
