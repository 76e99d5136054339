"""Gives out class ids, and the numbers of unnamed classes. Neither is ever used twice."""

from collections.abc import Iterable
from itertools import count

from finename.naming.candidate import PLAIN
from finename.run.classes import PhotoClass


class ClassIds:
    def __init__(self, every_class_so_far: Iterable[PhotoClass] = ()) -> None:
        classes = list(every_class_so_far)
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


def _domain(each: PhotoClass) -> tuple[str, ...]:
    return (PLAIN,) if each.source == PLAIN else each.lineage[:1]
