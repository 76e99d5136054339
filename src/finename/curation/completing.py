"""The names of the checklist and the lexicon that a person may be on the way to typing."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from finename.curation.class_names import ClassNames
from finename.naming.candidate import PLAIN
from finename.naming.describing import kind_named
from finename.naming.lexicon.entries import read_entries
from finename.naming.spelling import spelling_key

_MOST = 8


class Completion(NamedTuple):
    name: str
    note: str
    # On the checklist, or else in the domain of some class of the run.
    fits: bool


def completions(typed: str, names: ClassNames, in_use: Collection[int]) -> list[Completion]:
    """Those that are no class with photos yet, the likeliest first."""
    seen = {spelling_key(typed)}

    def unseen() -> Iterator[Completion]:
        for each in _all_completions(typed, names, in_use):
            match, key = names.match(each.name), spelling_key(each.name)
            if key not in seen and not (match and match.is_firm and match.found.id in in_use):
                seen.add(key)
                yield each

    return list(islice(unseen(), _MOST))


def how_known(typed: str, names: ClassNames) -> Literal["usual name", "other name"] | None:
    """Whether it is a whole name as it stands. Another name is an alias, or a word like "duck"."""
    key = spelling_key(typed)
    if kind := kind_named(typed, names.checklist, names.domain):
        return "usual name" if spelling_key(kind.name) == key else "other name"
    return "other name" if key in _groups() else None


def _all_completions(
    typed: str, names: ClassNames, in_use: Collection[int]
) -> Iterator[Completion]:
    starts = [f" {word}" for word in _searchable(typed).split()]
    listed = [
        Completion(each.name, each.scientific_name or "on the checklist", fits=True)
        for each in names.checklist
        if all(map(_searchable(f"{each.name} {each.scientific_name or ''}").__contains__, starts))
    ]
    yield from listed
    lineages = [names.book[class_id].lineage for class_id in in_use]
    groups, domains = {each[:2] for each in lineages}, {each[:1] for each in lineages}
    found = [
        entry
        for entry, words in zip(read_entries(), _lexicon_words(), strict=True)
        if all(map(words.__contains__, starts)) and entry.branch != PLAIN
    ]
    found.sort(key=lambda e: (e.lineage[:2] not in groups, e.lineage[:1] not in domains, -e.prior))
    for entry in found:
        note = entry.scientific_name or " ".join(entry.lineage[-1:])
        yield Completion(entry.name, note, fits=not listed and entry.lineage[:1] in domains)


@lru_cache(maxsize=2**15)
def _searchable(text: str) -> str:
    """Its words, each behind a space."""
    text = unicodedata.normalize("NFKD", text.casefold())
    text = re.sub("['\u2019\u0300-\u036f]", "", text).replace("grey", "gray")
    return " " + re.sub(r"[-\s,.()/\u2010-\u2014]+", " ", text)


@cache
def _lexicon_words() -> list[str]:
    return [_searchable(f"{each.name} {each.scientific_name or ''}") for each in read_entries()]


@cache
def _groups() -> set[str]:
    groups = {level for each in read_entries() for level in (*each.lineage, *each.groups)}
    return set(map(spelling_key, groups))
