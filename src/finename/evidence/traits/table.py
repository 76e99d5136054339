"""Traits from the user's own table, such as one copied from a field guide."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from finename.evidence.traits.trait import MOST_CHARACTERS, Side, Trait, reversed_relation
from finename.naming.spelling import name_key
from finename.run.class_book import class_key
from finename.run.classes import PhotoClass
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

MOST_A_CLASS = 300

_SYNONYMS = {
    "trait": [{"traits", "attribute", "field mark", "feature", "character"}, {"description"}],
    "class": [{"label", "species", "breed"}, {"name", "common name"}, {"scientific name"}],
    "part": [{"body part", "where"}],
    "opposite": [{"alternative", "instead"}],
}


class TraitTable:
    """A row with no class is tried on every pair."""

    def __init__(self, path: Path) -> None:
        self.credit = path.name
        columns = ["class", "part", "opposite"]
        rows = read_table(path, ["trait"], columns, synonyms=_SYNONYMS, plain_list=True)
        if not rows:
            raise TableError(path, None, "it lists no traits")
        self._by_class: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            if max(map(len, row.cells.values())) > MOST_CHARACTERS:
                cause = f"a cell has over {MOST_CHARACTERS} characters; give one short trait a row"
                raise TableError(path, row.number, cause)
            listed = self._by_class[class_key(row.cells["class"])]
            listed.append(row)
            if len(listed) > MOST_A_CLASS:
                cause = f"more than {MOST_A_CLASS} traits are for one class, or for no class"
                raise TableError(path, row.number, cause)

    def traits(self, first: Side, second: Side) -> Sequence[Trait]:
        one, other = first.photo_class, second.photo_class
        own, others = self._rows_of(one, other), self._rows_of(other, one)
        found = [
            *(_trait(row, one.id, others) for row in own),
            *(_trait(row, other.id, own) for row in others),
            *(_trait(row, None, []) for row in self._by_class.get("", [])),
        ]
        return list(dict.fromkeys(found))

    def _rows_of(self, own: PhotoClass, other: PhotoClass) -> list[Row]:
        """Loose spellings count, but not where they fit both classes, as "A+" and "A-" might."""
        keys = _keys(own) - _keys(other) - {""}
        return [
            row
            for name, rows in self._by_class.items()
            if name == class_key(own.name) or name_key(name) in keys
            for row in rows
        ]


def _keys(each: PhotoClass) -> set[str]:
    return set(map(name_key, (each.name, each.scientific_name or "", *each.aliases)))


def _trait(row: Row, class_id: int | None, rivals: Sequence[Row]) -> Trait:
    text, part, opposite = (_tidy(row.cells[column]) for column in ("trait", "part", "opposite"))
    of_that_part = tuple(
        _tidy(rival.cells["trait"])
        for rival in rivals
        if part and class_key(rival.cells["part"]) == class_key(part)
    )
    alternatives = (opposite,) if opposite else reversed_relation(text) or of_that_part
    return Trait(text, part, alternatives, class_id)


def _tidy(cell: str) -> str:
    return " ".join(cell.split())
