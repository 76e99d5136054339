"""Find a table's header: which row it is, what separates its cells, and where each column is."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from finename.tables.text import TableError

Synonyms = Mapping[str, Sequence[Collection[str]]]
"""For a column, groups of other headings that may stand for it, from most to least certain."""

DELIMITERS = ",;\t"
_ROWS_SEARCHED = 10
_MOST_TITLE_ROWS = 3


@dataclass(frozen=True, slots=True)
class Header:
    """A header row. `number` is its last line, counted from 1."""

    number: int
    delimiter: str
    headings: Sequence[str]
    positions: Mapping[str, int]

    @property
    def has_one_column(self) -> bool:
        return sum(map(bool, self.headings)) == 1


def find_header(
    path: Path,
    lines: Sequence[str],
    required: Sequence[str],
    optional: Sequence[str],
    synonyms: Synonyms,
) -> Header | None:
    """Find the first row near the top that has every required column and the most optional ones."""
    best: Header | None = None
    rivals: list[Sequence[str]] = []
    for number, delimiter, headings in sorted(_top_rows(lines), key=lambda row: row[0]):
        matches = {
            column: found
            for column in (*required, *optional)
            if (found := _match(headings, [[column], *synonyms.get(column, ())]))
        }
        if set(required) <= set(matches) and (best is None or len(matches) > len(best.positions)):
            positions = {column: found[0] for column, found in matches.items()}
            best = Header(number, delimiter, headings, positions)
            rivals = [[c, *(headings[i] for i in f)] for c, f in matches.items() if len(f) > 1]
    if best is None:
        return None
    if rivals:
        column, first, second = rivals[0][:3]
        cause = f'both "{first}" and "{second}" could be the {column} column'
        raise TableError(path, best.number, f'{cause}; make just one of them "{column}"')
    if best.has_one_column and required:
        _check_lone_heading(path, lines, best, required[0])
    return best


def _top_rows(lines: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Split the first rows that are not empty, once by each delimiter."""
    for delimiter in DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        with suppress(csv.Error):  # The wrong delimiter can make a quotation mark look unclosed.
            for cells in islice(filter(any, rows), _ROWS_SEARCHED):
                yield reader.line_num, delimiter, cells


def _match(headings: Sequence[str], groups: Sequence[Collection[str]]) -> list[int]:
    """Give the positions of the headings in the first group that has any."""
    keys = [_key(heading) for heading in headings]
    for group in groups:
        wanted = set(map(_key, group))
        if found := [position for position, key in enumerate(keys) if key in wanted]:
            return found
    return []


def _key(heading: str) -> str:
    return re.sub(r"[\s_.\-:*#]+", "", heading).casefold()


def _check_lone_heading(path: Path, lines: Sequence[str], header: Header, column: str) -> None:
    """Refuse to drop the top of a list as a title just because "Label" is one of its entries."""
    above = [bool(line.strip(DELIMITERS + " \n")) for line in lines[: header.number - 1]]
    heading = "".join(header.headings)
    if not any(above) or _key(heading) == _key(column):
        return
    if above[-1] or sum(above) > _MOST_TITLE_ROWS:
        cause = f'"{heading}" could be a header or an entry; make "{column}" the first line'
        raise TableError(path, header.number, cause)
