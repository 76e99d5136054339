"""The plots of the audit's page."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from finename.arrays import Floats
from finename.metrics.calibration import Reliability, RiskCoverage
from finename.metrics.intervals import Estimate
from finename.pages.plots import BLUE, GREY, ORANGE, WIDTH, styled, svg

_CURVE_POINTS = 400
_LONGEST_TITLE = 60


@styled
def class_sizes(sizes: Sequence[int]) -> Markup:
    figure, axes = _ranked_bars(sizes, "Classes, the largest first", "Photos")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    if max(sizes) > 50 * min(sizes):
        axes.set(yscale="log", ylim=(0.7, None))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return svg(figure)


@styled
def by_class(shares: Sequence[float], title: str) -> Markup:
    figure, axes = _ranked_bars(shares, "Classes", title)
    axes.set_ylim(0, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return svg(figure)


@styled
def confidence(bins: Reliability, curve: RiskCoverage) -> Markup:
    figure = Figure((WIDTH, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot([0, 1], [0, 1], color=GREY, linewidth=2)
    areas = 6 + 300 * bins.photos / bins.photos.sum()
    left.scatter(bins.confidence, bins.accuracy, areas, color=BLUE, zorder=3, clip_on=False)
    left.set(xlabel="Confidence", ylabel="Right", xlim=(0, 1), ylim=(0, 1))
    drawn = np.unique(np.linspace(0, len(curve.risk) - 1, _CURVE_POINTS).astype(int))
    right.plot(
        curve.coverage[drawn],
        curve.risk[drawn],
        color=BLUE,
        marker="o",
        markevery=[-1],
        clip_on=False,
    )
    right.set(xlabel="Photos kept, the surest first", ylabel="Wrong", xlim=(0, 1))
    right.set_ylim(0, max(0.05, 1.1 * curve.risk[drawn].max()))
    for axis in (left.xaxis, left.yaxis, right.xaxis, right.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return svg(figure)


@styled
def slices(rows: Sequence[tuple[str, Estimate, bool]], overall: float) -> Markup:
    """Each row is a title, an accuracy, and whether it is weak."""
    figure = Figure((WIDTH, 0.6 + 0.26 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.axvline(overall, color=GREY, linewidth=3)
    for place, (_, rate, is_weak) in enumerate(rows):
        colour, margins = ORANGE if is_weak else BLUE, [[rate.below], [rate.above]]
        axes.errorbar(rate.value, place, xerr=margins, fmt="o", markersize=5, color=colour)
    axes.set_yticks(range(len(rows)), [title[:_LONGEST_TITLE] for title, _, _ in rows])
    axes.set(xlim=(-0.01, 1.01), ylim=(len(rows) - 0.5, -0.5), xlabel="Right")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.grid(visible=False)
    return svg(figure)


def _ranked_bars(values: Sequence[float] | Floats, across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, 2.1), layout="constrained")
    axes = figure.subplots()
    axes.stairs(values, np.arange(len(values) + 1), fill=True, color=BLUE)
    axes.set(xlabel=across, ylabel=up, xlim=(0, len(values)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure, axes
