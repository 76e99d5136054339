"""The values in the cells of a table of labels, as people and their tools write them.

One class never becomes two through the way that its label was typed.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

# How R, pandas, spreadsheets and people write a missing value. "None" may well be a class.
MISSING = frozenset({"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})

# Not any word before a number: "iPhone 13" and "A320" are names.
_CODE = re.compile(
    r"(|c|n|id|sku|cls|class|label|category|cluster)[\s_#-]*\d+(\.0)?", re.IGNORECASE
)


def entries(cell: str, separator: str = r"[;|\n]") -> tuple[str, ...]:
    """The entries of a cell that holds a list. `separator` is a regular expression."""
    return tuple(entry for entry in map(tidy, re.split(separator, cell)) if entry not in MISSING)


def heading_key(heading: str) -> str:
    """What is left of a heading without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def tidy(label: str) -> str:
    # macOS keeps the accents of a folder's name as separate characters.
    return unicodedata.normalize("NFC", " ".join(label.split()))


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Map each label to the commonest of those that were only typed another way."""
    by_frequency = [label for label, _ in Counter(labels).most_common()]
    usual: dict[str, str] = {}
    return {label: usual.setdefault(_label_key(label), label) for label in by_frequency}


def _label_key(label: str) -> str:
    """Letter case, full-width letters and a last full stop make no other class."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".") or label


def are_names(labels: Iterable[str]) -> bool:
    """Whether the labels say what the classes are, as "17" and "class_17" do not."""
    return not all(map(_CODE.fullmatch, labels))
