"""Write CSV files that are safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from finename.tables.atomic import replacing

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-](inf|[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]+)?)")


def write_csv(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    path_columns: Collection[str] = (),
) -> None:
    """Stream `rows` to a UTF-8 CSV file, which replaces `path` only once it is complete.

    Names come from models and from strangers' files, so text that a spreadsheet would run as a
    formula gets a leading apostrophe. In `path_columns`, which hold relative paths, it gets a
    leading `./` instead, and so still leads to the same file. `None` is an empty cell.
    """
    if unknown := sorted(set(path_columns) - set(header)):
        raise ValueError(f"path_columns {unknown} are not in the header {list(header)}")
    guards = ["./" if column in path_columns else "'" for column in header]
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_cell(column, "'") for column in header)
        for row in rows:
            writer.writerow(_cell(value, guard) for value, guard in zip(row, guards, strict=True))


def _cell(value: object, guard: str) -> str:
    text = "" if value is None else str(value)
    if _FORMULA_START.match(text) and not _SIGNED_NUMBER.fullmatch(text):
        return guard + text
    return text
