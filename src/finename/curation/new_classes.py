"""The classes that a file of answers would add to a run, and the names that look like slips."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from finename.curation.class_names import ClassNames, Match
from finename.curation.typed_answers import TypedAnswer
from finename.errors import FinenameError, as_clause
from finename.naming.spelling import spelling_key
from finename.run.class_book import ClassBook
from finename.run.classes import PhotoClass
from finename.run.folder import Run

_MOST_LISTED = 20
_SHORTEST_WORD = 3


class Slip(NamedTuple):
    name: str
    place: str
    reason: str

    def __str__(self) -> str:
        return f'"{self.name}" in {self.place} {self.reason}'


@dataclass
class NewClasses:
    """`classes` has one for each name in the file. A new one has an id below 0 until `store`."""

    path: Path
    classes: dict[str, PhotoClass] = field(default_factory=dict)
    slips: list[Slip] = field(default_factory=list)
    # The names that lead to a class, though the person may have meant another.
    inferred: dict[str, Match] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """Of the new classes, apart from the slips."""
        slips = {self.classes[each.name].id for each in self.slips}
        new = (each for each in self.classes.values() if each.id < 0 and each.id not in slips)
        return list(dict.fromkeys(each.name for each in new))

    def notes(self) -> Iterator[str]:
        for name, (found, by) in self.inferred.items():
            yield f'Took "{name}" for "{found.name}" ({by}): --as-typed keeps it apart.'

    def store(self, run: Run) -> dict[str, int]:
        """Add the new classes, unless any looks like a slip. Gives the id for each name."""
        if self.slips:
            others = f"; the other new classes are {_listed(self.names)}" if self.names else ""
            raise FinenameError(
                f"{self.path}: {_listed(self.slips)}, so nothing is stored{others}: "
                "correct the file, or add --as-typed to make those classes too."
            )
        new = {each.id: each for each in self.classes.values() if each.id < 0}
        ids = {class_id: run.answers.add_class(each).id for class_id, each in new.items()}
        return {name: ids.get(each.id, each.id) for name, each in self.classes.items()}


def new_classes(path: Path, answers: Sequence[TypedAnswer], names: ClassNames) -> NewClasses:
    """Stores nothing. What is no name at all is refused."""
    counts = Counter(name for each in answers for name in each.names)
    places = {name: each.place for each in reversed(answers) for name in each.names}
    plan, added = NewClasses(path), dict[int, PhotoClass]()
    # The commonest spelling names a new class, and a rarer one is the slip.
    for name, _ in counts.most_common():
        if match := names.match(name):
            plan.classes[name] = match.found
            if not match.is_firm:
                plan.inferred[name] = match
            continue
        try:
            if name.isdecimal() and len(name) < 20 and int(name) in names.book.living:
                raise FinenameError(f"{name} is the id of a class, where its name is needed.")
            new = names.new_class(name)
        except FinenameError as error:
            raise FinenameError(f"{path}, {places[name]}: {as_clause(error)}.") from error
        so_far = ClassNames(ClassBook(added, ()), (), names.checklist, as_typed=names.as_typed)
        if (twin := so_far.find(name)) is None:
            if not names.as_typed and (reason := _why_a_slip(name, new, names, added.values())):
                plan.slips.append(Slip(name, places[name], reason))
            twin = added[-1 - len(added)] = replace(new, id=-1 - len(added))
        plan.classes[name] = twin
    return plan


def _why_a_slip(
    name: str, new: PhotoClass, names: ClassNames, added: Iterable[PhotoClass]
) -> str | None:
    key = spelling_key(name)
    if bearers := names.ever_called(name):
        return "is or was a name of " + " and ".join(f'"{each.name}"' for each in bearers)
    if new.lineage or new.scientific_name or new.is_nothing:
        return None
    if not any(map(str.isalnum, name)):
        return "has no letter"
    others = [each.name for each in (*names.book.living.values(), *added)]
    others += [each.name for each in names.checklist]
    if key in map(spelling_key, others):
        return None
    return next((f'may be "{other}"' for other in others if is_slip_of(name, other)), None)


def is_slip_of(typed: str, name: str) -> bool:
    """One key struck wrongly, the words in another order, or the last word cut short."""
    own, other = _words(typed), _words(name)
    if sorted(own) == sorted(other):
        return True
    if _codes(own) != _codes(other) or min(len(own), len(other)) == 0:
        return False
    key, other_key = spelling_key(typed), spelling_key(name)
    if len(own) == len(other) and other_key.startswith(key):
        return True
    is_near = abs(len(key) - len(other_key)) <= 1 and len(other_key) > _SHORTEST_WORD
    return is_near and not _less_a_letter(key).isdisjoint(_less_a_letter(other_key))


def _words(name: str) -> list[str]:
    return list(map(spelling_key, re.findall(r"[^\s,()]+", name)))


def _codes(words: Iterable[str]) -> set[str]:
    """Where names differ in these, as "grade A" and "grade B" do, it is on purpose."""
    return {word for word in words if len(word) < _SHORTEST_WORD or not word.isalpha()}


def _less_a_letter(key: str) -> set[str]:
    return {key[:place] + key[place + 1 :] for place in range(len(key) + 1)}


def _listed(items: Sequence[object]) -> str:
    more = f", and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(map(str, items[:_MOST_LISTED])) + more
