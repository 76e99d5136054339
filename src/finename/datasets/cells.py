"""The values in the cells of a table of labels, as people and their tools write them."""

import math
import re

from finename.datasets.labels import tidy

# How R, pandas, spreadsheets and people write a missing value. "None" may well be a class.
MISSING = frozenset({"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d?,\d{3}")


def entries(cell: str, separator: str = r"[;|\n]") -> tuple[str, ...]:
    """The entries of a cell that holds a list. `separator` is a regular expression."""
    return tuple(entry for entry in map(tidy, re.split(separator, cell)) if entry not in MISSING)


def number(cell: str) -> float | None:
    """A finite number, whose decimal mark may be a comma. "1,400" could be two, and is none."""
    if _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        return None
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def heading_key(heading: str) -> str:
    """What is left of a heading without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading).casefold()
