"""Keep one class from becoming two through the way its label was typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

# Not any word before a number: "iPhone 13" and "A320" are names.
_CODE = re.compile(
    r"(|c|n|id|sku|cls|class|label|category|cluster)[\s_#-]*\d+(\.0)?", re.IGNORECASE
)


def tidy(label: str) -> str:
    # macOS keeps the accents of a folder's name as separate characters.
    return unicodedata.normalize("NFC", " ".join(label.split()))


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Map each label to the commonest of those that differ from it only in letter case."""
    by_frequency = [label for label, _ in Counter(labels).most_common()]
    usual: dict[str, str] = {}
    return {label: usual.setdefault(label.casefold(), label) for label in by_frequency}


def are_names(labels: Iterable[str]) -> bool:
    """Whether the labels say what the classes are, as "17" and "class_17" do not."""
    return not all(map(_CODE.fullmatch, labels))
