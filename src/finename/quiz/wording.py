"""How figures and models are written: on the terminal, on the page and in files alike."""

from pathlib import Path

from finename.metrics.intervals import Estimate

SIGNIFICANT = 0.05


def points(estimate: Estimate) -> str:
    return f"{100 * estimate.value:.1f}"


def interval(estimate: Estimate) -> str:
    return f"{100 * estimate.low:.1f} to {100 * estimate.high:.1f}"


def with_interval(estimate: Estimate) -> str:
    return f"{points(estimate)} ({interval(estimate)})"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def lead(gap: Estimate, p: float) -> str:
    """The words between two models, of which the first scored no less."""
    if not gap.value:
        return "ties with"
    return "is ahead of" if p < SIGNIFICANT else "is not clearly ahead of"


def public_name(model: str) -> str:
    """A hub id as it is, and a folder without the path that leads to it."""
    return Path(model).name if Path(model).is_absolute() else model


def short_name(model: str) -> str:
    """Without its publisher."""
    return model.rstrip("/").rpartition("/")[2]
