"""The Markdown that comes along when a list or a table is pasted from a chat or from notes."""

import re
from collections.abc import Sequence
from pathlib import Path

from finename.tables.text import TableError

# The spaces keep "#2 pencil" and "1.5 V battery" entries.
COMMENT = re.compile(r"#+( |$)")
LIST_MARKER = re.compile(r"([-*+\u2022\u2013]|\d+[.)])\s+(\[[ xX]\]\s+)?")

_EMPHASISED = re.compile(r"(\*{1,3}|_{1,2}|`)([^*_`]+)\1")
_RULE_BELOW_HEADER = re.compile(r"(?=.*\|)(?=.*--)[-|:\s]+")
_BAR = re.compile(r"(?<!\\)\|")


def without_emphasis(text: str) -> str:
    """Drop bold, italic or code marks that enclose the whole text."""
    return match[2].strip() if (match := _EMPHASISED.fullmatch(text)) else text


def has_table(lines: Sequence[str]) -> bool:
    return any("|" in line and _RULE_BELOW_HEADER.fullmatch(line) for line in lines)


def tab_separated(path: Path, lines: Sequence[str]) -> list[str]:
    """Rewrite a Markdown table line for line, and blank the text above it."""
    result = []
    has_started = False
    for number, line in enumerate(map(str.strip, lines), start=1):
        cells = []
        if "|" not in line:
            if has_started and line and not COMMENT.match(line):
                raise TableError(path, number, "this line is outside the table; remove it")
        elif _RULE_BELOW_HEADER.fullmatch(line):
            has_started = True
        else:
            cells = _BAR.split(line.removeprefix("|").removesuffix("|"))
        result.append("\t".join(map(_quoted, cells)) + "\n")
    return result


def _quoted(cell: str) -> str:
    text = without_emphasis(cell.strip()).replace("\\|", "|").replace('"', '""')
    return f'"{text}"'
