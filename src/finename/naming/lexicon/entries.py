"""The lexicon's names, as a table that can be read and compared in any editor."""

import csv
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from finename.naming.candidate import Candidate

FILE = Path(__file__).with_name("entries.tsv")
_HEADER = ("branch", "lineage", "name", "scientific_name", "aliases", "prior")


@cache
def read_entries() -> list[Candidate]:
    with FILE.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    return [
        Candidate(name, latin or None, _split(aliases), _split(lineage), branch, float(prior))
        for branch, lineage, name, latin, aliases, prior in rows
    ]


def write_entries(entries: Iterable[Candidate]) -> None:
    with FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(_HEADER)
        writer.writerows(
            (e.branch, ";".join(e.lineage), e.name, e.scientific_name, ";".join(e.aliases), e.prior)
            for e in entries
        )


def _split(cell: str) -> tuple[str, ...]:
    return tuple(cell.split(";")) if cell else ()
