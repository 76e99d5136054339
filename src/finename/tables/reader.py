"""Read the tables that people type, however their spreadsheet or editor saved them."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from finename.tables import json_list, markdown
from finename.tables.header import DELIMITERS, Header, Synonyms, find_header
from finename.tables.markdown import COMMENT, LIST_MARKER, without_emphasis
from finename.tables.text import TableError, read_sheets

# In prose a comma is followed by a space: "Gull, Herring" is one entry, and "Gull,Larus" is two.
_CELL_BOUNDARY = re.compile(r'[\t;|]|,\S|",')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
# Excel's delimiter hint, a ruled line, or a heading with its colon.
_NOT_AN_ENTRY = re.compile(r"sep=|[-=*_]{3,}|.*:\**")
_TOTALS = re.compile(r"(grand )?(totals?|sum):?(\t[-\d.,% ]+)+", re.IGNORECASE)
_INDENT = re.compile(r'"?([^\S\t\n]*)')
_IF_HEADING = 'start a heading with "# "'


@dataclass(frozen=True)
class Row:
    """A row of a table."""

    number: int
    """The line that it starts on, counted from 1."""
    cells: Mapping[str, str]
    """Every column that was asked for, without stray spaces, and empty where there is no value."""
    others: Mapping[str, str] = field(default_factory=dict)
    """With `keep_others`, every other column that has a heading, by that heading."""
    indent: str = field(default="", compare=False)
    """The spaces before a `file` in the first column, where finename's own tables have it."""

    @property
    def file(self) -> str:
        """A file's name may start with a space."""
        return self.indent + self.cells["file"]


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    synonyms: Synonyms | None = None,
    may_be_blank: Collection[str] = (),
    plain_list: bool = False,
    keep_others: bool = False,
    by_content: Callable[[Sequence[str], Header | None], Header | None] | None = None,
) -> list[Row]:
    """Read the named columns of a workbook, or of text with commas, semicolons or tabs.

    Headings match in any letter case and with any spaces or underscores. A title above the
    header, empty rows, comments, a last row of totals and other columns are passed over. Markdown
    and JSON are read too.

    Args:
        path: The file.
        required: Columns that the header must have, and that every row must fill.
        optional: Columns to read if they are there.
        synonyms: Other headings to accept. A column's own name comes first, then each group in
            turn. Two headings from the same group are an error.
        may_be_blank: Required columns that a row need not fill.
        plain_list: Accept a file with no header, as one value of `required[0]` a line.
        keep_others: Keep the columns that were not asked for, as each row's `others`.
        by_content: Given the lines and the header found by its headings, gives the one to use.

    Raises:
        TableError: For a file that is unreadable or ambiguous.
    """

    def header_of(lines: Sequence[str]) -> Header | None:
        header = find_header(path, lines, required, optional, synonyms or {})
        return by_content(lines, header) if by_content else header

    lines = _sheet(path, header_of)
    # JSON and a Markdown table always have a header, which must not pass for an entry.
    if json_list.is_json(lines):
        lines, plain_list = json_list.as_csv(path, lines, required[0]), False
    elif markdown.has_table(lines):
        lines, plain_list = markdown.tab_separated(path, lines), False
    header = header_of(lines)
    if header is None and not plain_list:
        names = " and ".join(f'"{column}"' for column in required)
        raise TableError(path, None, f"found no header row with {names}")
    rows: Iterator[Row]
    if header is None or header.has_one_column:
        columns = list(header.positions if header else required[:1])
        entries = _list_entries(path, lines, header, columns[0])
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
                what = "file's name" if column == "file" else column
                raise TableError(path, row.number, f"the {what} is empty")
        table.append(Row(row.number, {**blank, **row.cells}, row.others, row.indent))
    return table


def _sheet(path: Path, header_of: Callable[[Sequence[str]], Header | None]) -> list[str]:
    """Of several, the one that has the header. The others may hold notes or sums."""
    sheets = read_sheets(path)
    if len(sheets) > 1:
        sheets = {name: lines for name, lines in sheets.items() if header_of(lines)} or sheets
    if len(sheets) > 1:
        first, second, *_ = sheets
        cause = f'the sheets "{first}" and "{second}" could both be meant'
        raise TableError(path, None, f"{cause}; hide or remove all but one")
    return next(iter(sheets.values()))


def _table_rows(
    path: Path, lines: Sequence[str], header: Header, keep_others: bool
) -> Iterator[Row]:
    others = header.other_positions if keep_others else {}
    width = len(header.headings)
    headed = max(position for position, heading in enumerate(header.headings) if heading) + 1
    for number, cells in _records(path, lines, header):
        if _TOTALS.fullmatch("\t".join(filter(None, cells))) and _is_last(lines, number):
            return
        if len(cells) > width and any(cells[headed:]):
            cause = f"more cells than headings; put any cell with {header.delimiter!r} in quotes"
            raise TableError(path, number, cause)
        if len(cells) == 1 and header.delimiter not in cells[0] and _CELL_BOUNDARY.search(cells[0]):
            cause = f"the cells are not separated by {header.delimiter!r}, as the header's are"
            raise TableError(path, number, cause)
        if any(cells):
            cells += [""] * (width - len(cells))
            asked = {column: cells[i] for column, i in header.positions.items()}
            indent = _INDENT.match(lines[number - 1]) if header.positions.get("file") == 0 else None
            rest = {heading: cells[i] for heading, i in others.items()}
            yield Row(number, asked, rest, indent[1] if indent else "")


def _is_last(lines: Sequence[str], number: int) -> bool:
    return not any(line.strip(DELIMITERS + " \n") for line in islice(lines, number, None))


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
            if cells and not COMMENT.match(lines[first - 1].strip()):
                yield first, [cell.strip() for cell in cells]
            first = last + 1
    except csv.Error as error:
        raise TableError(path, first, "a quotation mark is not closed") from error


def _list_entries(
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
    split = [n for n, text in unquoted.items() if commas.get(n) or _CELL_BOUNDARY.search(text)]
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
