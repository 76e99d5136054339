"""The table of labels as an Excel workbook, in which accents survive and text stays text."""

import io
from pathlib import Path

from finename.errors import FinenameError
from finename.export.selection import Item, Selection
from finename.labelling.views.label_table import label_table
from finename.tables.atomic import replacing

MOST_ROWS = 1_048_575  # Excel's limit, less the header.

_WIDTHS = {"file": 40, "label": 28, "scientific_name": 28, "runners_up": 50}
_USUAL_WIDTH = 16


def write(selection: Selection, output: Path) -> list[Item]:
    from xlsxwriter import Workbook

    if len(selection.labels) > MOST_ROWS:
        raise FinenameError(f"A sheet holds at most {MOST_ROWS:,} files: use --format csv.")
    splits = {item.record.path: item.side for item in selection.items if item.side}
    header, rows = label_table(selection.labels, splits)
    packed = io.BytesIO()  # So that a full disk is our own error, and not the library's.
    with Workbook(packed, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet("labels"), book.add_format({"bold": True})
        for column, heading in enumerate(header):
            sheet.set_column(column, column, _WIDTHS.get(heading, _USUAL_WIDTH))
            sheet.write_string(0, column, heading, bold)
        for number, row in enumerate(rows, start=1):
            for column, value in enumerate(row):
                if isinstance(value, int | float) and not isinstance(value, bool):
                    sheet.write_number(number, column, value)
                elif value is not None and (text := str(value)):
                    # Never `write`, which makes a formula or a link of a name that looks like one.
                    sheet.write_string(number, column, text.encode(errors="replace").decode())
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(selection.labels), len(header) - 1)
    with replacing(output) as temporary:
        temporary.write_bytes(packed.getvalue())
    return selection.items
