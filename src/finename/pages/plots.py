"""Plots as inline SVG, whose text takes the page's own colour."""

import io
import warnings

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure

# Mid-tones, which stand out from light and dark paper, and apart for colour-blind readers.
BLUE, ORANGE, GREY = "#3585d6", "#d9822b", "#88888855"
WIDTH = 8.0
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
    }
)


def svg(figure: Figure) -> Markup:
    drawn = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, in its own fonts.
        unstamped = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(drawn, format="svg", transparent=True, metadata=unstamped)
    # matplotlib has escaped the text.
    return Markup("<svg" + drawn.getvalue().partition("<svg")[2])
