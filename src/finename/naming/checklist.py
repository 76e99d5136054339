"""Read the user's own list of names."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from finename.naming.checklist_header import SYNONYMS, header_by_content
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError

# How spreadsheets, R and people write "no value".
_PLACEHOLDERS = frozenset({"-", "?", "na", "n/a", "#n/a", "nan", "null", "none"})
# "Dog breeds" and "My checklist" are titles, but "Gull species" is how birders name a class.
_ENDS_AS_A_TITLE = re.compile(
    r"\b(breeds|species|names|labels|classes|products|(check)?list)$", re.I
)
# All but those that count as white space. Terminal colour codes start with one.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")


@dataclass(frozen=True)
class ListedName:
    """A name on the user's list, in the user's spelling."""

    name: str
    scientific_name: str | None
    aliases: tuple[str, ...]


def read_checklist(path: Path) -> list[ListedName]:
    """Read a plain list, or a table with `name` and perhaps `scientific_name` and `aliases`.

    Aliases are separated by semicolons, bars or line breaks, or else by commas. A name that is
    listed again, in any letter case, keeps its first spelling and place, and gains the aliases.
    """
    rows = read_table(
        path,
        ["name"],
        ["scientific_name", "aliases", "genus"],
        synonyms=SYNONYMS,
        may_be_blank=["name"],
        plain_list=True,
        by_content=header_by_content,
    )
    if rows and rows[0].number == 1 and _ENDS_AS_A_TITLE.search(top := rows[0].cells["name"]):
        cause = f'"{top}" could be a title or an entry; remove it, or make "name" the first line'
        raise TableError(path, 1, cause)
    names: dict[str, ListedName] = {}
    for row in rows:
        listed = _listed_name(path, row)
        key = _key(listed.name)
        names[key] = _merge(path, row, names[key], listed) if key in names else listed
    if not names:
        raise TableError(path, None, "the list has no names in it")
    return list(names.values())


def _listed_name(path: Path, row: Row) -> ListedName:
    if control := _CONTROL.search("".join(row.cells.values())):
        cause = f"a name holds the invisible character U+{ord(control[0]):04X}; type it again"
        raise TableError(path, row.number, cause)
    scientific_name = _value(row.cells["scientific_name"])
    # Many insects and plants have no common name.
    name = _value(row.cells["name"]) or scientific_name or _tidy(row.cells["name"])
    if not name:
        raise TableError(path, row.number, "the name is empty")
    # Beside a genus, a `species` column may hold only the second word of the scientific name.
    if scientific_name and scientific_name.split()[:2] == [row.cells["genus"], name]:
        name = scientific_name
    cell = row.cells["aliases"]
    parts = re.split(r"[;|\n]", cell)
    aliases = map(_value, parts if len(parts) > 1 else cell.split(","))
    return ListedName(name, scientific_name, _distinct_aliases(name, aliases))


def _merge(path: Path, row: Row, first: ListedName, repeat: ListedName) -> ListedName:
    earlier, later = first.scientific_name, repeat.scientific_name
    if earlier and later and _key(earlier) != _key(later):
        cause = f'"{repeat.name}" is both {earlier} and {later}; give each a name of its own'
        raise TableError(path, row.number, cause)
    aliases = _distinct_aliases(first.name, first.aliases + repeat.aliases)
    return ListedName(first.name, earlier or later, aliases)


def _distinct_aliases(name: str, aliases: Iterable[str | None]) -> tuple[str, ...]:
    spellings = {_key(name): name}
    for alias in filter(None, aliases):
        spellings.setdefault(_key(alias), alias)
    return tuple(spellings.values())[1:]


def _value(cell: str) -> str | None:
    text = _tidy(cell)
    return text if text and text.casefold() not in _PLACEHOLDERS else None


def _tidy(cell: str) -> str:
    # Text copied from macOS file names has its accents as separate characters.
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _key(name: str) -> str:
    return name.casefold().replace("\u2019", "'")
