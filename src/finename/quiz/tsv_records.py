"""The rows of a TSV that is too large to hold: each is read in turn, or again by its offset."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from finename.tables.header import Header, find_header
from finename.tables.text import TableError

_HEADER_LINES = 20
# The default of 131,072 is less than one photo. This still bounds an unclosed quotation mark.
_CELL_CHARACTERS = 100_000_000


class Record(NamedTuple):
    """`number` is its first line. `cells` has every column asked for, be it empty."""

    number: int
    offset: int
    cells: dict[str, str]


class Records:
    """Opens the file anew for each reading, so threads can share it."""

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str]) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), _CELL_CHARACTERS))
        self._path = path
        self._columns = (*required, *optional)
        with self._opened() as file:
            self.header = _find_header(path, list(islice(file, _HEADER_LINES)), required, optional)

    def __iter__(self) -> Iterator[Record]:
        with self._opened() as file:
            for _ in range(self.header.number):
                file.readline()
            yield from self._read(file, self.header.number + 1)

    def again(self, number: int, offset: int) -> Record | None:
        with self._opened() as file:
            file.seek(offset)
            return next(self._read(file, number), None)

    @contextmanager
    def _opened(self) -> Iterator[TextIO]:
        try:
            with self._path.open("rb") as start:
                encoding = json.detect_encoding(start.read(4))
            with self._path.open(encoding=encoding) as file:
                yield file
        except UnicodeError as error:
            raise TableError(self._path, None, "this is not UTF-8 text") from error
        except OSError as error:
            cause = f"cannot read the file ({error.strerror})"
            raise TableError(self._path, None, cause) from error

    def _read(self, file: TextIO, first_line: int) -> Iterator[Record]:
        # By `readline`, since a file that is iterated over cannot tell its offset. Files that were
        # joined end to end have byte-order marks in the middle, and repeat their header.
        lines = (line.removeprefix("\ufeff") for line in iter(file.readline, ""))
        reader = csv.reader(lines, delimiter=self.header.delimiter, skipinitialspace=True)
        while True:
            number, offset = first_line + reader.line_num, file.tell()
            try:
                cells = [cell.strip() for cell in next(reader)]
            except StopIteration:
                return
            except csv.Error as error:
                raise TableError(self._path, number, "a quotation mark is not closed") from error
            if any(cells[len(self.header.headings) :]):
                raise TableError(self._path, number, "there are more cells than headings")
            if any(cells) and cells != self.header.headings:
                found = {n: cells[at] for n, at in self.header.positions.items() if at < len(cells)}
                yield Record(number, offset, dict.fromkeys(self._columns, "") | found)


def _find_header(
    path: Path, lines: Sequence[str], required: Sequence[str], optional: Sequence[str]
) -> Header:
    if header := find_header(path, lines, required, optional, {}):
        return header
    nearest = find_header(path, lines, (), required, {})
    missing = [name for name in required if not nearest or name not in nearest.positions]
    raise TableError(path, None, f"found no column for {', '.join(missing)}")
