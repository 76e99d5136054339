"""What the user knows of the models: each one's vision encoder, and its general scores."""

import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from finename.quiz.model_names import short_name
from finename.tables.header import find_header
from finename.tables.reader import Row, read_table
from finename.tables.text import TableError, read_lines

_SYNONYMS = {
    "model": [["model name", "method", "name"]],
    "encoder": [["vision encoder", "vision model"]],
    "general": [["average", "avg", "avg score", "mean", "overall"]],
}
_SCORE = re.compile(r"(\d{1,3}(?:[.,]\d+)?)\s*%?")
_NO_SCORE = ("", "-", "n/a", "na", "nan")


@dataclass(frozen=True)
class ModelTable:
    """Both maps are by `model_key`. A general score is the mean of the `benchmarks` columns."""

    encoders: dict[str, str]
    general: dict[str, float]
    benchmarks: list[str]


def model_key(model: str) -> str:
    """A table may leave out the publisher, and differ in case."""
    return short_name(model).casefold()


def read_model_table(path: Path) -> ModelTable:
    benchmarks = _benchmarks(path)
    table = ModelTable({}, {}, benchmarks)
    seen: dict[str, int] = {}
    for row in read_table(path, ["model"], ["encoder", *benchmarks], synonyms=_SYNONYMS):
        model = model_key(row.cells["model"])
        if seen.setdefault(model, row.number) != row.number:
            raise TableError(path, row.number, f"this model is also in row {seen[model]}")
        if row.cells["encoder"]:
            table.encoders[model] = model_key(row.cells["encoder"])
        scores = [_score(path, row, column) for column in benchmarks]
        # A mean over fewer benchmarks would not compare with the others.
        if scores and None not in scores:
            table.general[model] = fmean(score or 0.0 for score in scores)
    return table


def _benchmarks(path: Path) -> list[str]:
    """The `general` column, or else every other column that has a heading."""
    header = find_header(path, read_lines(path), ["model"], ["encoder", "general"], _SYNONYMS)
    if header is None or header.has_one_column:
        raise TableError(path, None, 'found no header row with "model" and another column')
    if "general" in header.positions:
        return ["general"]
    taken = header.positions.values()
    return [name for at, name in enumerate(header.headings) if name and at not in taken]


def _score(path: Path, row: Row, column: str) -> float | None:
    cell = row.cells[column]
    if cell.casefold() in _NO_SCORE:
        return None
    if (number := _SCORE.fullmatch(cell)) and (score := float(number[1].replace(",", "."))) <= 100:
        return score
    cause = f'"{cell}" under {column} is not a score from 0 to 100'
    raise TableError(path, row.number, f'{cause}; head the one column to use "general"')
