"""Numbers as each country writes them: 1,201.5 and 1.201,5 and 1 201,5 and 1'201.5."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from finename.tables.reader import Row
from finename.tables.text import TableError


def _form(thousands: str, mark: str) -> re.Pattern[str]:
    """India has pairs of digits above the thousands, as in 1,20,000."""
    gap = rf"[{thousands}\s'\u2019]"
    whole = rf"[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|\d*"
    return re.compile(rf"([-+\u2212]?)({whole})(?:[{mark}](\d*))?([eE][-+]?\d+)?")


# By decimal mark.
_FORMS = {".": _form(",", "."), ",": _form(".", ",")}
_HAS_THOUSANDS = re.compile(r"\d[.,\s'\u2019]\d{3}(?!\d)")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_HUNDREDS = re.compile(r"[1-9]\d\d")


def number(cell: str) -> float | None:
    """A finite number. Alone, "1.400" is as programs write it, and "1,400" could be two: None."""
    readings = _readings(cell)
    if len(set(readings.values())) > 1 and "," in cell:
        return None
    return next(iter(readings.values()), None)


def share(cell: str) -> float | None:
    """Of 0.25, 0,25 or 25%. A share has no thousands, so any comma is a decimal mark."""
    value = number(cell.removesuffix("%").replace(",", "."))
    return value / 100 if value is not None and cell.endswith("%") else value


def with_plain_numbers(path: Path, rows: Sequence[Row], columns: Iterable[str]) -> list[Row]:
    """Rewrite each "1,200" in those of `columns` that hold numbers, so that `number` reads it.

    Its column shows which mark is the decimal one, or else the rest of the table does.

    Raises:
        TableError: Where nothing shows it.
    """

    @cache
    def mark_of_table() -> str | None:
        return _decimal_mark(
            {c for row in rows for c in (*row.cells.values(), *row.others.values())}
        )

    plain = list(rows)
    for column in columns if rows else ():
        cells = [(row.cells if column in row.cells else row.others)[column] for row in rows]
        distinct = set(cells) - {""}
        unclear = {c for c in distinct if _HAS_THOUSANDS.search(c) and len(_values(c)) > 1}
        # A few remarks, such as "unknown", leave it a column of numbers.
        if not unclear or 2 * sum(map(bool, map(_readings, distinct))) < len(distinct):
            continue
        mark = _decimal_mark(distinct) or mark_of_table() or _likely_mark(distinct, unclear)
        for place, (row, cell) in enumerate(zip(plain, cells, strict=True)):
            if cell not in unclear:
                continue
            if mark is None:
                one, other = (f"{value:g}" for value in sorted(_values(cell), reverse=True))
                cause = f'"{cell}" under {column} could be {one} or {other}'
                raise TableError(path, row.number, f"{cause}; write {one}, or {float(other):.4f}")
            plain[place] = _with_cell(row, column, f"{_readings(cell)[mark]:.15g}")
    return plain


def _with_cell(row: Row, column: str, text: str) -> Row:
    if column in row.cells:
        return replace(row, cells={**row.cells, column: text})
    return replace(row, others={**row.others, column: text})


def _readings(cell: str) -> dict[str, float]:
    """The value under each decimal mark that gives one."""
    readings, text = {}, cell.translate(_FULL_WIDTH).strip()
    for mark, form in _FORMS.items():
        if (match := form.fullmatch(text)) and (match[2] or match[3]):
            sign, whole, decimals, exponent = match.groups("")
            digits = "".join(filter(str.isdecimal, whole))
            if math.isfinite(value := float(f"{digits}.{decimals}{exponent}")):
                readings[mark] = value if sign in "+" else -value
    return readings


def _values(cell: str) -> set[float]:
    return set(_readings(cell).values())


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """Going by those that can be read only one way, if they agree."""
    marks = {mark for each in map(_readings, cells) if len(each) == 1 for mark in each}
    return marks.pop() if len(marks) == 1 else None


def _likely_mark(cells: Iterable[str], unclear: Iterable[str]) -> str | None:
    """Beside 850, "1,200" is a thousand, and "1.200" may be. Otherwise a point is a point."""
    has_hundreds, has_commas = any(map(_HUNDREDS.fullmatch, cells)), "," in "".join(unclear)
    return "." if has_hundreds == has_commas else None
