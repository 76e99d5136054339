"""The groups above each label, from a hierarchy column, columns of ranks, or a taxon."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from finename.datasets.cells import MISSING, entries, heading_key, tidy

HIERARCHY_HEADINGS = frozenset({"hierarchy", "lineage", "taxonomy"})
RANKS = ("kingdom", "phylum", "class", "order", "family", "subfamily", "genus")
# The first of these in a cell separates its levels. A name may well hold a later one.
_SEPARATORS = {">": "-?>", "|": r"\|", ";": ";", "/": "/"}
_UNRANKED = MISSING | {"not_classified"}


def read_lineages(
    rows: Iterable[tuple[str, Mapping[str, str]]],
) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """From each row's label and columns: the commonest lineages, and the labels with several."""
    typed: Counter[tuple[str, tuple[str, ...]]] = Counter()
    headings = None
    for label, columns in rows:
        headings = _lineage_headings(columns) if headings is None else headings
        typed[label, tuple(columns[heading] for heading in headings)] += 1
    is_one_column = any(heading_key(heading) in HIERARCHY_HEADINGS for heading in headings or ())

    spellings: dict[str, str] = {}
    votes: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for (label, cells), count in typed.most_common():
        levels = (
            _levels(cells[0]) if is_one_column else [tidy(c) for c in cells if c not in MISSING]
        )
        if lineage := above(label, (spellings.setdefault(x.casefold(), x) for x in levels)):
            votes[label][lineage] += count
    lineages = {label: votes[label].most_common(1)[0][0] for label in sorted(votes)}
    return lineages, [label for label in lineages if len(votes[label]) > 1]


def _lineage_headings(headings: Collection[str]) -> list[str]:
    by_key = {heading_key(heading): heading for heading in headings}
    if whole := [heading for key, heading in by_key.items() if key in HIERARCHY_HEADINGS]:
        return whole[:1]
    # By themselves, "class" and "order" are seldom ranks.
    is_taxonomy = "family" in by_key or "genus" in by_key
    return [by_key[rank] for rank in RANKS if rank in by_key and is_taxonomy]


def _levels(cell: str) -> list[str]:
    return list(entries(cell, next((p for mark, p in _SEPARATORS.items() if mark in cell), "\n")))


def above(label: str, levels: Iterable[str]) -> tuple[str, ...]:
    """The levels of a hierarchy, less any at its end that only repeat the label."""
    kept = list(levels)
    while kept and kept[-1].casefold() == label.casefold():
        kept.pop()
    return tuple(kept)


def taxon_lineage(label: str, taxon: Mapping[str, object]) -> tuple[str, ...]:
    """The whole path, since a genus of plants may have the same name as one of birds."""
    names = (tidy(str(taxon.get(rank) or "")) for rank in RANKS)
    return above(label, (name for name in names if name not in _UNRANKED))


def taxon_aliases(label: str, other_name: str) -> tuple[str, ...]:
    return (other_name,) if is_known(other_name) and other_name != label else ()


def distinct_labels(names: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    """Each class takes the first of its two names, or the second if that is empty or shared."""
    uses = Counter(first for first, _ in names.values())
    return {
        key: first if is_known(first) and uses[first] == 1 else second
        for key, (first, second) in names.items()
    }


def is_known(name: str) -> bool:
    return name not in _UNRANKED
