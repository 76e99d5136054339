"""The model-written lists in `lists/`.

A line `## mammal > dog > terrier` gives the lineage of the entries below it. An entry is
`name | scientific name | alias; alias`, and ends with `*` when the kind is seldom photographed.
"""

from collections.abc import Iterator
from pathlib import Path

from finename.naming.candidate import RARE, Candidate

LISTS = Path(__file__).with_name("lists")


def lines(list_name: str) -> list[str]:
    text = (LISTS / f"{list_name}.txt").read_text(encoding="utf-8")
    return [line.strip() for line in text.splitlines() if line.strip() and line[:2] != "# "]


def entries(list_name: str) -> Iterator[Candidate]:
    lineage: tuple[str, ...] = ()
    for line in lines(list_name):
        if line.startswith("##"):
            lineage = tuple(level.strip() for level in line[2:].split(">"))
            continue
        fields = [field.strip() for field in line.rstrip("*").split("|")]
        name, scientific_name, aliases = [*fields, "", ""][:3]
        yield Candidate(
            name,
            scientific_name or None,
            tuple(alias.strip() for alias in aliases.split(";") if alias.strip()),
            lineage,
            branch=list_name.replace("_", " "),
            prior=RARE if line.endswith("*") else 0.0,
        )


def groups(list_name: str) -> Iterator[Candidate]:
    """The narrow headings of a list, as names: a rose of no listed variety is still a rose."""
    for lineage in dict.fromkeys(entry.lineage for entry in entries(list_name)):
        if len(lineage) > 2:
            yield Candidate(lineage[-1], lineage=lineage[:-1], branch=list_name.replace("_", " "))
