"""Write the table of each genus's Latin ranks into the package."""

from collections import defaultdict
from collections.abc import Iterator

from finename.naming.sentences import GENERA
from lexicon import tables

_RANKS = ("kingdom", "phylum", "class", "order", "family")
# The first to list a genus places it. iNaturalist leads, since BioCLIP learned from its tree.
_SOURCES = ("inat_species_named", "inat_higher_taxa", "mammals_mdd", "birds_avilist")

Ranks = tuple[str, ...]


def main() -> None:
    placed = defaultdict(list)
    for name, ranks in _placed_names():
        placed[name.split()[0]].append((name, ranks))

    members = defaultdict(set)
    for genus, names in placed.items():
        # Morus is a gannet and a mulberry, so only its species say which.
        if len({(ranks[0], ranks[2]) for _, ranks in names}) > 1:
            species = {name: ranks for name, ranks in reversed(names) if " " in name}
            for name, ranks in species.items():
                members[ranks].add(name)
        else:
            members[names[0][1]].add(genus)
    rows = [(*ranks, ";".join(sorted(names))) for ranks, names in sorted(members.items())]
    lines = ["\t".join(row) + "\n" for row in [(*_RANKS, "genera"), *rows]]
    GENERA.write_text("".join(lines), encoding="utf-8", newline="")
    print(f"{len(placed):,} genera in {len(rows):,} families")


def _placed_names() -> Iterator[tuple[str, Ranks]]:
    """Of species and genera."""
    for source in _SOURCES:
        for row in tables.rows(source):
            name = row["scientific_name"]
            if row.get("rank", "genus") == "genus" and name[:1].isupper() and row["kingdom"]:
                yield name, tuple(row[rank] for rank in _RANKS)


main()
