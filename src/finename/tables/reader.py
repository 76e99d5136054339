"""Read the tables that people type, however their spreadsheet or editor saved them."""

import csv
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from finename.tables import markdown
from finename.tables.header import Header, Synonyms, find_header
from finename.tables.plain_list import CELL_BOUNDARY, list_entries
from finename.tables.text import TableError, read_lines


@dataclass(frozen=True)
class Row:
    """A row of a table."""

    number: int
    """The line that it starts on, counted from 1."""
    cells: Mapping[str, str]
    """Every column that was asked for, without stray spaces, and empty where there is no value."""
    others: Mapping[str, str] = field(default_factory=dict)
    """With `keep_others`, every other column that has a heading, by that heading."""


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    synonyms: Synonyms | None = None,
    may_be_blank: Collection[str] = (),
    plain_list: bool = False,
    keep_others: bool = False,
) -> list[Row]:
    """Read the named columns of a table that is separated by commas, semicolons or tabs.

    Headings match in any letter case and with any spaces or underscores. A title above the
    header, empty rows, comments and other columns are passed over. Markdown is read too.

    Args:
        path: The file.
        required: Columns that the header must have, and that every row must fill.
        optional: Columns to read if they are there.
        synonyms: Other headings to accept. A column's own name comes first, then each group in
            turn. Two headings from the same group are an error.
        may_be_blank: Required columns that a row need not fill.
        plain_list: Accept a file with no header, as one value of `required[0]` a line.
        keep_others: Keep the columns that were not asked for, as each row's `others`.

    Raises:
        TableError: For a file that is unreadable or ambiguous.
    """
    lines = read_lines(path)
    if markdown.has_table(lines):
        # Such a table always has a header, which must not pass for an entry.
        lines, plain_list = markdown.tab_separated(path, lines), False
    header = find_header(path, lines, required, optional, synonyms or {})
    if header is None and not plain_list:
        names = " and ".join(f'"{column}"' for column in required)
        raise TableError(path, None, f"found no header row with {names}")
    rows: Iterator[Row]
    if header is None or header.has_one_column:
        columns = list(header.positions if header else required[:1])
        entries = list_entries(path, lines, header, columns[0])
        rows = (Row(number, dict.fromkeys(columns, entry)) for number, entry in entries)
    else:
        rows = _table_rows(path, lines, header, keep_others)

    blank = dict.fromkeys((*required, *optional), "")
    heading_cells = header and {c: header.headings[i] for c, i in header.positions.items()}
    table = []
    for row in rows:
        if row.cells == heading_cells:  # Tables that were joined end to end repeat their header.
            continue
        for column in required:
            if not row.cells.get(column) and column not in may_be_blank:
                raise TableError(path, row.number, f"the {column} is empty")
        table.append(Row(row.number, {**blank, **row.cells}, row.others))
    return table


def _table_rows(
    path: Path, lines: Sequence[str], header: Header, keep_others: bool
) -> Iterator[Row]:
    others = header.other_positions if keep_others else {}
    width = len(header.headings)
    headed = max(position for position, heading in enumerate(header.headings) if heading) + 1
    for number, cells in _records(path, lines, header):
        if len(cells) > width and any(cells[headed:]):
            cause = f"more cells than headings; put any cell with {header.delimiter!r} in quotes"
            raise TableError(path, number, cause)
        if len(cells) == 1 and header.delimiter not in cells[0] and CELL_BOUNDARY.search(cells[0]):
            cause = f"the cells are not separated by {header.delimiter!r}, as the header's are"
            raise TableError(path, number, cause)
        if any(cells):
            cells += [""] * (width - len(cells))
            asked = {column: cells[i] for column, i in header.positions.items()}
            yield Row(number, asked, {heading: cells[i] for heading, i in others.items()})


def _records(path: Path, lines: Sequence[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """Split the rows below the header into cells."""
    # The extra line makes a quotation mark that is left open on the last row span lines too.
    body = chain(islice(lines, header.number, None), ["\n"])
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True)
    first = header.number + 1
    try:
        for cells in reader:
            last = header.number + reader.line_num
            # A space after a closing quotation mark is harmless, but one that is never closed
            # swallows the rows below. So only a row that spans lines is held to the strict rules.
            if last > first:
                list(csv.reader(lines[first - 1 : last], reader.dialect, strict=True))
            if cells and not markdown.COMMENT.match(lines[first - 1].strip()):
                yield first, [cell.strip() for cell in cells]
            first = last + 1
    except csv.Error as error:
        raise TableError(path, first, "a quotation mark is not closed") from error
