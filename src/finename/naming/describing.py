"""What the user's checklist and the lexicon know of a name that a person gave."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from finename.naming.candidate import CHECKLIST, PLAIN, Candidate
from finename.naming.checklist import ListedName
from finename.naming.lexicon import lexicon_index
from finename.naming.lexicon.entries import read_entries
from finename.naming.spelling import spelling_key

_STAGE = (
    r"(?:(?:fe)?male|adult|sub-?adult|juvenile|juv\.?|immature|imm\.?|young|chick|fledgling|cub"
    r"|calf|fawn|drake|hen|larva|caterpillar|nymph|pupa|queen|worker|seedling|[♀♂])"
)
_BRACKETED = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]")
_STAGED = re.compile(rf"(?:{_STAGE} )*(.+?)(?:[\s,:/_\u2013-]+{_STAGE}|[♀♂])*", re.IGNORECASE)


def describe_name(
    name: str,
    checklist: Sequence[ListedName] = (),
    domain: str | None = None,
    scientific_name: str | None = None,
) -> Candidate:
    """`name` as it was given, with the scientific name, aliases and lineage of its kind.

    The checklist goes before the lexicon, and `branch` is empty where neither knows the name.
    `domain` is the top of a lineage, such as "bird", and settles a name that several kinds share.
    "Gadwall (female)" is described as a gadwall, but without the aliases, which mean any gadwall.
    """
    kind = kind_named(name, checklist, domain)
    if kind is None:
        wider = (kind_named(each, checklist, domain) for each in without_qualifier(name))
        kind = next((replace(each, name=name, aliases=()) for each in wider if each), None)
    if scientific_name and not (kind and _is_same(kind.scientific_name, scientific_name)):
        species = kind_named(scientific_name, checklist, domain) or kind or Candidate(name)
        kind = replace(species, name=name, scientific_name=scientific_name, aliases=())
    if kind is None:
        return Candidate(name)
    aliases = tuple(each for each in (kind.name, *kind.aliases) if not _is_same(each, name))
    return replace(kind, name=name, aliases=aliases)


def kind_named(name: str, checklist: Sequence[ListedName], domain: str | None) -> Candidate | None:
    """The one kind that goes by `name`, under its usual name."""
    key = spelling_key(name)
    rows = [each for each in checklist if spelling_key(each.name) == key] or [
        each
        for each in checklist
        if key in map(spelling_key, (each.scientific_name or each.name, *each.aliases))
    ]
    if len(rows) != 1:
        return _entry(name, domain)
    listed, latin = rows[0], rows[0].scientific_name
    by_name = (_entry(each, domain) for each in (listed.name, *without_qualifier(listed.name)))
    entry = next(filter(None, by_name), None)
    # On an American list, a robin is not the lexicon's robin.
    if latin and not (entry and _is_same(entry.scientific_name, latin)):
        entry = _entry(latin, domain) or entry
    if entry and any(without_qualifier(listed.name)) and not _entry(listed.name, domain):
        entry = replace(entry, name=listed.name, aliases=())
    return listed_candidate(listed, entry)


def listed_candidate(listed: ListedName, entry: Candidate | None) -> Candidate:
    """A row of the checklist, with what its `entry` in the lexicon adds."""
    if entry is None:
        return Candidate(listed.name, listed.scientific_name, listed.aliases, branch=CHECKLIST)
    scientific_name = listed.scientific_name or entry.scientific_name
    others = dict.fromkeys((*listed.aliases, entry.name, *entry.aliases))
    aliases = tuple(other for other in others if other.casefold() != listed.name.casefold())
    return Candidate(
        listed.name, scientific_name, aliases, entry.lineage, CHECKLIST, groups=entry.groups
    )


def without_qualifier(name: str) -> Iterator[str]:
    """The wider names that `name` may stand for, if it adds a sex, an age or a remark to one."""
    if bracketed := _BRACKETED.fullmatch(name):
        yield f"{bracketed[2]} {bracketed[1]}"  # "Robin (American)"
        yield bracketed[1]
    elif (staged := _STAGED.fullmatch(name)) and staged[1] != name:
        yield staged[1]


def _entry(name: str, domain: str | None) -> Candidate | None:
    kinds = [read_entries()[position] for position in lexicon_index().find(name)]
    kinds = [each for each in kinds if each.branch != PLAIN]
    kinds = [each for each in kinds if _is_same(each.scientific_name, name)] or kinds
    kinds = [each for each in kinds if each.lineage[:1] == (domain,)] or kinds
    if len({each.lineage[:1] for each in kinds}) != 1:
        return None
    # "Robin" is an alias of two birds, and the usual name of neither.
    is_clear = _is_same(kinds[0].name, name) or len({each.scientific_name for each in kinds}) == 1
    return kinds[0] if is_clear else None


def _is_same(name: str | None, other: str) -> bool:
    return name is not None and spelling_key(name) == spelling_key(other)
