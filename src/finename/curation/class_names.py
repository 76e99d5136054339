"""What a typed name means: the one way for the page, the commands, imports and sheets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, Self

from finename.curation.typed_answers import check_is_name, is_hedged, tidy_name
from finename.errors import FinenameError
from finename.labelling.fitters.listed_groups import in_listed_words
from finename.labelling.labels.current import CurrentLabels
from finename.naming.candidate import CHECKLIST, PLAIN
from finename.naming.checklist import ListedName, read_checklist
from finename.naming.describing import describe_name, kind_named, without_qualifier
from finename.naming.spelling import name_key, spelling_key
from finename.run.class_book import ClassBook, class_key
from finename.run.classes import EMPTY, NOT_A_SUBJECT, REVIEWER, PhotoClass
from finename.run.folder import Run

_PLAIN_NAMES = {spelling_key(name): name for name in (EMPTY, NOT_A_SUBJECT)}


class Match(NamedTuple):
    found: PhotoClass
    by: Literal["name", "alias", "former name", "plural or accents"]

    @property
    def is_firm(self) -> bool:
        """Where it is not, the person may insist on a class of its own."""
        return self.by in ("name", "alias")


class ClassNames:
    """`in_use` are the classes that have photos, which go before those that a fit left behind.

    With `as_typed`, only firm matches count.
    """

    def __init__(
        self,
        book: ClassBook,
        in_use: Collection[int] = (),
        checklist: Sequence[ListedName] = (),
        *,
        as_typed: bool = False,
    ) -> None:
        self.book, self.checklist, self.as_typed = book, checklist, as_typed
        self._in_use = in_use
        self._matches: dict[str, Match | None] = {}

    @classmethod
    def of(cls, run: Run, current: CurrentLabels | None = None, *, as_typed: bool = False) -> Self:
        book, in_use = (current.classes, current.counts) if current else (run.class_book(), {})
        return cls(book, in_use, checklist_of(run), as_typed=as_typed)

    def match(self, name: str) -> Match | None:
        if name not in self._matches:
            match = self._match(name)
            is_set_aside = match and self.as_typed and not match.is_firm
            self._matches[name] = None if is_set_aside else match
        return self._matches[name]

    def find(self, name: str) -> PhotoClass | None:
        match = self.match(name)
        return match.found if match else None

    def is_class(self, name: str) -> bool:
        return self.match(name) is not None

    def ever_called(self, name: str) -> list[PhotoClass]:
        """Every class that goes or went by it, whether or not it leads there."""
        return list(dict.fromkeys(self.book[each.id] for each in self._bearers(spelling_key(name))))

    def has_meant(self, name: str, class_id: int) -> bool:
        """Whether the class goes by that name, or did before a rename or a merge."""
        found, bearers = self.find(name), self._ever.get(spelling_key(name), ())
        is_now = found is not None and found.id == self.book.resolve(class_id)
        return is_now or any(each.id == class_id for each in bearers)

    def new_class(self, name: str) -> PhotoClass:
        """For a name that leads to no class. The checklist's kinds take its spelling."""
        name = self._checked(name)
        kind = kind_named(name, self.checklist, self.domain)
        return self._described(0, kind.name if kind and kind.branch == CHECKLIST else name)

    def renamed(
        self,
        own: PhotoClass,
        name: str,
        scientific_name: str | None = None,
        givers: Iterable[PhotoClass] = (),
    ) -> PhotoClass:
        """`own` under `name`. `givers` are classes that give up their names in the same step.

        What is known of a name moves with it. An empty `scientific_name` removes that.
        """
        name = own.name if name == own.name else self._checked(name)
        scientific_name = scientific_name and self._checked(scientific_name)
        key, domain = spelling_key(name), next(iter(own.lineage), None)
        earlier = [each for each in reversed(self._ever.get(key, ())) if each.id == own.id]
        bearers = [each for each in (own, *givers, *earlier) if key in _keys(each)]
        bearer = next((each for each in bearers if each.lineage or each.scientific_name), None)
        new = self._described(own.id, name, domain, scientific_name)
        if bearer and new.source != PLAIN:
            latin = bearer.scientific_name
            if scientific_name and latin and spelling_key(latin) != spelling_key(scientific_name):
                return replace(new, lineage=new.lineage or bearer.lineage[:1])
            others = bearer.aliases if bearer.is_unnamed else (bearer.name, *bearer.aliases)
            new = replace(
                new,
                scientific_name=scientific_name or latin,
                aliases=tuple(each for each in others if spelling_key(each) != key),
                lineage=(scientific_name and not latin and new.lineage) or bearer.lineage,
            )
        return replace(new, scientific_name=None) if scientific_name == "" else new

    def _match(self, name: str) -> Match | None:
        key = spelling_key(name)
        named = [each for each in self._now.get(key, ()) if spelling_key(each.name) == key]
        exact = [each for each in named if class_key(each.name) == class_key(name)]
        if is_hedged(name):
            return Match(exact[-1], "name") if exact else None
        aliased = [each for each in self._now.get(key, ()) if self._may_mean(key, each)]
        for among in (self._in_use, self.book.living):
            if own := [each for each in (*named, *exact) if each.id in among]:
                return Match(own[-1], "name")
            if others := [each for each in aliased if each.id in among]:
                return Match(others[0], "alias") if len(others) == 1 else None
        if former := self._former(key):
            return Match(former, "former name")
        near = [] if key in self._listed else self._near(name)
        return Match(near[0], "plural or accents") if len(near) == 1 else None

    def _bearers(self, key: str) -> list[PhotoClass]:
        return [each for each in self._ever.get(key, ()) if self._may_mean(key, each)]

    def _may_mean(self, key: str, own: PhotoClass) -> bool:
        """What the checklist tells apart stays apart, and a species is not just its females."""
        if key == spelling_key(own.name):
            return True
        if key in self._listed and spelling_key(own.name) in self._listed:
            return False
        is_latin = key == spelling_key(own.scientific_name or "")
        return not (is_latin and any(without_qualifier(own.name)))

    def _former(self, key: str) -> PhotoClass | None:
        """Not where the name was wrong: the class is now known to be of another kind."""
        bearers = [each for each in self._bearers(key) if key not in _keys(self.book[each.id])]
        if not bearers:
            return None
        was = bearers[-1]
        last, now = self._last[was.id], self.book[was.id]
        was_wrong = (
            not was.is_unnamed
            and bool(was.lineage and last.lineage)
            and not _keys(was) & _keys(last)
            and spelling_key(last.name) not in map(spelling_key, was.lineage)
        )
        return None if was_wrong or (now.is_nothing and not was.is_nothing) else now

    def _near(self, name: str) -> list[PhotoClass]:
        """Accents may be left out, but other accents make another word."""
        is_bare = spelling_key(name).isascii()
        near = self._by_loose_key.get(_loose_key(name), [])
        near = [each for each in near if is_bare or spelling_key(each.name).isascii()]
        return [each for each in near if each.id in self._in_use] or near

    def _checked(self, typed: str) -> str:
        name = tidy_name(typed)
        if not any(class_key(each.name) == class_key(name) for each in self.checklist):
            check_is_name(name)
        return name

    def _described(
        self, class_id: int, name: str, domain: str | None = None, latin: str | None = None
    ) -> PhotoClass:
        own = PhotoClass(id=class_id, name=name, name_confidence=1.0, safe_name=name)
        if plain := _PLAIN_NAMES.get(spelling_key(name)):
            name = name if class_key(name) == plain else plain
            return replace(own, name=name, safe_name=name, source=PLAIN)
        kind = describe_name(name, self.checklist, domain or self.domain, latin)
        wider = next(filter(None, map(self.find, without_qualifier(name))), None)
        known = wider if wider and wider.scientific_name and not latin else kind
        own = replace(
            own,
            scientific_name=known.scientific_name,
            aliases=kind.aliases,
            lineage=known.lineage,
            source=REVIEWER,
        )
        return in_listed_words([own], self.checklist)[0]

    @cached_property
    def domain(self) -> str | None:
        """A boxer among dogs is a dog."""
        classes = (self.book[class_id] for class_id in self._in_use or self.book.living)
        domains = Counter(each.lineage[0] for each in classes if each.lineage)
        return max(domains, key=domains.__getitem__, default=None)

    @cached_property
    def _descriptions(self) -> list[PhotoClass]:
        """All that any class has had, the oldest first."""
        renamed = (edit.description for edit in self.book.edits if edit.description)
        return [*self.book.described.values(), *renamed]

    @cached_property
    def _last(self) -> dict[int, PhotoClass]:
        return {each.id: each for each in self._descriptions}

    @cached_property
    def _ever(self) -> dict[str, list[PhotoClass]]:
        return _by(_keys, self._descriptions)

    @cached_property
    def _now(self) -> dict[str, list[PhotoClass]]:
        return _by(_keys, self.book.living.values())

    @cached_property
    def _by_loose_key(self) -> dict[str, list[PhotoClass]]:
        return _by(lambda each: [_loose_key(each.name)], self.book.living.values())

    @cached_property
    def _listed(self) -> set[str]:
        return {spelling_key(each.name) for each in self.checklist}


