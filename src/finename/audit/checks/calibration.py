"""Whether confidence means what it says, against a truth."""

import numpy as np

from finename.arrays import Floats, Ints, Mask
from finename.audit import plots
from finename.audit.audited import Audited, Truth, sample_of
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
    counted,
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

_KEYS = ("ece", "ece_equal_mass", "nll", "brier", "aurc", "temperature", "risk_coverage")
_COVERAGES = (0.25, 0.5, 0.75, 0.9, 1.0)
_LARGE_GAP = 0.05
_LEAST_TO_FIT = 20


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


def calibration(audited: Audited, truth: Truth) -> Section:
    if (probabilities := audited.predictions.probabilities) is None:
        absent = "The table gives no confidence, so there is none to check."
        return Section("calibration", "Confidence", dict.fromkeys(_KEYS), blocks=[absent])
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
    kept = [
        [f"{_confidence(p['threshold'])} or more", percent(p["coverage"]), percent(p["risk"])]
        for p in points
    ]
    blocks: list[Block] = [
        Plot(
            plots.confidence(reliability(confidence, right), curve),
            "Left: on the diagonal, confidence is honest, and below it too high. A dot's area "
            "shows its photos. Right: the error left when only the surest labels are kept.",
        ),
        Table(["Keep a confidence of", "Photos kept", "Wrong among them"], kept),
        Table(
            ["Lower is better", "Score"],
            [[t, f"{v:.3f}"] for t, v in zip(titles, scores.values(), strict=True)],
        ),
        _unranked(int((true == ranked.shape[1]).sum())) + repair,
        Gallery("The surest mistakes", [Strip("", _surest_mistakes(audited, truth, confidence))]),
    ]
    figures = {**scores, "temperature": temperature, "risk_coverage": points}
    return Section("calibration", "Confidence", figures, _worries(confidence, right), blocks)


def _confidence(value: float) -> str:
    """With two digits past its nines, where many models put most of their photos."""
    return f"{value:.{2 + int(-np.log10(max(1 - value, 1e-5)))}f}" if value < 1 else "1"


def _unranked(photos: int) -> str:
    if not photos:
        return ""
    return (
        f"The true class of {counted(photos, 'photo')} is not among those that the model ranked. "
        "NLL and Brier give it the probability that the ranked ones leave, which flatters a model "
        "that ranks few. "
    )


def _worries(confidence: Floats, right: Mask) -> list[Worry]:
    said, seen = float(confidence.mean()), share(int(right.sum()), len(right))
    if abs(said - seen.value) < _LARGE_GAP or seen.low <= said <= seen.high:
        return []
    severity, word = (Severity.WARNING, "high") if said > seen.value else (Severity.NOTE, "low")
    text = f"Confidence is too {word}: it averages {said:.0%}, and {seen.value:.0%} are right."
    return [Worry(severity, text)]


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


def _surest_mistakes(audited: Audited, truth: Truth, confidence: Floats) -> list[Shown]:
    wrong = np.flatnonzero(~truth.right)
    return [
        Shown(
            row := int(truth.rows[place]),
            f"{truth.photos[place].label}, taken for {audited.predictions.name_of(row)} "
            f"({confidence[place]:.0%})",
        )
        for place in wrong[np.argsort(-confidence[wrong], kind="stable")[:8]]
    ]
