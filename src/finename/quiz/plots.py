"""The plots of the quiz's page."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from finename.metrics.intervals import Estimate
from finename.pages.plots import BLUE, ORANGE, WIDTH, styled, svg
from finename.quiz.comparison import Summary


@styled
def accuracy_plot(summary: Summary) -> Markup:
    standings = summary.standings
    series = {"lenient": [s.lenient for s in standings], "exact": [s.exact for s in standings]}
    return _dots([each.title for each in standings], series)


@styled
def encoder_plot(summary: Summary) -> Markup:
    pairs = summary.beside_encoders
    series = {
        "the model": [model.lenient for model, _ in pairs],
        "its vision encoder": [encoder.lenient for _, encoder in pairs],
    }
    return _dots([f"{model.title}\n{encoder.title}" for model, encoder in pairs], series, 0.5)


@styled
def general_plot(summary: Summary) -> Markup:
    figure = Figure((WIDTH, 3.6), layout="constrained")
    axes = figure.subplots()
    for standing, general in summary.against_general:
        accuracy = standing.lenient
        margins = [[accuracy.below], [accuracy.above]]
        axes.errorbar(general, accuracy.value, margins, fmt="o", color=BLUE, elinewidth=1)
        axes.annotate(standing.title, (general, accuracy.value), (6, 4), textcoords="offset points")
    axes.margins(0.3, 0.1)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="General score", ylabel="Fine-grained accuracy")
    return svg(figure)


def _dots(
    titles: Sequence[str], series: Mapping[str, Sequence[Estimate]], row_height: float = 0.34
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
    axes.set_yticks(range(len(titles)), titles)
    axes.set(xlim=(-0.01, 1.01), ylim=(len(titles) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.grid(visible=False)
    figure.legend(loc="outside upper right", ncols=len(series))
    return svg(figure)