def typed_class(current: CurrentLabels, typed: str) -> PhotoClass:
    """What could mean two classes is refused."""
    book, key = current.classes, class_key(typed)
    names = ClassNames(book, current.counts)
    in_use = [book[class_id] for class_id in current.counts]
    meant = {each.id: each for each in in_use if class_key(each.name) == key}
    if key.isdecimal() and len(key) < 20 and book.resolve(int(key)) in book.living:
        meant[book[int(key)].id] = book[int(key)]
    found = names.find(typed)
    classes = list(meant.values()) or ([found] if found else names.ever_called(typed))
    if len(classes) > 1:
        listed = " or ".join(f'class {each.id} ("{each.name}")' for each in classes)
        raise FinenameError(f'"{typed}" could mean {listed}: give its other name or id.')
    if classes:
        return classes[0]
    spelt = {class_key(each.name): each.name for each in in_use}
    near = get_close_matches(key, spelt, n=1)
    hint = f'the nearest is "{spelt[near[0]]}"' if near else "classes.csv lists them"
    raise FinenameError(f'The run has no class "{typed}": {hint}.')


def _keys(own: PhotoClass) -> set[str]:
    latin = [own.scientific_name, f"{own.name} {own.scientific_name}"]
    spellings = (own.name, *own.aliases, *(latin if own.scientific_name else ()))
    return {spelling_key(each) for each in spellings if each}


def _loose_key(name: str) -> str:
    """The grade A- is not an A."""
    key = spelling_key(name)
    return key if key.endswith(("-", "*")) else name_key(name) or key


def _by(
    keys: Callable[[PhotoClass], Iterable[str]], classes: Iterable[PhotoClass]
) -> dict[str, list[PhotoClass]]:
    found = defaultdict(list)
    for each in classes:
        for key in keys(each):
            found[key].append(each)
    return dict(found)


def checklist_of(run: Run) -> Sequence[ListedName]:
    """A run can still be corrected when its checklist has gone."""
    latest = run.fits.latest()
    if not latest or not (names := latest.settings.get("names")):
        return ()
    try:
        return _read_once(Path(names), Path(names).stat().st_mtime_ns)
    except (OSError, FinenameError):
        return ()


@lru_cache(maxsize=1)
def _read_once(checklist: Path, edition: int) -> Sequence[ListedName]:
    return read_checklist(checklist)
