"""Whether confidence means what it says, against a truth."""

from decimal import ROUND_DOWN, Decimal

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.audit import plots
from finename.audit.audited import CHECKED, Audited, Truth, sample_of
from finename.audit.checks.names import is_near, mistake
from finename.audit.findings import (
    Block,
    Gallery,
    Plot,
    Section,
    Severity,
    Shown,
    Strip,
    Table,
    Worry,
    count_of,
    percent,
)
from finename.metrics.calibration import (
    LEAST_PROBABILITY,
    brier_score,
    expected_calibration_error,
    fit_temperature,
    negative_log_likelihood,
    reliability,
    risk_coverage,
    with_temperature,
)
from finename.metrics.intervals import share
from finename.plurals import counted

_TITLE = "Confidence in the grouping"
_KEYS = ("ece", "ece_equal_mass", "nll", "brier", "aurc", "temperature", "risk_coverage")
_COVERAGES = (0.25, 0.5, 0.75, 0.9, 1.0)
_LARGE_GAP = 0.05
_LEAST_TO_FIT = 20
_SUREST = 8


def confidence_in_names(audited: Audited, truth: Truth) -> Section | None:
    """`truth` is `by_name`. A person's answer has no confidence to check."""
    is_open = np.ones(len(truth.rows), dtype=bool)
    if audited.statuses is not None:
        is_open = audited.statuses[truth.rows] != CHECKED
    if audited.confidence is None or not is_open.any():
        return None
    confidence, right = audited.confidence[truth.rows[is_open]].astype(float), truth.right[is_open]
    curve = risk_coverage(confidence, right)
    thresholds = curve.threshold[np.searchsorted(curve.coverage, _COVERAGES)]
    kept, table = [], []
    for least in dict.fromkeys(map(_rounded_down, thresholds.tolist())):
        own = right[confidence >= float(least)]
        kept.append({"threshold": float(least), "photos": len(own), "wrong": (~own).sum()})
        wrong = f"{(~own).sum():,} ({percent((~own).mean())})"
        table.append([f"{least} or more", count_of(len(own), len(right)), wrong])
    places = np.flatnonzero(is_open & ~truth.right & ~is_near(audited, truth))
    places = places[np.argsort(-audited.confidence[truth.rows[places]], kind="stable")]
    surest = [
        Shown(row, f"{mistake(audited, truth, place)} ({audited.confidence[row]:.0%})")
        for place in places[:_SUREST].tolist()
        for row in [int(truth.rows[place])]
    ]
    blocks: list[Block] = [
        "What is left if you keep only the surest labels?"
        + ("" if is_open.all() else " People's answers are left out here."),
        Table(["Keep a confidence of", "Labels kept", "Wrong among them"], table),
        Plot(
            plots.confidence(reliability(confidence, right), curve),
            "In the first plot, confidence is honest on the diagonal, and too high below it. "
            "A dot's area shows its photos. The second has the error among the surest labels.",
        ),
        Gallery("The surest mistakes", [Strip("", surest)]),
    ]
    figures = {"ece": expected_calibration_error(confidence, right), "kept": kept}
    title = "Does confidence tell them apart?"
    return Section("confidence_in_names", title, figures, _worries(confidence, right), blocks)


def _rounded_down(confidence: float) -> str:
    """With two digits past its nines, where many models put most of their photos."""
    digits = 2 + int(-np.log10(max(1 - confidence, 1e-5)))
    return str(Decimal(str(confidence)).quantize(Decimal(10) ** -digits, ROUND_DOWN).normalize())


def _worries(confidence: Floats, right: Mask) -> list[Worry]:
    said, seen = float(confidence.mean()), share(int(right.sum()), len(right))
    if abs(said - seen.value) < _LARGE_GAP or seen.low <= said <= seen.high:
        return []
    severity, word = (Severity.WARNING, "high") if said > seen.value else (Severity.NOTE, "low")
    text = f"Confidence is too {word}: it averages {said:.0%} where {seen.value:.0%} are right."
    return [Worry(severity, text)]


def calibration(audited: Audited, truth: Truth) -> Section:
    """Of the machine's grouping."""
    if (probabilities := audited.predictions.probabilities) is None:
        absent = "The table gives no confidence, so there is none to check."
        return Section("calibration", _TITLE, dict.fromkeys(_KEYS), blocks=[absent])
    confidence, right = probabilities[truth.rows, 0].astype(float), truth.right
    rows, ranked = with_the_rest(probabilities[truth.rows]), audited.predictions.ranked[truth.rows]
    true = column_of(np.append(truth.partners, -1)[ranked] == truth.labels[:, np.newaxis])
    ece, curve = expected_calibration_error(confidence, right), risk_coverage(confidence, right)
    scores = {
        "ece": ece,
        "ece_equal_mass": expected_calibration_error(confidence, right, equal_mass=True),
        "nll": negative_log_likelihood(rows, true),
        "brier": brier_score(rows, true),
        "aurc": curve.area,
    }
    titles = ["ECE, 15 bins of equal width", "ECE, 15 of equal mass", "NLL", "Brier", "AURC"]
    temperature, repair = _repair(rows, true)
    steps = np.unique(np.searchsorted(curve.coverage, _COVERAGES))
    points = [{name: part[step] for name, part in curve._asdict().items()} for step in steps]
    table = [[title, f"{v:.3f}"] for title, v in zip(titles, scores.values(), strict=True)]
    blocks: list[Block] = [
        Table(["Lower is better", "Score"], table),
        _unranked(int((true == ranked.shape[1]).sum())) + repair,
    ]
    figures = {**scores, "temperature": temperature, "risk_coverage": points}
    return Section("calibration", _TITLE, figures, blocks=blocks)


def with_the_rest(probabilities: Floats) -> Floats:
    """With a last column for all the classes that are not ranked, known to the model or not."""
    rest = np.maximum(1 - probabilities.sum(axis=1, dtype=float), 0)
    rows = np.column_stack([probabilities, rest])
    whole: Floats = rows / rows.sum(axis=1, keepdims=True)
    return whole


def column_of(is_true: Mask) -> Ints:
    """For each row the first column that is true, or else that of the rest."""
    columns: Ints = np.where(is_true.any(axis=1), is_true.argmax(axis=1), is_true.shape[1])
    return columns


def _repair(rows: Floats, true: Ints) -> tuple[float | None, str]:
    """A temperature from half of the photos, and what it does for the other half."""
    fitted = sample_of(np.arange(len(true)), len(true) // 2)
    held = np.setdiff1d(np.arange(len(true)), fitted)
    # No temperature can raise a probability of 0.
    fitted = fitted[rows[fitted, true[fitted]] > LEAST_PROBABILITY]
    if len(fitted) < _LEAST_TO_FIT or not true[fitted].any():
        return None, "There are too few photos, or mistakes, to fit a temperature."
    temperature = fit_temperature(rows[fitted], true[fitted])
    before, after = (
        expected_calibration_error(each[:, 0], true[held] == 0)
        for each in (rows[held], with_temperature(rows[held], temperature))
    )
    return temperature, (
        f"A temperature of {temperature:.2f}, fitted on half of the photos, takes the ECE of the "
        f"other half from {before:.3f} to {after:.3f}."
    )


def _unranked(photos: int) -> str:
    if not photos:
        return ""
    return (
        f"The true class of {counted(photos, 'photo')} is not among those that the model ranked. "
        "NLL and Brier give it the probability that the ranked ones leave, which flatters a model "
        "that ranks few. "
    )
