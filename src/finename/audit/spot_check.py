"""What a person's check of a random sample says of the whole run."""

import numpy as np

from finename.audit.audited import Audited
from finename.audit.findings import (
    Block,
    Gallery,
    Section,
    Severity,
    Shown,
    Strip,
    Worry,
    counted,
    with_interval,
)
from finename.audit.prediction_sets import COVERAGE, SetRule, fit_sets
from finename.curation.spot_check import USUAL_SIZE, SpotCheck, current_spot_check, unit_of
from finename.labelling.opened import OpenRun

_KEY, _TITLE = "spot_check", "Spot check"
_HOW = f"`finename audit RUN --draw {USUAL_SIZE}`, or in `finename review`"
_STALE = (
    "The labels have been fitted again since the spot check, which speaks only of the earlier ones."
)
_OF_FOUND_SUBJECTS = (
    " It is of the subjects that were found, so it says nothing of any that were missed: check the "
    "empties in `finename review` for those."
)


def spot_check(audited: Audited, opened: OpenRun) -> Section:
    check = current_spot_check(opened.run)
    if check is None:
        text = f"Nobody has measured how many labels are right. Check a random sample with {_HOW}."
        worries = [] if audited.truth else [Worry(Severity.NOTE, text)]
        return Section(_KEY, _TITLE, {}, worries, [f"None has been drawn. Start one with {_HOW}."])
    rule, unit = fit_sets(check), unit_of(opened)
    figures: dict[str, object] = {
        "drawn_at": check.draw.made_at,
        "size": check.size,
        "answered": len(check.answers),
        "undecided": check.marks.count(None),
        "stale": check.is_stale,
        "accuracy": check.accuracy,
        "temperature": rule and rule.temperature,
        "prediction_sets": None,
    }
    worries = [Worry(Severity.NOTE, verdict := spot_check_verdict(check, unit))]
    if check.is_stale:
        worries.append(Worry(Severity.WARNING, f"{_STALE} Draw another with {_HOW}."))
    blocks: list[Block] = [
        f"{verdict} {_STALE if check.is_stale else ''}",
        f"The draw of {check.draw.made_at[:10]} fixed the {unit}s and the machine's labels. Only "
        f"answers that were given through it count. The interval is exact, and lets any {unit} "
        f"that was passed over or left undecided ({check.marks.count(None):,} here) be right or "
        f"wrong.{_OF_FOUND_SUBJECTS if unit == 'subject' else ''}",
        Gallery("Labels that were found wrong", [Strip("", _wrong(opened, check))]),
    ]
    columns: dict[str, dict[int, object]] = {}
    if rule:
        figures["prediction_sets"], sentences, columns = _sets(audited, check, rule, unit)
        blocks.append(sentences)
        if rule.threshold == -np.inf and rule.undiscovered:
            worries.append(Worry(Severity.WARNING, _out_of_reach(rule)))
    return Section(_KEY, _TITLE, figures, worries, blocks, columns)


def spot_check_verdict(check: SpotCheck, unit: str) -> str:
    photos = counted(check.size, f"random {unit}")
    if check.accuracy is None:
        return f"The spot check of {photos} has no decided answer yet."
    labels = f"the machine's {check.draw.population:,} labels"
    estimate = (
        f"{with_interval(check.accuracy)} of {labels} {'were' if check.is_stale else 'are'} right"
    )
    if check.waiting:
        return f"So far {estimate}, with {len(check.waiting):,} of {photos} still to check."
    return f"By a spot check of {photos}, {estimate}."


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
        "coverage": COVERAGE,
        "reachable": rule.threshold > -np.inf,
        "threshold": max(rule.threshold, 0),
        "mean_size": len(check.draw.class_ids),
    }
    if rule.threshold == -np.inf:
        return figures, sentences + _out_of_reach(rule), {}
    if rule.threshold <= 0:
        return figures, f"{sentences}Only a set of every class would cover {COVERAGE:.0%}.", {}
    # A stale check has only its own photos' old probabilities to go by.
    predictions = audited.predictions
    is_current = not check.is_stale and predictions.probabilities is not None
    probabilities = predictions.probabilities if is_current else None
    sets = rule.sets(check.draw.probabilities if probabilities is None else probabilities)
    figures["mean_size"] = size = sets.sum(axis=1).mean()
    sentences += (
        f"Another {rule.threshold_answers:,} answers give conformal prediction sets. These hold "
        f"the true class of at least {COVERAGE:.0%} of {unit}s, on average over draws, and their "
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
    return f"By this check, prediction sets that cover {COVERAGE:.0%} are out of reach: {cause}."


def _wrong(opened: OpenRun, check: SpotCheck) -> list[Shown]:
    book, shown = opened.run.class_book(), []
    for digest, ranked, mark in zip(
        check.draw.digests, check.draw.ranked, check.marks, strict=False
    ):
        if mark is False and digest in opened.photos.row_of:
            said = " or ".join(book[class_id].name for class_id in check.answers[digest])
            caption = f"{said}, taken for {book[int(ranked[0])].name}"
            shown.append(Shown(opened.photos.row_of[digest], caption))
    return shown[:16]
