"""Read a list of one value a line, and refuse what only looks like one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from finename.tables.header import DELIMITERS, Header
from finename.tables.markdown import COMMENT, LIST_MARKER, without_emphasis
from finename.tables.text import TableError

# In prose a comma is followed by a space: "Gull, Herring" is one entry, and "Gull,Larus" is two.
CELL_BOUNDARY = re.compile(r'[\t;|]|,\S|",')

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
# Excel's delimiter hint, a ruled line, or a heading with its colon.
_NOT_AN_ENTRY = re.compile(r"sep=|[-=*_]{3,}|.*:\**")
_IF_HEADING = 'start a heading with "# "'


def list_entries(
    path: Path, lines: Sequence[str], header: Header | None, column: str
) -> Iterator[tuple[int, str]]:
    """Yield each value below the header, if there is one, with its line number."""
    skip = header.number if header else 0
    typed = {
        number: entry
        for number, line in enumerate(lines[skip:], start=skip + 1)
        if (entry := line.strip().strip(DELIMITERS + " ").strip())
        and not (COMMENT.match(entry) or _NOT_AN_ENTRY.fullmatch(entry))
    }
    entries = _without_markers(path, typed)
    is_declared = header is not None and "".join(header.headings).casefold() == column
    _check_one_column(path, entries, column, commas_are_prose=is_declared and len(entries) > 1)
    if header is None and entries == typed:
        _check_no_title(path, entries, column)
    for number, entry in entries.items():
        if quoted := _QUOTED.fullmatch(entry):
            entry = quoted[1].replace('""', '"').strip()
        elif entry.startswith('"') and entry.count('"') % 2:
            raise TableError(path, number, "a quotation mark is not closed on this line")
        elif "\t" in entry:
            raise TableError(path, number, "a tab starts a second column, which has no heading")
        if entry := without_emphasis(entry):
            yield number, entry


def _without_markers(path: Path, entries: Mapping[int, str]) -> Mapping[int, str]:
    marked = {n: text[m.end() :] for n, text in entries.items() if (m := LIST_MARKER.match(text))}
    bare = [number for number in entries if number not in marked]
    if marked and bare:
        cause = f"only some lines have a bullet or a number; mark all or none, and {_IF_HEADING}"
        raise TableError(path, bare[0] if len(bare) <= len(marked) else min(marked), cause)
    return marked or entries


def _check_one_column(
    path: Path, entries: Mapping[int, str], column: str, *, commas_are_prose: bool
) -> None:
    """A few entries may have a comma, as "Gull, Herring" has. More than that are cells."""
    unquoted = {number: text for number, text in entries.items() if not _QUOTED.fullmatch(text)}
    commas = {} if commas_are_prose else {n: text.count(",") for n, text in unquoted.items()}
    split = [n for n, text in unquoted.items() if commas.get(n) or CELL_BOUNDARY.search(text)]
    if 2 * len(split) <= len(entries):
        split = [number for number, count in commas.items() if count > 1]
    if split:
        cause = (
            f"this looks like several columns; put one {column} on each line, in quotation marks"
            f' if it has a comma, or add a header that calls one column "{column}"'
        )
        raise TableError(path, split[0], cause)


def _check_no_title(path: Path, entries: Mapping[int, str], column: str) -> None:
    """Refuse a first line that stands apart from a close list, as a title does."""
    if len(entries) < 3:
        return
    first, second, third, *_ = entries
    if second - first > 1 and third - second == 1:
        cause = f'"{entries[first]}" could be a title or an entry; {_IF_HEADING}'
        raise TableError(path, first, f'{cause}, or make "{column}" the first line')
