"""The user's table of models: each one's vision encoder, and its general scores."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from finename.datasets.cells import MISSING, tidy
from finename.quiz.wording import short_name
from finename.tables import numbers
from finename.tables.reader import read_table
from finename.tables.text import TableError

_SYNONYMS = {
    "model": [["model name", "method", "name"]],
    "encoder": [["vision encoder", "vision model"]],
    "general": [["average", "avg", "avg score", "mean", "overall"]],
}
_NOT_GIVEN = {cell.casefold() for cell in MISSING} | {"\u2013", "\u2014"}


@dataclass(frozen=True)
class ModelTable:
    """Both maps are by `model_key`. A general score is the mean of the `benchmarks` columns."""

    encoders: dict[str, str]
    general: dict[str, float]
    benchmarks: list[str]


def model_key(model: str) -> str:
    """A table may leave out the publisher, and differ in case."""
    return tidy(short_name(model)).casefold()


def read_model_table(path: Path) -> ModelTable:
    """The benchmarks are the `general` column, or else every other one that holds a number."""
    rows = read_table(path, ["model"], ["encoder", "general"], synonyms=_SYNONYMS, keep_others=True)
    has_general = any(_is_given(row.cells["general"]) for row in rows)
    scores = [{"general": row.cells["general"]} if has_general else row.others for row in rows]
    numeric = (column for own in scores for column in own if numbers.share(own[column]) is not None)
    table = ModelTable({}, {}, list(dict.fromkeys(numeric)))
    seen: dict[str, int] = {}
    for row, own in zip(rows, scores, strict=True):
        model = model_key(row.cells["model"])
        if seen.setdefault(model, row.number) != row.number:
            raise TableError(path, row.number, f"this model is also in row {seen[model]}")
        if _is_given(row.cells["encoder"]):
            table.encoders[model] = model_key(row.cells["encoder"])
        given = [
            _score(path, row.number, column, own[column])
            for column in table.benchmarks
            if _is_given(own.get(column, ""))
        ]
        # A mean over fewer benchmarks would not compare with the others.
        if given and len(given) == len(table.benchmarks):
            table.general[model] = fmean(given)
    if not table.encoders and not table.general:
        raise TableError(path, None, "no model has an encoder, or a score for every benchmark")
    return table


def _is_given(cell: str) -> bool:
    return cell.casefold() not in _NOT_GIVEN


def _score(path: Path, row: int, column: str, cell: str) -> float:
    if (score := numbers.number(cell.removesuffix("%"))) is not None and 0 <= score <= 100:
        return score
    cause = f'"{cell}" under {column} is not a score from 0 to 100'
    raise TableError(path, row, f'{cause}; head the one column to use "general"')
