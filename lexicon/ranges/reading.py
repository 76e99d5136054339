"""The extracts in `sources/`, and the model-written lists in `lists/`."""

import csv
import gzip
from pathlib import Path

FOLDER = Path(__file__).parent
Row = dict[str, str]


def source(name: str) -> list[Row]:
    with gzip.open(FOLDER / "sources" / f"{name}.tsv.gz", "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def written(name: str) -> list[tuple[str, str]]:
    """What stands before and after the colon of each line."""
    lines = (FOLDER / "lists" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    halves = (line.split(":") for line in lines if not line.startswith("#"))
    return [(head, body.strip()) for head, body in halves]


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]
