"""Find a table's header: which row it is, what separates its cells, and where each column is."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from finename.tables.markdown import COMMENT, LIST_MARKER
from finename.tables.text import TableError

Synonyms = Mapping[str, Sequence[Collection[str]]]
"""For a column, groups of other headings that may stand for it, from most to least certain."""

DELIMITERS = ",;\t"
_ROWS_SEARCHED = 10
_MOST_TITLE_ROWS = 3
_WEAKEST = (1, False, False)  # The rank of a row that may just as well be an entry of a list.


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

    @property
    def other_positions(self) -> dict[str, int]:
        """Where the columns are that have a heading, and were not asked for."""
        asked = set(self.positions.values())
        return {name: i for i, name in enumerate(self.headings) if name and i not in asked}


class TopRow(NamedTuple):
    number: int
    delimiter: str
    cells: Sequence[str]


@dataclass(frozen=True, slots=True)
class _Candidate:
    """A row with known headings. A title can have them too, and so can an entry."""

    row: TopRow
    matches: Mapping[str, Sequence[int]]
    below: Sequence[TopRow]

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """How many columns it names, whether the rows below fit it, and whether it is explicit."""
        cells = self.row.cells
        headed = {found[0] for found in self.matches.values()}
        fitting = sum(1 < len(row.cells) <= len(cells) for row in self.below)
        heads_a_table = sum(map(bool, cells)) > 1 and 2 * fitting > len(self.below)
        # "Label" may be a class, but "Common name" is not.
        is_explicit = any(_key(c) in _key(cells[found[0]]) for c, found in self.matches.items())
        return len(headed), heads_a_table, is_explicit

    def outranks(self, earlier: "_Candidate") -> bool:
        """The earlier of two equals wins, unless it stands right above, as a title would."""
        if self.rank != earlier.rank:
            return self.rank > earlier.rank
        is_next = bool(earlier.below) and earlier.below[0].number == self.row.number
        return is_next and sum(map(bool, earlier.row.cells)) == 1


def find_header(
    path: Path,
    lines: Sequence[str],
    required: Sequence[str],
    optional: Sequence[str],
    synonyms: Synonyms,
) -> Header | None:
    """Of the rows near the top that have every required column, find the likeliest header."""
    top = [row for delimiter in DELIMITERS for row in top_rows(lines, delimiter, _ROWS_SEARCHED)]
    top.sort(key=lambda row: row.number)
    best: _Candidate | None = None
    for row in top:
        matches = {
            column: found
            for column in (*required, *optional)
            if (found := _match(row.cells, [[column], *synonyms.get(column, ())]))
        }
        if set(required) <= set(matches):
            below = [r for r in top if r.delimiter == row.delimiter and r.number > row.number]
            candidate = _Candidate(row, matches, below)
            if best is None or candidate.outranks(best):
                best = candidate
    if best is None:
        return None
    number, delimiter, headings = best.row
    for column, places in best.matches.items():
        if len(places) > 1:
            first, second = (headings[position] for position in places[:2])
            cause = f'both "{first}" and "{second}" could be the {column} column'
            raise TableError(path, number, f'{cause}; make just one of them "{column}"')
    if required and best.rank == _WEAKEST:
        _check_lone_heading(path, lines, best.row, required[0])
    positions = {column: found[0] for column, found in best.matches.items()}
    return Header(number, delimiter, headings, positions)


def top_rows(lines: Sequence[str], delimiter: str, count: int) -> list[TopRow]:
    """Split the first rows that are not empty."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, top = ([cell.strip() for cell in row] for row in reader), []
    with suppress(csv.Error):  # The wrong delimiter can make a quotation mark look unclosed.
        for cells in islice(filter(any, rows), count):
            # "# name,aliases" is a header, as NumPy writes it, but "# Species" is a comment.
            is_comment = COMMENT.match(cells[0]) and not any(cells[1:])
            if not is_comment and not LIST_MARKER.match(cells[0]):
                top.append(TopRow(reader.line_num, delimiter, cells))
    return top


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


def _check_lone_heading(path: Path, lines: Sequence[str], row: TopRow, column: str) -> None:
    """Refuse to drop the top of a list as a title just because "Label" is one of its entries."""
    above = [bool(line.strip(DELIMITERS + " \n")) for line in lines[: row.number - 1]]
    if any(above) and (above[-1] or sum(above) > _MOST_TITLE_ROWS):
        heading = ", ".join(filter(None, row.cells))
        cause = f'"{heading}" could be a header or an entry; make "{column}" the first line'
        raise TableError(path, row.number, cause)
