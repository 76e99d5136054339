"""What a check gives back. The page and `audit.json` are made from these alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from markupsafe import Markup

from finename.metrics.intervals import Estimate


class Severity(IntEnum):
    # Good to know, such as a headline figure.
    NOTE = 0
    # Worth a look.
    WARNING = 1
    # Changes what the labels may be used for.
    SERIOUS = 2


class Worry(NamedTuple):
    """A plain sentence or two for the top of the page, which must make sense by itself."""

    severity: Severity
    text: str
    # Whether it answers the reader's question, and so opens the page.
    is_headline: bool = False


class Table(NamedTuple):
    """The first column names the row. A long table is folded."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""


class Plot(NamedTuple):
    # From `pages.plots.svg`.
    svg: Markup
    caption: str


class Shown(NamedTuple):
    """The audited photo of that `row`, or else the `picture` at this data URL."""

    row: int
    caption: str = ""
    is_marked: bool = False
    picture: str | None = None
    # Which of the photo's files is meant, where it has copies.
    file: str | None = None


class Strip(NamedTuple):
    """Photos side by side. The page folds all but the first few."""

    title: str
    photos: Sequence[Shown]
    remark: str = ""


class Gallery(NamedTuple):
    """A whole list, the most telling first. The page folds all but the first few strips."""

    title: str
    strips: Sequence[Strip]


# A string is a paragraph. All text is escaped.
Block = str | Table | Plot | Gallery


@dataclass(frozen=True)
class Section:
    # The name of `figures` in `audit.json`, and of the section's anchor on the page.
    key: str
    title: str
    # Shares are fractions. NumPy's types and `Estimate` may stand here, and NaN becomes null.
    figures: Mapping[str, object]
    worries: Sequence[Worry] = ()
    # With none, it is not on the page.
    blocks: Sequence[Block] = ()
    # For `audit.csv`: by heading, the cell of each row that has one.
    columns: Mapping[str, Mapping[int, object]] = field(default_factory=dict)
    # For the terminal, below the worries.
    printed: Sequence[str] = ()


class Part(NamedTuple):
    """The sections that answer one question."""

    title: str
    introduction: str
    sections: Sequence[Section]


def percent(share: float) -> str:
    return f"{share:.1%}"


def count_of(count: int, total: int) -> str:
    """As in "3 of 1,200"."""
    return f"{count:,} of {total:,}"


def with_interval(estimate: Estimate) -> str:
    return f"{estimate.value:.1%} ({estimate.low:.1%} to {estimate.high:.1%})"


def listed(names: Sequence[str], most: int = 3) -> str:
    """As in "wren, robin, rook and 2 more"."""
    *first, last = names if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(first)} and {last}" if first else last
