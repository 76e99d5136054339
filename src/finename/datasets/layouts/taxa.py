"""A distinct label for each class of a dataset of species."""

from collections import Counter
from collections.abc import Mapping

from finename.datasets.cells import MISSING
from finename.datasets.labels import tidy
from finename.datasets.lineages import RANKS, above

_UNRANKED = MISSING | {"not_classified"}


def lineage(label: str, taxon: Mapping[str, object]) -> tuple[str, ...]:
    """The whole path, since a genus of plants may have the same name as one of birds."""
    names = (tidy(str(taxon.get(rank) or "")) for rank in RANKS)
    return above(label, (name for name in names if name not in _UNRANKED))


def distinct_labels(names: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    """Each class takes the first of its two names, or the second if that is empty or shared."""
    uses = Counter(first for first, _ in names.values())
    return {
        key: first if is_known(first) and uses[first] == 1 else second
        for key, (first, second) in names.items()
    }


def is_known(name: str) -> bool:
    return name not in _UNRANKED


def aliases(label: str, other_name: str) -> tuple[str, ...]:
    return (other_name,) if is_known(other_name) and other_name != label else ()
