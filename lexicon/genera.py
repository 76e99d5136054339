"""Write the table of each genus's Latin ranks into the package."""

import argparse
import csv
import gzip
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from finename.naming.taxonomic_text import GENERA

_RANKS = ("kingdom", "phylum", "class", "order", "family")
# The first to list a genus places it. iNaturalist leads, since BioCLIP learned from its tree.
_SOURCES = ("inat_species_named", "inat_higher_taxa", "mammals_mdd", "birds_avilist")

Ranks = tuple[str, ...]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lexicon.genera", description=__doc__)
    parser.add_argument("species", type=Path, help="The folder of species tables.")
    placed = defaultdict(list)
    for name, ranks in _placed_names(parser.parse_args().species):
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


def _placed_names(folder: Path) -> Iterator[tuple[str, Ranks]]:
    """Of species and genera."""
    for source in _SOURCES:
        with gzip.open(folder / f"{source}.tsv.gz", "rt", encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                name = row["scientific_name"]
                if row.get("rank", "genus") == "genus" and name[:1].isupper() and row["kingdom"]:
                    # The tables of mammals and birds have no column for it.
                    row.setdefault("phylum", "Chordata")
                    yield name, tuple(row[rank] for rank in _RANKS)


main()
