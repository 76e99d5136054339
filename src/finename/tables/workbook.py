"""The sheets of an Excel or OpenDocument workbook, as the CSV text that they would be saved as."""

import csv
import io
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MOST_UNPACKED_BYTES = 1_000_000_000  # Excel's million rows, of twenty columns.

# A zip archive, as .xlsx and .ods are, and the container of the older .xls.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class WorkbookError(ValueError):
    """Its text is the cause."""


def is_workbook(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


def sheets_as_csv(data: bytes) -> dict[str, list[str]]:
    """Those that are visible and hold anything. Each row is one string, so it keeps its number."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise WorkbookError(f"it unpacks to over {MOST_UNPACKED_BYTES // 10**6:,} MB")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = {each.name: _rows(book.get_sheet_by_name(each.name)) for each in shown}
    except PasswordError as error:
        raise WorkbookError("the workbook has a password") from error
    except CalamineError as error:
        raise WorkbookError(f"this is no workbook that can be read ({error})") from error
    return {
        name: list(map(_csv_line, rows)) for name, rows in sheets.items() if any(map(any, rows))
    }


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()


def _rows(sheet: "CalamineSheet") -> list[list[str]]:
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A cell that is merged down a column stands for each of its rows.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row):
                row[column] = rows[top][column]
    return rows


def _text(value: object) -> str:
    """Dates come out as 2024-05-31 14:30:00, and numbers with the 15 digits that Excel keeps."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value).replace("\r\n", "\n").replace("\r", "\n")
