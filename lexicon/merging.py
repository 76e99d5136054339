"""One entry for each kind, however many sources list it."""

from collections.abc import Iterable
from dataclasses import replace

from finename.naming.candidate import Candidate
from finename.naming.spelling import name_key

# A name is one kind only within a realm: the kiwi that is a bird is not the fruit, and a crop's
# disease is not the fungus that causes it.
_SHARED_REALMS = {
    "garden plants": "plants",
    "house plants": "plants",
    "wild plants": "plants",
    "weeds": "plants",
    "trees": "plants",
    "produce": "food",
    "dishes": "food",
    "fish": "fish and invertebrates",
    "insects": "fish and invertebrates",
}


def merge(sources: Iterable[Iterable[Candidate]]) -> list[Candidate]:
    """Earlier sources lead: a later entry for the same kind only adds aliases."""
    merged: list[Candidate] = []
    by_name: dict[tuple[str, str], int] = {}
    by_other_name: dict[tuple[str, str], int] = {}
    for source in sources:
        # Within a source, varieties share a scientific name and yet are different kinds.
        known_before = dict(by_other_name)
        for entry in source:
            realm = _SHARED_REALMS.get(entry.branch, entry.branch)
            name, *others = ((realm, name_key(spelling)) for spelling in entry.spellings)
            scientific = others[0] if entry.scientific_name else name
            same = by_name.get(name, known_before.get(scientific, by_name.get(scientific)))
            if same is not None:
                if _is_same_species(merged[same], entry):
                    merged[same] = _with_aliases(merged[same], entry.spellings)
            elif name not in known_before:
                by_name[name] = len(merged)
                for key in others:
                    by_other_name.setdefault(key, len(merged))
                merged.append(_with_aliases(entry, ()))
    return merged


def _is_same_species(first: Candidate, second: Candidate) -> bool:
    """False where two species share a common name, so that neither takes the other's aliases."""
    if not first.scientific_name or not second.scientific_name:
        return True
    return second.scientific_name in first.spellings or first.scientific_name in second.spellings


def _with_aliases(entry: Candidate, more: Iterable[str]) -> Candidate:
    taken = {name_key(entry.name), name_key(entry.scientific_name or "")}
    aliases: dict[str, str] = {}
    for alias in (*entry.aliases, *more):
        if name_key(alias) not in taken:
            aliases.setdefault(name_key(alias), alias)
    return replace(entry, aliases=tuple(aliases.values()))
