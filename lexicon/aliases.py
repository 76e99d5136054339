"""Settles which kind each name belongs to, where several claim it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from finename.naming.candidate import Candidate
from finename.naming.spelling import name_key
from lexicon.species import Species
from lexicon.wordnet import SLUR

# The strength of a claim, the strongest first.
_OWN, _IN_A_TABLE, _LISTED, _FOLK = range(4)
_MOST_FOLK_NAMES = 3


@dataclass
class Known:
    """A living kind, with the names that may become its aliases."""

    entry: Candidate
    species: Species | None
    listed_names: list[str]
    # Whether its name is that of a model-written list, which no table overrules.
    is_written: bool


def settled(
    kinds: Sequence[Known], species: Sequence[Species], listed: Sequence[Candidate]
) -> list[Candidate]:
    """Each living kind with the aliases to which no other of its domain has a stronger claim."""
    kinds = list(_named_apart(kinds))
    claims = [list(_claims(kind)) for kind in kinds]
    strongest: dict[tuple[str, str], int] = {}
    for kind, own_claims in zip(kinds, claims, strict=True):
        for strength, _, key in own_claims:
            place = _realm(kind.entry), key
            strongest[place] = min(strongest.get(place, strength), strength)
    # A folk name is taken only if it means one species in all the tables, and is no group's.
    folk_owners = defaultdict(set)
    for each in species:
        for name in (each.name, each.scientific_name, *each.other_names):
            folk_owners[name_key(name)].add(each)
    headings = {name_key(word) for kind in kinds for word in kind.entry.lineage + kind.entry.groups}
    # "Sparrow" means no one sparrow, unless a list has it as a kind's usual name.
    usual = {name_key(entry.name) for entry in listed if entry.scientific_name}
    groups = {name_key(word) for entry in listed for word in entry.lineage if word.islower()}
    birds = {name_key(kind.entry.groups[-1]) for kind in kinds if "bird" in kind.entry.groups}

    def means_a_group(key: str, entry: Candidate) -> bool:
        is_group = key in groups or (key in birds and "bird" in entry.groups)
        return is_group and key not in usual and bool(entry.groups)

    entries = []
    for kind, own_claims in zip(kinds, claims, strict=True):
        seen, aliases, folk_names = set(), [], []
        for strength, name, key in own_claims:
            if key not in seen and strength == strongest[_realm(kind.entry), key]:
                if strength == _FOLK and len(folk_owners[key]) == 1 and key not in headings:
                    folk_names.append(name)
                elif strength in (_IN_A_TABLE, _LISTED) and not means_a_group(key, kind.entry):
                    aliases.append(name)
            seen.add(key)
        entries.append(replace(kind.entry, aliases=(*aliases, *folk_names[:_MOST_FOLK_NAMES])))
    return entries


def _realm(entry: Candidate) -> str:
    """A crop and its diseases share a Latin name, and take none from a wild plant."""
    return "crop" if entry.branch == "crops" else entry.lineage[0]


def _named_apart(kinds: Sequence[Known]) -> Iterator[Known]:
    """Where two species of a domain share an English name, the less common goes by another."""
    taken = set()
    apart = {}
    for kind in sorted(kinds, key=lambda kind: (not kind.is_written, -kind.entry.prior)):
        entry = kind.entry
        if not kind.is_written and (entry.lineage[0], name_key(entry.name)) in taken:
            entry = replace(entry, name=entry.scientific_name or entry.name)
        taken.add((entry.lineage[0], name_key(entry.name)))
        apart[id(kind)] = replace(kind, entry=entry)
    return (apart[id(kind)] for kind in kinds)


def _claims(kind: Known) -> Iterator[tuple[int, str, str]]:
    """The strength, the name and its key."""
    entry, own = kind.entry, kind.species
    names = {
        _OWN: [entry.name, entry.scientific_name or entry.name],
        _IN_A_TABLE: [own.name, *own.list_names, *own.synonyms] if own else [],
        _LISTED: kind.listed_names,
        # One word is too often a banding code, or a name for the whole group.
        _FOLK: [name for name in own.other_names if " " in name] if own else [],
    }
    for strength, claimed in names.items():
        for name in claimed:
            if strength in (_OWN, _LISTED) or (";" not in name and not SLUR.search(name)):
                yield strength, name, name_key(name)
