"""Gives out class ids, and the numbers of unnamed classes. Neither is ever used twice."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from finename.naming.candidate import PLAIN
from finename.run.classes import FIRST_REVIEWERS_ID, PhotoClass


class ClassIds:
    def __init__(self, every_class_so_far: Iterable[PhotoClass] = ()) -> None:
        classes = [each for each in every_class_so_far if each.id < FIRST_REVIEWERS_ID]
        self._by_name = {(each.name, _domain(each)): each.id for each in classes}
        self._names = {each.name for each in classes}
        self._next = count(max((each.id for each in classes), default=0) + 1)

    def id_for(self, name: str, lineage: tuple[str, ...]) -> int:
        """A kind that an earlier fit had gets its old id back."""
        key = (name, lineage[:1])
        if key not in self._by_name:
            self._by_name[key] = next(self._next)
        return self._by_name[key]

    def numbered(self, coarse_name: str) -> str:
        names = (f"{coarse_name} {number}" for number in count(1))
        name = next(name for name in names if name not in self._names)
        self._names.add(name)
        return name


def with_former_ids(
    classes: Sequence[PhotoClass],
    places: Sequence[int],
    last_ids: Sequence[int | None],
    former: Mapping[int, PhotoClass],
) -> list[PhotoClass]:
    """An unnamed class has no name to be known by, so its photos bring back its id and number.

    For each photo, `places` has its place in `classes`, and `last_ids` the class that it last had.
    """
    pairs = [(place, id_) for place, id_ in zip(places, last_ids, strict=True) if id_ is not None]
    sizes, former_sizes = Counter(place for place, _ in pairs), Counter(id_ for _, id_ in pairs)
    in_use, restored = {each.id for each in classes}, list(classes)
    names = {each.name for each in classes}
    for (place, last_id), shared in Counter(pairs).items():
        own, old = classes[place], former[last_id]
        is_free = old.id not in in_use and old.name not in names
        is_same = 2 * shared > max(sizes[place], former_sizes[last_id])
        if own.is_unnamed and own.id not in former and old.is_unnamed and is_free and is_same:
            restored[place] = replace(own, id=old.id, name=old.name, lineage=old.lineage)
    return restored


def _domain(each: PhotoClass) -> tuple[str, ...]:
    return (PLAIN,) if each.source == PLAIN else each.lineage[:1]
