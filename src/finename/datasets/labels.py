"""Keep one class from becoming two through the way its label was typed."""

import unicodedata
from collections import Counter
from collections.abc import Iterable


def tidy(label: str) -> str:
    # macOS keeps the accents of a folder's name as separate characters.
    return unicodedata.normalize("NFC", " ".join(label.split()))


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Map each label to the commonest of those that differ from it only in letter case."""
    by_frequency = [label for label, _ in Counter(labels).most_common()]
    usual: dict[str, str] = {}
    return {label: usual.setdefault(label.casefold(), label) for label in by_frequency}
