"""The lexicon's names, as a table that can be read and compared in any editor."""

from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from sys import intern

from finename.naming.candidate import Candidate

FILE = Path(__file__).with_name("entries.tsv")
_HEADER = ("branch", "lineage", "name", "scientific_name", "aliases", "prior", "groups")


@cache
def read_entries() -> list[Candidate]:
    """By branch, the plain sentences first."""
    shared = cache(_split)  # The species of a genus hold one lineage between them.
    with FILE.open(encoding="utf-8") as file:
        rows = (line[:-1].split("\t") for line in islice(file, 1, None))
        return [
            Candidate(
                name,
                latin or None,
                _split(aliases),
                shared(lineage),
                intern(branch),
                float(prior),
                shared(groups),
            )
            for branch, lineage, name, latin, aliases, prior, groups in rows
        ]


def write_entries(entries: Iterable[Candidate]) -> None:
    rows = [
        (
            *(e.branch, ";".join(e.lineage), e.name, e.scientific_name or ""),
            *(";".join(e.aliases), f"{e.prior:g}", ";".join(e.groups)),
        )
        for e in entries
    ]
    text = "".join("\t".join(row) + "\n" for row in (_HEADER, *rows))
    FILE.write_text(text, encoding="utf-8", newline="")


def _split(cell: str) -> tuple[str, ...]:
    return tuple(cell.split(";")) if cell else ()
