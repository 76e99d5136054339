"""Plots as inline SVG, whose text takes the page's own colour."""

import io
import textwrap
import warnings

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

# Mid-tones, which stand out from light and dark paper, and apart for colour-blind readers.
BLUE, ORANGE, GREY, DARK_GREY = "#3585d6", "#d9822b", "#88888855", "#888888"
WIDTH = 8.0
# In inches too. At this width a phone shows the text at 12 px.
_NARROW_WIDTH = 3.5
_NARROW_LINE_LETTERS = 20
_LINE_HEIGHT = 0.16
# A decorator for any function that draws.
styled = rc_context(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "finename",
        "text.parse_math": False,
        "font.size": 9,
        "axes.edgecolor": GREY,
        "axes.grid": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": GREY,
        "grid.linewidth": 0.5,
        "xtick.major.size": 0,
        "ytick.major.size": 0,
        "legend.frameon": False,
        "legend.columnspacing": 1,
        "legend.handlelength": 1,
        "legend.handletextpad": 0.4,
    }
)


def svg(figure: Figure) -> Markup:
    """Drawn twice, as text shrinks with its plot. The page shows the one that suits the screen."""
    broad = _drawn(figure, "broad")
    _narrow(figure)
    return Markup('<div class="plot">{}{}</div>').format(broad, _drawn(figure, "narrow"))


def _narrow(figure: Figure) -> None:
    """Stacks the panels, and wraps the titles of rows."""
    height, grid = figure.get_figheight(), figure.add_gridspec(len(figure.axes))
    columns = 1
    for place, axes in enumerate(figure.axes):
        if spec := axes.get_subplotspec():
            columns = spec.get_gridspec().ncols
        axes.set_subplotspec(grid[place])
        if isinstance(axes.yaxis.get_major_locator(), FixedLocator):
            titles = [_wrapped(each.get_text()) for each in axes.get_yticklabels()]
            axes.set_yticklabels(titles)
            lines = max((title.count("\n") + 1 for title in titles), default=0)
            height = max(height, 0.8 + len(titles) * (lines + 0.5) * _LINE_HEIGHT)
    figure.set_size_inches(_NARROW_WIDTH, height * max(1, 0.8 * columns))


def _wrapped(title: str) -> str:
    return "\n".join(textwrap.fill(line, _NARROW_LINE_LETTERS) for line in title.splitlines())


def _drawn(figure: Figure, css_class: str) -> Markup:
    drawn = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, in its own fonts.
        unstamped = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(drawn, format="svg", transparent=True, metadata=unstamped)
    # matplotlib has escaped the text.
    return Markup(f'<svg class="{css_class}"' + drawn.getvalue().partition("<svg")[2])
