"""The classes of a run by what they are called, now and in the past."""

from collections import defaultdict

from finename.curation.curator import find_class
from finename.labelling.standing import Standing
from finename.run.class_book import class_key
from finename.run.folder import Run


class ClassNames:
    def __init__(self, run: Run, standing: Standing) -> None:
        self._book = book = standing.classes
        # A class that has photos goes before a namesake which an earlier fit left behind.
        in_use = [book[class_id] for class_id in reversed(standing.counts)]
        self._ids: dict[str, int | None] = {class_key(each.name): each.id for each in in_use}
        self._ever: defaultdict[int, set[str]] = defaultdict(set)
        renamed = (edit.description for edit in run.answers.edits() if edit.description)
        for each in (*run.fits.classes().values(), *renamed):
            self._ever[book.resolve(each.id)].add(class_key(each.name))

    def find(self, name: str) -> int | None:
        """The id of the class that has this name or alias now."""
        if (key := class_key(name)) not in self._ids:
            found = find_class(self._book, name)
            self._ids[key] = found.id if found else None
        return self._ids[key]

    def is_class(self, name: str) -> bool:
        return self.find(name) is not None

    def has_meant(self, name: str, class_id: int) -> bool:
        """Whether the class goes by that name, or did before a rename or a merge."""
        class_id = self._book.resolve(class_id)
        return self.find(name) == class_id or class_key(name) in self._ever[class_id]
