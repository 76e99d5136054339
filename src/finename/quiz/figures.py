"""How figures are worded, on the terminal and on the page alike."""

from finename.metrics.intervals import Estimate


def points(estimate: Estimate) -> str:
    return f"{100 * estimate.value:.1f}"


def interval(estimate: Estimate) -> str:
    return f"{100 * estimate.low:.1f} to {100 * estimate.high:.1f}"


def with_interval(estimate: Estimate) -> str:
    return f"{points(estimate)} ({interval(estimate)})"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
