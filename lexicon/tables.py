"""The project's extract of the species tables. Run this module to take it from newer ones."""

import argparse
import csv
import gzip
from pathlib import Path

_FOLDER = Path(__file__).with_name("extract")
_NAMES = ("scientific_name", "common_name")
_RANKS = ("kingdom", "phylum", "class", "order", "family")
_COLUMNS = {
    "mammals_mdd": (*_NAMES, "other_names", *_RANKS, "extinct", "msw3_name"),
    "birds_avilist": (*_NAMES, "other_names", *_RANKS, "family_english", "iucn"),
    "birds_ioc": (*_NAMES, "family"),
    "inat_species_named": (*_NAMES, "other_names", *_RANKS, "observations"),
    "inat_higher_taxa": (*_NAMES, *_RANKS, "rank"),
}

Row = dict[str, str]


def rows(table: str, folder: Path = _FOLDER) -> list[Row]:
    with gzip.open(folder / f"{table}.tsv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lexicon.tables", description=__doc__)
    parser.add_argument("species", type=Path, help="The folder of whole species tables.")
    folder = parser.parse_args().species
    _FOLDER.mkdir(exist_ok=True)
    for table, columns in _COLUMNS.items():
        # The tables of mammals and birds have no column for it.
        whole = ({"phylum": "Chordata"} | row for row in rows(table, folder))
        cells = [columns, *([row[column] for column in columns] for row in whole)]
        text = "".join("\t".join(row) + "\n" for row in cells)
        (_FOLDER / f"{table}.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
