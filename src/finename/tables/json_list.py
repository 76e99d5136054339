"""A list or a table that a program wrote as JSON, or that was printed in Python."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from finename.tables.text import TableError

# "[unknown] gull" is an entry of a plain list.
_START = re.compile(r"""\s*(\[\s*([\[\]{"']|\d+\s*,)|\{\s*([}"']|\d+\s*:))""")


def is_json(lines: Sequence[str]) -> bool:
    return _START.match("".join(_uncommented(lines[:10]))) is not None


def as_csv(path: Path, lines: Sequence[str], column: str) -> list[str]:
    """With a header. `column` heads the values of a plain list."""
    entries = _entries(_parsed(path, _uncommented(lines)))
    if entries is not None and all(isinstance(each, str) for each in entries):
        entries = [{column: each} for each in entries]
    if entries is None or not all(isinstance(each, dict) for each in entries):
        cause = f'this JSON is not a list of text, nor of objects with a "{column}"'
        raise TableError(path, None, cause)
    keys = list(dict.fromkeys(key for each in entries for key in each)) or [column]
    rows = [keys, *(map(each.get, keys) for each in entries)]
    return [",".join(map(_quoted, row)) + "\n" for row in rows]


def _uncommented(lines: Sequence[str]) -> list[str]:
    return ["\n" if line.lstrip().startswith(("//", "#")) else line for line in lines]


def _parsed(path: Path, lines: Sequence[str]) -> object:
    text = "".join(lines).strip()
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        with suppress(ValueError, RecursionError):
            return [json.loads(line) for line in lines if line.strip()]  # JSON Lines.
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(text)
        raise TableError(path, None, f"this is not valid JSON ({error})") from error


def _entries(document: object) -> list[Any] | None:
    """Also of {"names": [...]}, and of a model's {"0": "Wren", "1": "Robin"}."""
    if isinstance(document, dict):
        if all(str(key).isdecimal() for key in document):
            return list(document.values())
        nested = [each for each in document.values() if isinstance(each, list | dict)]
        return _entries(nested[0]) if len(nested) == 1 else None
    return document if isinstance(document, list) else None


def _quoted(value: object) -> str:
    values = value if isinstance(value, list) else [value]
    text = "; ".join(str(each) for each in values if each is not None).replace('"', '""')
    return f'"{text}"'.encode(errors="replace").decode()  # JSON can hold half a surrogate pair.
